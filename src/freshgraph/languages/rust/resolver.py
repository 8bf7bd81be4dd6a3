"""Rust: paths, `use`, and the impls of a type."""

from collections.abc import Mapping
from typing import ClassVar

from freshgraph.languages.resolver import TYPES, Resolver
from freshgraph.languages.rust.crates import Crates
from freshgraph.languages.rust.library import MEMBERS_OF, PRELUDE, SMALL_TRAITS, STANDARD_CRATES
from freshgraph.languages.sources import Sources
from freshgraph.languages.target import (
    FOREIGN,
    UNKNOWN,
    Module,
    Symbol,
    Target,
    merged,
    of_definitions,
    of_module,
    wrapped,
)
from freshgraph.outline import Definition, Import, Use
from freshgraph.paths import base_name
from freshgraph.text import word_set

_SAME_ITEMS = word_set("cloned copied filter peekable rev skip skip_while step_by take take_while")


class RustResolver(Resolver):
    PLAIN_TYPES = frozenset({"str", "String", "Vec", "HashMap", "Path", "PathBuf", "usize"})
    WRAPPERS: ClassVar[Mapping[str, Mapping[str, str]]] = {
        "list": {
            **dict.fromkeys(["<item>", "<index>", "<given>"], ""),
            **dict.fromkeys(["iter", "iter_mut", "into_iter"], "call iterator"),
            **dict.fromkeys(["first", "last", "last_mut", "pop"], "call optional"),
        },
        "iterator": {
            **dict.fromkeys(["<item>", "<given>"], ""),
            **dict.fromkeys(_SAME_ITEMS, "call iterator"),
            **dict.fromkeys(["find", "last", "next", "nth"], "call optional"),
        },
        "optional": {  # or a `Result`
            **dict.fromkeys(["<inner>", "<given>"], ""),
            **dict.fromkeys(["expect", "unwrap", "unwrap_or", "unwrap_or_default"], "call"),
            **dict.fromkeys(["as_mut", "as_ref", "map_err", "ok", "ok_or"], "call optional"),
        },
        "awaitable": {"<awaited>": ""},
    }

    exports = Resolver.module_exports

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.crates = Crates(sources)
        self._members: dict[str, dict[str, list[Symbol]]] = {}
        self._public: dict[str, set[str]] = {}

    # Modules

    def home(self, path: str, scope: str) -> Module:
        """The innermost module around the definition of this qualified name."""
        names = self.sources.names(path)
        while scope and all(found.kind != "module" for found in names.definitions(scope)):
            scope = scope.rpartition(".")[0]
        return Module(path, (path,), scope)

    def above(self, module: Module) -> Target:
        if module.inner:
            return of_module(self.home(module.place, module.inner.rpartition(".")[0]))
        parent = self.crates.parent(module.place)
        return of_module(self.home(*parent)) if parent else UNKNOWN

    def _crate(self, path: str) -> Module:
        return self.home(self.crates.root(path), "")

    def module(self, path: str, found: Import) -> Module | None:
        target = self.imported(path, found)
        if target.kind != "module" and not found.has("mod"):
            target = self.start_of(path, found)
        if target.symbols:
            return self.home(target.symbols[0].path, "")
        return target.module if target.found else None

    def imported(self, path: str, found: Import) -> Target:
        if found.has("mod"):
            child = self.crates.child(path, found)
            return of_module(self.home(child, "")) if child else UNKNOWN
        start = self.start_of(path, found)
        if found.name in ("", "*") or start.kind == "missing":
            return start
        return self.member(start, found.name)

    def start_of(self, path: str, found: Import) -> Target:
        """What the path of a `use` names, without its last name."""
        first, *rest = found.module.split(".")
        home = self.home(path, found.scope)
        if first in ("self", "super", "crate"):
            target = of_module(self._crate(path) if first == "crate" else home)
            rest = [first, *rest] if first == "super" else rest
        elif found.has("crate") or (first == found.bound and not found.name):
            target = self._library(first, path)
        elif found.has("absolute") and (library := self._library(first, path)).found:
            target = library
        else:
            target = self._inner(home, first) or self._library(first, path)
            if not target.found and first not in PRELUDE:
                # The 2015 edition starts every `use` at the crate's root.
                target = self._inner(self._crate(path), first) or target
        for name in rest:
            if target.kind == "missing":
                break
            target = self._step(target, name)
        return target

    def _library(self, name: str, user: str) -> Target:
        root = self.crates.library(name, user)
        return of_module(self.home(root, "") if root else None)

    def _inner(self, module: Module, name: str) -> Target | None:
        """A name that more of a path follows: a module wins over a function of its name."""
        declared = self.sources.names(module.place).imports(name, module.inner)
        if files := [found for found in declared if found.has("mod")]:
            return self.imported(module.place, files[0])
        found = self.module_member(module, name)
        callable_only = found.symbols and all(s.definition.kind not in TYPES for s in found.symbols)
        return found if found.found and not callable_only else None

    def _step(self, target: Target, name: str) -> Target:
        inner = self._inner(target.module, name) if target.module and target.found else None
        return inner or self.member(target, name)

    def qualifier(self, symbol: Symbol, chain: str) -> Target:
        start, _, name = chain.rpartition(".")
        if not name.isidentifier() or name in ("self", "mod", "crate"):
            return self.chain(symbol, chain)
        if start:
            return self._step(self.qualifier(symbol, start), name)
        found = self.chain(symbol, chain)
        if found.symbols and found.symbols[0].definition.kind == "function":
            home = self.home(symbol.path, symbol.definition.name)
            return self._inner(home, name) or self._library(name, symbol.path)
        return found

    def in_module(self, module: Module, name: str) -> Target:
        if name == "super":
            return self.above(module)
        path = module.place
        names = self.sources.names(path)
        own = names.definitions(name, module.inner)
        if items := [found for found in own if found.kind != "module"]:
            return of_definitions(path, items)
        options = self.from_imports(path, names.imports(name, module.inner))
        options += [of_module(module._replace(inner=found.name)) for found in own]
        if found := merged(options) or self._globbed(path, module.inner, name):
            return found
        if not module.inner and (macro := self._macro(path, name)):
            return macro
        if any(found.has("dynamic") for found in names.definitions(module.inner)):
            return UNKNOWN
        return self.absent(name, [path], module)

    def may_have_unlisted(self, module: Module, name: str) -> bool:
        """Whether a module may have the name other than by an item or an import of that name."""
        names = self.sources.names(module.place)
        holders = names.definitions(module.inner) if module.inner else [names.outline.module]
        if names.outline.problem or any(each.has("dynamic") for each in holders):
            return True
        return bool(
            self._macro(module.place, name) or self._globbed(module.place, module.inner, name)
        )

    def _globbed(self, path: str, scope: str, name: str) -> Target | None:
        stars = self.sources.names(path).imports("*", scope)
        origins = (self.imported(path, star) for star in stars)
        options = (self.member(origin, name) if origin.found else UNKNOWN for origin in origins)
        return merged(option for option in options if option.kind != "missing")

    def _macro(self, path: str, name: str) -> Target | None:
        found = self._crate_members(path).get("!" + name)
        return Target("symbol", tuple(found)) if found else None

    def in_scope(self, path: str, definition: Definition, name: str) -> Target:
        home = self.home(path, definition.name)
        if name in ("mod", "crate"):
            return of_module(home if name == "mod" else self._crate(path))
        scope = "" if definition.name == home.inner else definition.name
        local = self.sources.names(path).imports(name, scope) if scope else []
        if found := merged(self.from_imports(path, local)):
            return found
        globbed = self._globbed(path, scope, name) if scope else None
        found = globbed if globbed and globbed.found else self.module_member(home, name)
        if found.found or found.kind == "foreign":
            return found
        other = self._macro(path, name) or self._library(name, path)
        if other.found or name in PRELUDE or name in self.crates.dependencies:
            return other
        return globbed or found._replace(module=None)

    def exported_names(self, module: Module, seen: frozenset[Module] = frozenset()) -> list[str]:
        source = self.sources.outline(module.place)
        names = [d.short for d in source.definitions if d.parent == module.inner and d.has("pub")]
        for found in source.imports:
            if found.scope != module.inner or not found.has("pub"):
                continue
            origin = self.imported(module.place, found).module if found.name == "*" else None
            if origin and origin not in seen:
                names += self.exported_names(origin, seen | {module})
            elif found.bound:
                names.append(found.bound)
        return names

    def needed_files(self, imported: Import, files: list[str]) -> list[str]:
        return [] if imported.has("mod") else files

    def may_mean(self, user: Symbol, use: Use, symbol: Symbol) -> bool:
        # A function and a module may share a name, and `parse::lookup` means the module.
        if symbol.definition.kind != "function" or use.kind == "call":
            return True
        qualifiers = {(other.receiver, other.line) for other in user.definition.uses}
        return (use.chain, use.line) not in qualifiers

    # Types

    def _crate_members(self, path: str) -> dict[str, list[Symbol]]:
        """What the impls of a crate hold, by the type's last name; macros are under "!name"."""
        root = self.crates.root(path)
        if root not in self._members:
            index = self._members[root] = {}
            for file in dict.fromkeys([*self.crates.files(root), path]):
                for found in self.sources.outline(file).definitions:
                    key = "!" + found.short if found.kind == "macro" else found.parent
                    if key and not found.local:
                        index.setdefault(key.rpartition(".")[2], []).append(Symbol(file, found))
        return self._members[root]

    def implemented(self, owner: Symbol) -> list[Symbol]:
        near = self._crate_members(owner.path).get(owner.definition.short, [])
        return [s for s in near if owner in self.owner(s).symbols]

    def own_members(self, owner: Symbol, name: str) -> list[Symbol]:
        near = self._crate_members(owner.path).get(owner.definition.short, [])
        found = [s for s in near if s.definition.short == name and owner in self.owner(s).symbols]
        return found or super().own_members(owner, name)

    def bases(self, symbol: Symbol) -> list[Target]:
        impls = [s for s in self.implemented(symbol) if s.definition.kind == "impl"]
        written = [(s, base) for s in [symbol, *impls] for base in s.definition.bases]
        found = ((base.rpartition(".")[2], self.chain(s, base)) for s, base in written)
        return [target for name, target in found if target.found or name not in SMALL_TRAITS]

    def may_inherit(self, types: list[Symbol], name: str) -> bool:
        for owner in types:
            for each in (owner, *self.implemented(owner)):
                is_header = each is owner or each.definition.kind == "impl"
                for base in each.definition.bases if is_header else ():
                    if self._may_provide(each, base, name):
                        return True
        return False

    def _may_provide(self, heir: Symbol, base: str, name: str) -> bool:
        """Whether a trait, as it is written, is not ours and may have a member."""
        short = base.rpartition(".")[2]
        if short in SMALL_TRAITS or self.chain(heir, base).found:
            return False
        return not self.is_standard(heir, base) or name in MEMBERS_OF.get(short, [name])

    def is_standard(self, user: Symbol, written: str) -> bool:
        origin = self.outside_name(user, written) or written
        is_from_library = origin in PRELUDE or origin.partition(".")[0] in STANDARD_CRATES
        return is_from_library and not self.chain(user, written).found

    # A field and a method may have one name.

    def _call(self, target: Target, name: str) -> Target:
        if target.symbols and is_variant(target.symbols[0].definition):
            return target._replace(instance=True)
        functions = tuple(s for s in target.symbols if not self.holds_value(s.definition))
        return super()._call(target._replace(symbols=functions) if functions else target, name)

    def _value(self, target: Target) -> Target:
        values = tuple(each for each in target.symbols if self.holds_value(each.definition))
        if values and is_variant(values[0].definition):
            return self.owner(values[0])._replace(instance=True)
        is_type = any(each.definition.kind in TYPES for each in target.symbols)
        return super()._value(target._replace(symbols=values) if values and not is_type else target)

    def member(self, target: Target, name: str) -> Target:
        if len(target.symbols) == 1 and name in target.symbols[0].definition.fields:
            return Target("field", owner=target.symbols[0], name=name)
        if target.instance and any(is_variant(each.definition) for each in target.symbols):
            # The checks of calls see to a variant's fields, so this is a member of its enum.
            found = super().member(target, name)
            return found if found.found or target.symbols[0].definition.has("tuple") else UNKNOWN
        value = self._value(target)
        if name == "<list>" and value.kind == "foreign":
            return FOREIGN
        if len(value.symbols) == 1 and not self.own_members(owner := value.symbols[0], name):
            if aliased := self._aliased(owner):
                return self.member(value._replace(symbols=aliased), name)
            if name in self.WRAPPERS["iterator"] and (items := self._iterated(owner)):
                return super().member(wrapped(items, "iterator"), name)
            if name in owner.definition.fields:
                return Target("field", owner=owner, name=name)
        return super().member(target, name)

    def _aliased(self, alias: Symbol) -> tuple[Symbol, ...]:
        """The struct or enum of ours that `type A = B;` names."""
        if alias.definition.kind != "type" or alias.definition.has("bodiless"):
            return ()
        found = self.chain(alias, alias.definition.bases[-1] if alias.definition.bases else "?")
        return found.symbols if [s.definition.kind for s in found.symbols] == ["class"] else ()

    def _iterated(self, owner: Symbol) -> Symbol | None:
        """The `Item` of a type of ours that is an iterator."""
        blocks = [each.definition for each in self.implemented(owner)]
        if not any(each.kind == "impl" and each.bases == ["Iterator"] for each in blocks):
            return None
        items = [each for item in self.own_members(owner, "Item") for each in self._aliased(item)]
        return items[0] if len(items) == 1 else None

    def is_open(self, owner: Symbol) -> bool:
        derives = (text for text in owner.definition.decorators if text.startswith("derive("))
        traits = {
            name.strip().rpartition(":")[2] for text in derives for name in text[7:-1].split(",")
        }
        parts = [owner, *self.implemented(owner)]
        generated = any(symbol.definition.has("dynamic") for symbol in parts)
        unlisted = owner.definition.kind not in ("class", "interface") or traits - SMALL_TRAITS
        return bool(unlisted) or generated or self.sources.outline(owner.path).open

    def is_public(self, symbol: Symbol) -> bool:
        root = self.crates.root(symbol.path)
        if base_name(root) != "lib.rs" and root not in self.crates.libraries.values():
            return False
        definition = symbol.definition
        if "macro_export" in definition.decorators or symbol.key in self._offered(root):
            return True
        is_member = definition.kind in ("method", "attribute", "impl", "type") and definition.parent
        owners = self.owner(symbol).symbols if is_member else ()
        visible = definition.has("pub") or definition.has("trait")
        return visible and any(owner.key in self._offered(root) for owner in owners)

    def is_public_module(self, path: str) -> bool:
        return path in self._offered(self.crates.root(path))

    def _offered(self, root: str) -> set[str]:
        """The keys of the symbols, and the paths of the modules, that a library's users reach."""
        if root not in self._public:
            keys = self._public[root] = set()
            modules = [self.home(root, "")]
            for module in modules:
                keys.add(module.place)
                for name in self.exported_names(module):
                    keys.update(symbol.key for symbol in self.module_member(module, name).symbols)
                    inner = self._inner(module, name)
                    # A public function may share its name with a private module.
                    declared = self.sources.names(module.place).imports(name, module.inner)
                    hidden = any(found.has("mod") and not found.has("pub") for found in declared)
                    if inner and inner.module and not hidden and inner.module not in modules:
                        modules.append(inner.module)
        return self._public[root]


def is_variant(definition: Definition) -> bool:
    return definition.kind == "attribute" and any(map(definition.has, ("unit", "tuple", "record")))

"""Rust: paths, `use`, and the impls of a type."""

from freshgraph.languages.resolver import TYPES, Resolver
from freshgraph.languages.rust.crates import Crates
from freshgraph.languages.sources import Sources
from freshgraph.languages.target import (
    UNKNOWN,
    Module,
    Symbol,
    Target,
    merged,
    of_definitions,
    of_module,
)
from freshgraph.outline import Definition, Import, Use
from freshgraph.paths import base_name
from freshgraph.text import word_set

_PRELUDE = word_set("""
    _ bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize
    AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err ExactSizeIterator Extend Fn
    FnMut FnOnce From FromIterator Future Into IntoIterator Iterator None Ok Option Ord PartialEq
    PartialOrd Result Send Sized Some String Sync ToOwned ToString TryFrom TryInto Unpin Vec alloc
    core std drop size_of align_of assert assert_eq assert_ne cfg concat dbg debug_assert env eprint
    eprintln format matches panic print println todo unimplemented unreachable vec write writeln
""")
# Traits whose few methods are known, so that they cannot hide a missing one.
_SMALL_TRAITS = word_set("""
    AsMut AsRef Borrow Clone Copy Debug Default Deserialize Display Drop Eq Error From FromStr Hash
    Index Into IntoIterator Ord PartialEq PartialOrd Send Serialize Sync TryFrom
""")


class RustResolver(Resolver):
    PLAIN_TYPES = frozenset({"str", "String", "Vec", "HashMap", "Path", "PathBuf", "usize"})

    exports = Resolver.module_exports

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.crates = Crates(sources)
        self._members: dict[str, dict[str, list[Symbol]]] = {}
        self._public: dict[str, set[str]] = {}

    # Modules

    def _home(self, path: str, scope: str) -> Module:
        """The innermost module around the definition of this qualified name."""
        names = self.sources.names(path)
        while scope and all(found.kind != "module" for found in names.definitions(scope)):
            scope = scope.rpartition(".")[0]
        return Module(path, (path,), scope)

    def _above(self, module: Module) -> Target:
        if module.inner:
            return of_module(self._home(module.place, module.inner.rpartition(".")[0]))
        parent = self.crates.parent(module.place)
        return of_module(self._home(*parent)) if parent else UNKNOWN

    def _crate(self, path: str) -> Module:
        return self._home(self.crates.root(path), "")

    def module(self, path: str, found: Import) -> Module | None:
        target = self.imported(path, found)
        if target.kind != "module" and not found.has("mod"):
            target = self._path(path, found)
        if target.symbols:
            return self._home(target.symbols[0].path, "")
        return target.module if target.found else None

    def imported(self, path: str, found: Import) -> Target:
        if found.has("mod"):
            child = self.crates.child(path, found)
            return of_module(self._home(child, "")) if child else UNKNOWN
        start = self._path(path, found)
        if found.name in ("", "*") or start.kind == "missing":
            return start
        return self.member(start, found.name)

    def _path(self, path: str, found: Import) -> Target:
        first, *rest = found.module.split(".")
        home = self._home(path, found.scope)
        if first in ("self", "super", "crate"):
            target = of_module(self._crate(path) if first == "crate" else home)
            rest = [first, *rest] if first == "super" else rest
        elif found.has("crate") or (first == found.bound and not found.name):
            target = self._library(first)
        else:
            target = self._inner(home, first) or self._library(first)
            if not target.found and first not in _PRELUDE:
                # The 2015 edition starts every `use` at the crate's root.
                target = self._inner(self._crate(path), first) or target
        for name in rest:
            if target.kind == "missing":
                break
            target = self._step(target, name)
        return target

    def _library(self, name: str) -> Target:
        root = self.crates.libraries.get(name)
        return of_module(self._home(root, "") if root else None)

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
            home = self._home(symbol.path, symbol.definition.name)
            return self._inner(home, name) or self._library(name)
        return found

    def in_module(self, module: Module, name: str) -> Target:
        if name == "super":
            return self._above(module)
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

    def _globbed(self, path: str, scope: str, name: str) -> Target | None:
        stars = self.sources.names(path).imports("*", scope)
        origins = (self.imported(path, star) for star in stars)
        options = (self.member(origin, name) if origin.found else UNKNOWN for origin in origins)
        return merged(option for option in options if option.kind != "missing")

    def _macro(self, path: str, name: str) -> Target | None:
        found = self._crate_members(path).get("!" + name)
        return Target("symbol", tuple(found)) if found else None

    def in_scope(self, path: str, definition: Definition, name: str) -> Target:
        home = self._home(path, definition.name)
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
        other = self._macro(path, name) or self._library(name)
        if other.found or name in _PRELUDE or name in self.crates.dependencies:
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

    def _implemented(self, owner: Symbol) -> list[Symbol]:
        near = self._crate_members(owner.path).get(owner.definition.short, [])
        return [s for s in near if owner in self.owner(s).symbols]

    def own_members(self, owner: Symbol, name: str) -> list[Symbol]:
        near = self._crate_members(owner.path).get(owner.definition.short, [])
        found = [s for s in near if s.definition.short == name and owner in self.owner(s).symbols]
        return found or super().own_members(owner, name)

    def bases(self, symbol: Symbol) -> list[Target]:
        impls = [s for s in self._implemented(symbol) if s.definition.kind == "impl"]
        written = [(s, base) for s in [symbol, *impls] for base in s.definition.bases]
        found = ((base.rpartition(".")[2], self.chain(s, base)) for s, base in written)
        return [target for name, target in found if target.found or name not in _SMALL_TRAITS]

    def is_open(self, owner: Symbol) -> bool:
        derives = (text for text in owner.definition.decorators if text.startswith("derive("))
        traits = {
            name.strip().rpartition(":")[2] for text in derives for name in text[7:-1].split(",")
        }
        parts = [owner, *self._implemented(owner)]
        generated = any(symbol.definition.has("dynamic") for symbol in parts)
        unlisted = owner.definition.kind not in ("class", "interface") or traits - _SMALL_TRAITS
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
            modules = [self._home(root, "")]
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

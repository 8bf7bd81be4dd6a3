"""Python: roots, packages, star imports."""

import builtins
import sys
from collections.abc import Collection, Iterator

from freshgraph.languages.python.annotations import INJECTED
from freshgraph.languages.resolver import Resolver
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
)
from freshgraph.outline import Definition, Import
from freshgraph.outline.model import SELF
from freshgraph.paths import ancestors, folder_of, join, stem_of
from freshgraph.text import word_set

_FORMS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_SOURCE_FOLDERS = ("", "src", "lib")
_EMPTY_BASES = frozenset({"object", "Generic", "ABC", "Protocol"})
_PLAIN_DECORATORS = word_set("""
    staticmethod classmethod abstractmethod overload override final cache lru_cache dataclass
    total_ordering runtime_checkable define frozen mutable unique
""")
_MODULE_ATTRIBUTES = word_set("""
    __all__ __annotations__ __builtins__ __cached__ __dict__ __doc__ __file__ __loader__ __name__
    __package__ __path__ __spec__
""")
_OF_PROPERTIES = word_set("deleter fdel fget fset getter setter")
_BUILTINS = frozenset(dir(builtins)) | {"_", "WindowsError", "PythonFinalizationError"}


class PythonResolver(Resolver):
    PLAIN_TYPES = frozenset({"str", "bytes", "int", "float", "bool", "list", "tuple", "set"})
    INHERITS_PUBLICLY = True
    WRAPPERS = {**Resolver.WRAPPERS, "variable": {"get": "call"}}  # noqa: RUF012

    exports = Resolver.module_exports

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self._offered: dict[str, frozenset[str]] = {}

    def module(self, path: str, found: Import) -> Module | None:
        return self._named(folder_of(path), found.module)

    def _named(self, folder: str, dotted: str) -> Module | None:
        return self.once((folder, dotted), lambda: of_module(self._search(folder, dotted))).module

    def _search(self, folder: str, dotted: str) -> Module | None:
        name = dotted.lstrip(".")
        relative = name.replace(".", "/")
        if dots := len(dotted) - len(name):
            return self._at(join(folder, *[".."] * (dots - 1), relative), package=not name)
        top = name.partition(".")[0]
        around = ancestors(folder + "/x") if folder else [""]
        outside = [f for f in around if join(f, "__init__.py") not in self.sources.files or not f]
        if top in sys.stdlib_module_names:
            # Only a script's neighbour hides the standard library.
            found = self._at(join(folder, relative)) if outside == around else None
            return found if found and found.files else None
        near = [join(above, source) for above in outside for source in _SOURCE_FOLDERS]
        options = [found for root in near if (found := self._at(join(root, relative)))]
        if any(option.files for option in options):
            return next(option for option in options if option.files)
        # A package beside the importer hides others of its name, even where it lacks this module.
        roots = self.sources.from_paths(_import_roots).get(top, [])
        if not any(root in near for root in roots):
            options[:0] = self._elsewhere(roots, top, relative)
        return options[0] if options else None

    def _elsewhere(self, roots: list[str], top: str, relative: str) -> list[Module]:
        found = [(root, at) for root in roots if (at := self._at(join(root, relative)))]
        installed = [at for root, at in found if self._is_project(root, top)]
        if len(installed) == 1:
            return installed
        return [at._replace(guessed=True) for _, at in found]

    def _is_project(self, root: str, top: str) -> bool:
        files = self.sources.files
        manifests = (join(root, name) in files for name in ("pyproject.toml", "setup.py"))
        package = join(root, top, "__init__.py") in files and root.count("/") == 0
        return stem_of(root) in _SOURCE_FOLDERS or package or any(manifests)

    def _at(self, place: str, package: bool = False) -> Module | None:
        for form in _FORMS[::2] if package or not place else _FORMS:
            if (path := (place + form).lstrip("/")) in self.sources.files:
                return Module(path, (path,))
        return Module(place, ()) if self.sources.is_folder(place) else None

    def relocated(self, module: Module) -> Module:
        place = module.place.removesuffix("i").removesuffix(".py") if module.files else module.place
        return self._at(place.removesuffix("/__init__")) or module

    def imported(self, path: str, found: Import) -> Target:
        if found.has("root") and found.module != found.bound:
            return of_module(self._named(folder_of(path), found.bound))
        module = self.module(path, found)
        # In a package's own `__init__`, `from . import a` is what makes `a` a member.
        if module and module.place == path and (inner := self._submodule(module, found.name)):
            return of_module(inner)
        if module and module.place == path and found.name not in ("", "*"):
            own = self.sources.names(path).definitions(found.name)
            if own:
                return of_definitions(path, own)
            if not found.scope:
                return self.absent(found.name, [path], module)
        return super().imported(path, found)

    def needed_files(self, imported: Import, files: list[str]) -> list[str]:
        # `from package import module` needs nothing that the package itself defines.
        return files[-1:]

    def _submodule(self, module: Module, name: str) -> Module | None:
        if not name.isidentifier() or (module.files and stem_of(module.place) != "__init__"):
            return None
        found = self._at(join(folder_of(module.place) if module.files else module.place, name))
        return found._replace(guessed=module.guessed) if found else None

    def in_module(self, module: Module, name: str) -> Target:
        bound = self._global(module.files[0], name) if module.files else None
        if bound and bound.kind != "unknown":
            return bound
        if inner := self._submodule(module, name):
            return of_module(inner)
        return bound or self.absent(name, module.files, module)

    def in_scope(self, path: str, definition: Definition, name: str) -> Target:
        names = self.sources.names(path)
        local = names.imports(name, definition.name)
        if not local and definition.kind == "attribute":
            local = names.imports(name, definition.parent)
        if local:
            return merged(self.from_imports(path, local)) or UNKNOWN
        found = self.module_member(Module(path, (path,)), name)
        if name in _BUILTINS and found.kind != "symbol":
            return FOREIGN
        return found._replace(module=None) if found.kind == "missing" else found

    def _global(self, path: str, name: str) -> Target | None:
        names = self.sources.names(path)
        options = self.from_imports(path, names.imports(name))
        if own := names.definitions(name):
            options.insert(0, of_definitions(path, own))
        if options:
            return merged(options)
        stars = [self._starred(path, star, name) for star in reversed(names.imports("*"))]
        if found := merged(star for star in stars if star):
            return found
        if self.is_shimmed(path, name) or name in _MODULE_ATTRIBUTES or name in names.assigned:
            return UNKNOWN
        return None

    def is_shimmed(self, path: str, name: str) -> bool:
        hooks = self.sources.names(path).definitions("__getattr__")
        return any(name in hook.strings for hook in hooks)

    def _starred(self, path: str, star: Import, name: str) -> Target | None:
        module = self.module(path, star)
        if module is None or not module.files:
            return UNKNOWN
        origin = self.sources.names(module.files[0])
        if origin.outline.lists_exports and name not in origin.exports:
            return None
        found = self.module_member(module, name)
        return None if found.kind == "missing" else found

    def exported_names(self, module: Module) -> list[str]:
        names: list[str] = []
        paths = list(module.files[:1])
        for path in paths:  # it grows by what star imports name
            source = self.sources.outline(path)
            names += (export.name for export in source.exports)
            if source.lists_exports:
                continue
            for imported in source.imports:
                origin = None if imported.scope else self.module(path, imported)
                if origin and imported.name == "*":
                    paths += (file for file in origin.files if file not in paths)
                elif origin and _is_passed_on(path, imported):
                    names.append(imported.bound)
        return names

    def bases(self, symbol: Symbol) -> list[Target]:
        written = zip(symbol.definition.bases, super().bases(symbol), strict=True)
        # In `class A(A)` the base is what the name meant before.
        return [
            UNKNOWN if found.symbols == (symbol,) else found
            for name, found in written
            if found.found or name.rpartition(".")[2] not in _EMPTY_BASES
        ]

    def from_outside_bases(self, types: list[Symbol], name: str) -> Target | None:
        for symbol in types:
            for base in symbol.definition.bases:
                ours = self._value(self.chain(symbol, base)).symbols not in ((), (symbol,))
                if ours or base.rpartition(".")[2] in _EMPTY_BASES:
                    continue
                member = self._from_outside_base(types[0], symbol, base, name)
                if member.kind != "missing":
                    return member
        return None

    def _from_outside_base(self, owner: Symbol, heir: Symbol, base: str, name: str) -> Target:
        if base in _BUILTINS and not self.sources.names(heir.path).imports(base):
            return UNKNOWN if hasattr(getattr(builtins, base, None), name) else Target("missing")
        if full_name := self.outside_name(heir, base):
            for framework in self.frameworks():
                if member := framework.inherited(full_name, owner, name):
                    return member
        return UNKNOWN

    def is_open(self, owner: Symbol) -> bool:
        definition = owner.definition
        if definition.kind != "class" or definition.has("metaclass") or "type" in definition.bases:
            return True
        if definition.has("conditional") and self.sources.names(owner.path).imports(
            definition.name
        ):
            return True  # it only stands in for an import
        hooks = ("__getattr__", "__getattribute__", "__get__")
        if any(self.own_members(owner, name) for name in hooks):
            return True
        if any(
            found.scope == definition.name for found in self.sources.outline(owner.path).imports
        ):
            return True
        if any(
            use.kind == "write" for _, use in self.sources.names(owner.path).uses_of("__class__")
        ):
            return True
        slots = self.sources.names(owner.path).named(f"{definition.name}.__slots__")
        if any(each.names for each in slots):  # they are computed
            return True
        setters = self._setting_any_member(owner.path)
        if any(e.parent == definition.name and e.short != "__init_subclass__" for e in setters):
            return True
        bases = (base for target in self.bases(owner) for base in target.symbols)
        hooks_above = (
            hook for base in bases for hook in self.own_members(base, "__init_subclass__")
        )
        if any(hook in self._setting_any_member(path) for path, hook in hooks_above):
            return True
        return not self.returns_plainly(definition)

    def _setting_any_member(self, path: str) -> Iterator[Definition]:
        """The methods of a file that may give `self` members under names that they compute."""
        names = self.sources.names(path)
        yield from (method for method, use in names.uses_of("__dict__") if use.receiver == SELF)
        for method in dict.fromkeys(method for method, _ in names.uses_of("setattr")):
            calls = [call for call in method.calls if call.name == "setattr" and call.arguments]
            targets = {call.arguments[0].chain.partition(".")[0] for call in calls}
            if not targets or targets & {SELF, "?"}:
                yield method

    def _end(self, symbol: Symbol, chain: str) -> Target:
        start, _, name = chain.rpartition(".")
        if start != INJECTED:
            return super()._end(symbol, chain)
        values = (each.injected(symbol, name.removesuffix("()")) for each in self.frameworks())
        return next(filter(None, values), UNKNOWN)

    def member(self, target: Target, name: str) -> Target:
        if name in _OF_PROPERTIES and any(each.definition.decorators for each in target.symbols):
            return FOREIGN
        return super().member(target, name)

    def own_members(self, owner: Symbol, name: str) -> list[Symbol]:
        members = super().own_members(owner, name)
        if members or name in owner.definition.fields:
            return members
        slots = super().own_members(owner, "__slots__")
        return [each for each in slots if name in each.definition.strings]

    def holds_value(self, definition: Definition) -> bool:
        names = definition.decorator_names
        return super().holds_value(definition) or any(n.endswith("property") for n in names)

    def returns_plainly(self, definition: Definition) -> bool:
        return all(
            name.rpartition(".")[2] in _PLAIN_DECORATORS for name in definition.decorator_names
        )

    def is_public(self, symbol: Symbol) -> bool:
        *inner, top = self.lineage(symbol)
        if not all(found.exported for found in inner):
            return False
        path = symbol.path
        if self.is_public_module(path) and top.name in self._offers(path):
            return True
        packages = (join(folder, "__init__.py") for folder in ancestors(path))
        if any(self._passes_on(other, path, top) for other in packages):
            return True
        if self.is_public_module(path):
            return False
        others = self.sources.mentioning([stem_of(path)], path)
        return any(self._passes_on(other, path, top) for other in others)

    def _offers(self, path: str) -> frozenset[str]:
        if path not in self._offered:
            self._offered[path] = frozenset(self.exported_names(Module(path, (path,))))
        return self._offered[path]

    def _passes_on(self, other: str, path: str, top: Definition) -> bool:
        if other not in self.sources.files or not self.is_public_module(other):
            return False
        module = Module(other, (other,))
        aliases = {i.bound for i in self.sources.outline(other).imports if i.name == top.name}
        names = {top.name, *aliases} & self._offers(other)
        targets = (self.module_member(module, name) for name in names)
        return any(s.key == f"{path}::{top.name}" for found in targets for s in found.symbols)

    def is_public_module(self, path: str) -> bool:
        return not any(part.startswith("_") and "__init__" not in part for part in path.split("/"))


def _import_roots(paths: Collection[str]) -> dict[str, list[str]]:
    """For each top-level name, the folders from which it could be imported."""
    roots: dict[str, list[str]] = {}
    for path in paths:
        if path.endswith((".py", ".pyi")):
            top = folder_of(path) if stem_of(path) == "__init__" else path
            if top and join(folder_of(top), "__init__.py") not in paths:
                roots.setdefault(stem_of(top), []).append(folder_of(top))
    return roots


def _is_passed_on(path: str, imported: Import) -> bool:
    """Whether a package offers a name just by importing it."""
    if stem_of(path) != "__init__" or not imported.name:
        return False
    return not imported.bound.startswith("_") and not imported.type_only

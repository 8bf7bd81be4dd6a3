"""TypeScript and JavaScript: exports, re-exports and entry points."""

from collections.abc import Iterable

from freshgraph.languages.javascript.host_globals import is_global
from freshgraph.languages.javascript.specifiers import ScriptFiles
from freshgraph.languages.javascript.values import ValueResolver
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
from freshgraph.outline import Definition, Import, Use
from freshgraph.paths import base_name, folder_of


class JavaScriptResolver(ValueResolver):
    INHERITS_PUBLICLY = True
    FITS_BY_SHAPE = True

    exports = Resolver.module_exports

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self._files = ScriptFiles(sources)
        self._public: dict[str, set[str] | None] = {}

    def module(self, path: str, found: Import) -> Module | None:
        def search() -> Target:
            file = self._files.find(folder_of(path), found.module)
            if file is None:
                return FOREIGN
            names_platform = (
                base_name(found.module).count(".") == base_name(file).count(".") - 1 > 0
            )
            return of_module(
                Module(file, (file,) if names_platform else self._files.variants(file))
            )

        return self.once((folder_of(path), found.module), search).module

    def unreadable_settings(self, paths: Iterable[str]) -> dict[str, str]:
        return self._files.unreadable_settings(paths)

    def imported(self, path: str, found: Import) -> Target:
        module = self.module(path, found)
        if module is None:
            # An alias that we cannot follow, or a generated file, may still lead to our code.
            return UNKNOWN if found.module.startswith((".", "@/", "~", "#", "$", "/")) else FOREIGN
        if found.name and "?" in found.module:  # the bundler makes another module of it
            return UNKNOWN
        if found.name in ("", "default") and "commonjs" in self.sources.outline(module.place).flags:
            whole = self.module_member(module, "default")
            return whole if whole.kind == "symbol" else of_module(module)
        return super().imported(path, found)

    def in_module(self, module: Module, name: str) -> Target:
        path = module.place
        if len(module.files) > 1:  # one for each platform
            variants = [self.module_member(Module(file, (file,)), name) for file in module.files]
            having = merged(each for each in variants if each.kind != "missing")
            return having or self.absent(name, module.files, module)
        names = self.sources.names(path)
        if export := names.exports.get(name):
            if export.local:
                return self._top(path, export.local) or UNKNOWN
            passed = (found for found in names.imports(name) if found.reexport)
            return merged(self.from_imports(path, passed)) or UNKNOWN
        options = []
        for star in names.imports("*") if name != "default" else ():
            origin = self.module(path, star)
            options.append(self.module_member(origin, name) if origin else UNKNOWN)
        found = merged(option for option in options if option.kind != "missing")
        return found or self.absent(name, [path], module)

    def _top(self, path: str, name: str) -> Target | None:
        names = self.sources.names(path)
        # A suite is often titled after what it tests.
        if own := [found for found in names.definitions(name) if not found.test]:
            # `exports.mail = require("./mail")` passes a module of ours on.
            if len(own) == 1 and own[0].result == "require()" and own[0].kind == "variable":
                for passed in self.from_imports(path, names.imports("", name)):
                    if passed.found:
                        return passed
            return of_definitions(path, own)
        return merged(self.from_imports(path, (i for i in names.imports(name) if not i.reexport)))

    def in_scope(self, path: str, definition: Definition, name: str) -> Target:
        names = self.sources.names(path)
        for around in self.lineage(Symbol(path, definition)):
            if local := names.imports(name, around.name):
                return merged(self.from_imports(path, local)) or UNKNOWN
            # A class or an interface that shares a namespace's name is no part of its scope.
            scopes = [
                e for e in names.definitions(around.name) if e.kind == "module" or e.has("enum")
            ]
            members = names.definitions(name, around.name) if _lies_in(definition, scopes) else []
            if own := [each for each in members if _lies_in(each, scopes)]:
                return of_definitions(path, own)
        if found := self._top(path, name):
            return found
        if is_global(name):
            return FOREIGN
        # `namespace A.B` declares `A` too, and sees what is in it.
        is_nested = any("." in each.short and each.kind == "module" for each in names.members(""))
        if is_nested or names.outline.hides(name):
            return UNKNOWN
        return Target("missing", name=name)

    def exported_names(self, module: Module) -> list[str]:
        names: list[str] = []
        seen, pending = {module.place}, [module.place]
        while pending:
            path = pending.pop()
            exports = self.sources.outline(path).exports
            names += (e.name for e in exports if path == module.place or e.name != "default")
            for star in self.sources.names(path).imports("*"):
                origin = self.module(path, star)
                if origin and origin.place not in seen:
                    seen.add(origin.place)
                    pending.append(origin.place)
        return names

    def may_mean(self, user: Symbol, use: Use, symbol: Symbol) -> bool:
        return user.path == symbol.path or not use.name.startswith("#")

    def is_public(self, symbol: Symbol) -> bool:
        lineage = self.lineage(symbol)
        offered = self._offered(self._files.nearest(folder_of(symbol.path), "package.json"))
        reachable = offered is None or f"{symbol.path}::{lineage[-1].name}" in offered
        return reachable and all(found.exported for found in lineage)

    def is_public_module(self, path: str) -> bool:
        entries = self._files.entries(self._files.nearest(folder_of(path), "package.json"))
        return path in entries or not entries

    def _offered(self, manifest: str) -> set[str] | None:
        """What a package's entry points lead to; None if it names none."""
        if manifest not in self._public:
            pending = self._files.entries(manifest)
            self.sources.load(pending)
            keys: set[str] = set()
            seen = set(pending)
            while pending:
                module = Module(path := pending.pop(), (path,))
                for name in self.exported_names(module):
                    found = self.module_member(module, name)
                    keys.update(symbol.key for symbol in found.symbols)
                    if found.module and found.found and found.module.place not in seen:
                        seen.add(found.module.place)
                        pending.append(found.module.place)
            self._public[manifest] = keys if seen else None
        return self._public[manifest]


def _lies_in(definition: Definition, scopes: list[Definition]) -> bool:
    return any(each.start <= definition.line <= each.end for each in scopes)

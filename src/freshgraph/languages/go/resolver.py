"""Go: modules from go.mod, and packages as folders."""

import re
from functools import cached_property

from freshgraph.languages.resolver import TYPES, Resolver
from freshgraph.languages.target import (
    FOREIGN,
    UNKNOWN,
    Module,
    Symbol,
    Target,
    merged,
    of_module,
)
from freshgraph.outline import Definition, Import, Use
from freshgraph.paths import ancestors, folder_of, join
from freshgraph.text import word_set

_MODULE = re.compile(r'^[ \t]*module\s+\(?\s*"?([^\s"]+)', re.MULTILINE)
_BUILTINS = word_set("""
    any append bool byte cap clear close comparable complex complex64 complex128 copy delete error
    float32 float64 imag int int8 int16 int32 int64 len make max min new panic print println real
    recover rune string uint uint8 uint16 uint32 uint64 uintptr _
""")


class GoResolver(Resolver):
    PLAIN_TYPES = frozenset({"string", "Mutex", "RWMutex", "WaitGroup", "Builder", "Buffer", "T"})
    STRUCTURAL = True

    @cached_property
    def _modules(self) -> dict[str, str]:
        """Each module's folder, by its import path."""
        paths = self.sources.called("go.mod")[::-1]  # of two with one name, the first counts
        matches = zip(paths, map(_MODULE.search, self.sources.texts(paths)), strict=True)
        return {match[1]: folder_of(path) for path, match in matches if match}

    def module(self, path: str, found: Import) -> Module | None:
        return self.once(found.module, lambda: of_module(self._search(found.module))).module

    def _search(self, imported: str) -> Module | None:
        for name in ancestors(f"{imported}/"):
            if name in self._modules:
                folder = join(self._modules[name], imported[len(name) + 1 :])
                package = self._package(folder, tests=False)
                return package if package.files else None
        return None

    def _package(self, folder: str, tests: bool = True) -> Module:
        files = [path for path in self.sources.folders.get(folder, ()) if path.endswith(".go")]
        return Module(folder, tuple(p for p in files if tests or not p.endswith("_test.go")))

    def relocated(self, module: Module) -> Module:
        return self._package(module.place)

    def _defined(self, folder: str, name: str) -> list[Symbol]:
        def search() -> Target:
            files = self._package(folder).files
            self.sources.load(files)
            found = (Symbol(p, d) for p in files for d in self.sources.names(p).definitions(name))
            return Target("symbol", tuple(found))

        return list(self.once((folder, name), search).symbols)

    def in_module(self, module: Module, name: str) -> Target:
        # An `export_test.go` adds names for the package's own external tests.
        found = self._defined(module.place, name)
        if found := [symbol for symbol in found if symbol.path in module.files] or found:
            return Target("symbol", tuple(found))
        return self.absent(name, module.files, module)

    def in_scope(self, path: str, definition: Definition, name: str) -> Target:
        names = self.sources.names(path)
        package = names.outline.package
        own = self._defined(folder_of(path), name)
        if own := [s for s in own if self.sources.outline(s.path).package == package]:
            return Target("symbol", tuple(own))
        for found in names.outline.imports:
            if self._bound_name(path, found) == name:
                return of_module(self.module(path, found))
        if name in _BUILTINS:
            return FOREIGN
        origins = [self.module(path, star) for star in names.imports("*")]
        options = [self.module_member(origin, name) if origin else UNKNOWN for origin in origins]
        dotted = merged(option for option in options if option.kind != "missing")
        return dotted or self.absent(name, self._package(folder_of(path)).files)

    def _bound_name(self, path: str, found: Import) -> str:
        module = self.module(path, found) if found.has("guessed") else None
        return self.sources.outline(module.files[0]).package if module else found.bound

    def own_members(self, owner: Symbol, name: str) -> list[Symbol]:
        found = self._defined(folder_of(owner.path), f"{owner.definition.name}.{name}")
        # An embedded type is also a field, under its own name.
        embedded = (base for base in owner.definition.bases if base.rpartition(".")[2] == name)
        return found or [s for base in embedded for s in self.chain(owner, base).symbols]

    def bases(self, symbol: Symbol) -> list[Target]:
        written = zip(symbol.definition.bases, super().bases(symbol), strict=True)
        return [found for name, found in written if name == "error" or name not in _BUILTINS]

    def may_mean(self, user: Symbol, use: Use, symbol: Symbol) -> bool:
        if use.name == "_":
            return False
        return symbol.definition.exported or folder_of(user.path) == folder_of(symbol.path)

    def satisfies(self, owner: Symbol, interface: Symbol) -> bool:
        if interface.definition.kind != "interface":
            return False
        wanted = self.sources.names(interface.path).members(interface.definition.name)
        return all(self.in_type(owner, each.short).found for each in wanted)

    def is_open(self, owner: Symbol) -> bool:
        files = self._package(folder_of(owner.path)).files
        unread = any(self.sources.outline(path).problem for path in files)
        return unread or owner.definition.kind not in TYPES

    def is_public(self, symbol: Symbol) -> bool:
        hidden = (
            "/internal/" in f"/{symbol.path}" or self.sources.outline(symbol.path).package == "main"
        )
        return not hidden and all(part[:1].isupper() for part in symbol.definition.name.split("."))

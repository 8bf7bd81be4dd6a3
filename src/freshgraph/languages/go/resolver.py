"""Go: modules from go.mod, and packages as folders."""

from collections.abc import Mapping
from typing import ClassVar

from freshgraph.languages.go.modules import Modules
from freshgraph.languages.resolver import TYPES, Resolver
from freshgraph.languages.sources import Sources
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
from freshgraph.paths import folder_of
from freshgraph.text import word_set

# The chain "split.<result1>" is the second result of `split`. The function has it as a field.
RESULT = "<result"

_BUILTINS = word_set("""
    any append bool byte cap clear close comparable complex complex64 complex128 copy delete error
    float32 float64 imag int int8 int16 int32 int64 len make max min new nil panic print println
    real recover rune string uint uint8 uint16 uint32 uint64 uintptr _
""")
# Outside types that are often embedded, with all their members.
_KNOWN_MEMBERS = {
    "error": "Error",
    "context.Context": "Deadline Done Err Value",
    "fmt.Stringer": "String",
    "http.Flusher": "Flush",
    "http.Handler": "ServeHTTP",
    "http.ResponseWriter": "Header Write WriteHeader",
    "http.Hijacker": "Hijack",
    "io.ByteReader": "ReadByte",
    "io.ByteWriter": "WriteByte",
    "io.Closer": "Close",
    "io.ReadCloser": "Close Read",
    "io.ReadSeeker": "Read Seek",
    "io.ReadWriteCloser": "Close Read Write",
    "io.ReadWriter": "Read Write",
    "io.Reader": "Read",
    "io.ReaderAt": "ReadAt",
    "io.RuneReader": "ReadRune",
    "io.Seeker": "Seek",
    "io.StringWriter": "WriteString",
    "io.WriteCloser": "Close Write",
    "io.Writer": "Write",
    "sort.Interface": "Len Less Swap",
    "sync.Locker": "Lock Unlock",
    "sync.Mutex": "Lock TryLock Unlock",
    "sync.RWMutex": "Lock RLock RLocker RUnlock TryLock TryRLock Unlock",
}


class GoResolver(Resolver):
    PLAIN_TYPES = frozenset({"string", "Mutex", "RWMutex", "WaitGroup", "Builder", "Buffer", "T"})
    STRUCTURAL = True
    WRAPPERS: ClassVar[Mapping[str, Mapping[str, str]]] = {
        "list": {"<index>": ""},
        "dict": {"<index>": ""},
        "channel": {"<received>": ""},
    }

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.modules = Modules(sources)

    def module(self, path: str, found: Import) -> Module | None:
        key = "import", folder_of(path), found.module
        return self.once(key, lambda: of_module(self._search(path, found.module))).module

    def _search(self, path: str, imported: str) -> Module | None:
        folder = self.modules.folder(path, imported)
        package = None if folder is None else self._package(folder, tests=False)
        return package if package and package.files else None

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
        if module is None:
            return found.bound
        # A folder may also hold a generator, which is a program of its own.
        outlines = map(self.sources.outline, module.files)
        names = (each.package for each in outlines if "ignored" not in each.flags)
        return next((name for name in names if name not in ("", "main")), found.bound)

    def own_members(self, owner: Symbol, name: str) -> list[Symbol]:
        found = self._defined(folder_of(owner.path), f"{owner.definition.name}.{name}")
        if found or owner.definition.kind != "class":
            return found
        # An embedded type is also a field, under its own name.
        embedded = (base for base in owner.definition.bases if base.rpartition(".")[2] == name)
        return [symbol for base in embedded for symbol in self.chain(owner, base).symbols]

    def member(self, target: Target, name: str) -> Target:
        if name.startswith(RESULT):
            if len(target.symbols) != 1 or name not in target.symbols[0].definition.fields:
                return UNKNOWN
            return self._follow(target.symbols[0], target.symbols[0].definition.fields[name])
        if name in ("<index>", "<received>"):
            target = self._value(target)
            if len(target.symbols) == 1 and target.symbols[0].definition.kind == "type":
                named = target.symbols[0]  # such as `type Orders []Order`
                target = self.value(named, named.definition.result)
        return super().member(target, name)

    def _in_type(self, owner: Symbol, name: str, inherited: bool) -> Target:
        """Of the embedded types that have a member, the least deeply embedded one gives it."""
        level, seen = [owner], {owner}
        hiding: list[bool] = []  # for each level above, whether its outside bases may have it
        while level:
            if found := [member for each in level for member in self.own_members(each, name)]:
                return UNKNOWN if any(hiding[:-1]) else Target("symbol", tuple(found))
            hiding.append(any(self._may_hide(each, name) for each in level))
            bases = (
                symbol for each in level for base in self.bases(each) for symbol in base.symbols
            )
            level = [each for each in dict.fromkeys(bases) if each not in seen]
            seen.update(level)
        return UNKNOWN if any(hiding) else Target("missing", owner=owner, name=name)

    def _may_hide(self, owner: Symbol, name: str) -> bool:
        """Whether a type may have a member that no definition shows."""
        if self.is_open(owner):
            return True
        for base in owner.definition.bases:
            is_basic = base in _BUILTINS and base != "error"
            if base.rpartition(".")[2] == name:
                return True
            if is_basic or self.chain(owner, base).symbols:
                continue
            if base not in _KNOWN_MEMBERS or name in _KNOWN_MEMBERS[base].split():
                return True
        return False

    def methods_of(self, interface: Symbol) -> list[Symbol]:
        """The methods of ours that an interface asks for, with those that it embeds."""
        methods = []
        for path, each in self.hierarchy(interface)[0]:
            names = self.sources.names(path)
            if each.kind == "interface" and len(self._defined(folder_of(path), each.name)) == 1:
                members = names.members(each.name)
                methods += [Symbol(path, member) for member in members if member.kind == "method"]
        return methods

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

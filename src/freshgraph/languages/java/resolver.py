"""Java: packages, imports, and the members that a bare name reaches."""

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
from freshgraph.outline import Definition, Import
from freshgraph.paths import folder_of, stem_of
from freshgraph.text import word_set

_JAVA_LANG = word_set("""
    ArithmeticException AssertionError ClassCastException ClassNotFoundException ClassValue
    CloneNotSupportedException IllegalAccessException IndexOutOfBoundsException LinkageError
    InstantiationException NoSuchFieldException NoSuchMethodException NumberFormatException
    OutOfMemoryError ReflectiveOperationException StackOverflowError java javax
    Appendable AutoCloseable Boolean Byte CharSequence Character Class ClassLoader Cloneable
    Comparable Deprecated Double Enum Error Exception Float FunctionalInterface
    IllegalArgumentException IllegalStateException Integer InterruptedException Iterable Long Math
    Module NullPointerException Number Object Override Package Process Readable Record Runnable
    Runtime RuntimeException SafeVarargs SecurityException Short String StringBuffer StringBuilder
    SuppressWarnings System Thread ThreadLocal Throwable UnsupportedOperationException Void
""")
_SMALL_INTERFACES = word_set("""
    AutoCloseable Cloneable Closeable Comparable Flushable Iterable Runnable Serializable
""")
_THEIR_METHODS = word_set("close compareTo flush forEach iterator run spliterator")


class JavaResolver(Resolver):
    PLAIN_TYPES = frozenset({"String", "StringBuilder", "Integer", "Long", "Optional"})

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """The files of each package, taking one file's word for its whole folder."""
        folders: dict[str, list[str]] = {}
        for path in self.sources.files:
            if path.endswith(".java") and stem_of(path) != "module-info":
                folders.setdefault(folder_of(path), []).append(path)
        self.sources.load(files[0] for files in folders.values())
        packages: dict[str, list[str]] = {}
        for folder, files in folders.items():
            package = self.sources.outline(files[0]).package
            if f"/{folder}".endswith("/" + package.replace(".", "/")):
                packages.setdefault(package, []).extend(files)
                continue
            self.sources.load(files)
            for path in files:
                packages.setdefault(self.sources.outline(path).package, []).append(path)
        return packages

    def _package(self, name: str) -> Module | None:
        if name in self._packages:
            return Module(name, tuple(self._packages[name]))
        return Module(name, ()) if name in self._above else None

    @cached_property
    def _above(self) -> set[str]:
        """The first parts of packages' names: `com` and `com.a` for `com.a.b`."""
        return {name[:end] for name in self._packages for end, dot in enumerate(name) if dot == "."}

    def relocated(self, module: Module) -> Module:
        return self._package(module.place) or module._replace(files=())

    def module(self, path: str, found: Import) -> Module | None:
        target = self.imported(path, found)
        files = tuple(dict.fromkeys(symbol.path for symbol in target.symbols))
        return Module(found.module, files) if files else target.module

    def imported(self, path: str, found: Import) -> Target:
        target = self._qualified(found.module)
        if found.name == "*" or target.kind == "missing":
            return target
        return self.member(target, found.name)

    def _qualified(self, dotted: str) -> Target:
        start, _, name = dotted.rpartition(".")
        if dotted in self._packages or not start:
            return of_module(self._package(dotted))
        outer = self._qualified(start)
        return outer if outer.kind == "missing" else self.member(outer, name)

    def in_module(self, module: Module, name: str) -> Target:
        files = [path for path in module.files if stem_of(path) == name]
        if not files and name[:1].isupper():
            self.sources.load(files := list(module.files))
        found = [Symbol(p, d) for p in files for d in self.sources.names(p).definitions(name)]
        if found:
            return Target("symbol", tuple(found))
        if inner := self._package(f"{module.place}.{name}"):
            return of_module(inner)
        # Other libraries share the first parts of a package's name, such as `com`.
        return self.absent(name, files, module) if module.files else FOREIGN

    def in_scope(self, path: str, definition: Definition, name: str) -> Target:
        inherited = []
        for around in self.lineage(Symbol(path, definition)):
            # A class's own header is resolved outside it, or its bases would need themselves.
            if around.kind in TYPES and not (around == definition and _in_header(around, name)):
                inherited.append(self.in_type(Symbol(path, around), name))
                if inherited[-1].found:
                    return inherited[-1]
        found = self._in_file(path, name)
        if found.kind != "missing" or (name[:1].isupper() and not name.isupper()):
            return found
        if all(option.kind == "missing" for option in inherited):
            return inherited[0] if inherited else found
        return UNKNOWN

    def _in_file(self, path: str, name: str) -> Target:
        names = self.sources.names(path)
        if own := names.definitions(name):
            return Target("symbol", tuple(Symbol(path, found) for found in own))
        if named := merged(self.from_imports(path, names.imports(name))):
            return named
        package = self._package(names.outline.package)
        beside = self.module_member(package, name) if package else UNKNOWN
        if beside.kind == "symbol":
            return beside
        options = [
            self.member(origin, name) for origin in self.from_imports(path, names.imports("*"))
        ]
        if any(option.kind == "symbol" for option in options):
            return merged(options) or UNKNOWN
        if name in _JAVA_LANG:
            return FOREIGN
        if root := self._package(name):
            return of_module(root)
        hidden = beside.kind == "unknown" or any(option.kind != "missing" for option in options)
        return UNKNOWN if hidden else Target("missing", name=name)

    def own_members(self, owner: Symbol, name: str) -> list[Symbol]:
        return [s for s in super().own_members(owner, name) if not s.definition.has("constructor")]

    def may_inherit(self, types: list[Symbol], name: str) -> bool:
        written = ((symbol, base) for symbol in types for base in symbol.definition.bases)
        foreign = {base for symbol, base in written if not self.chain(symbol, base).symbols}
        return name in _THEIR_METHODS or not foreign <= _SMALL_INTERFACES

    def is_open(self, owner: Symbol) -> bool:
        imports = self.sources.outline(owner.path).imports
        generated = any(found.module.startswith("lombok") for found in imports)
        return generated or owner.definition.kind not in TYPES

    def is_public(self, symbol: Symbol) -> bool:
        internal = "/internal/" in symbol.path
        return not internal and all(found.has("pub") for found in self.lineage(symbol))


def _in_header(definition: Definition, name: str) -> bool:
    return any(base.partition(".")[0] == name for base in definition.bases)

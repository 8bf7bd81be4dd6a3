"""Java: packages, imports, and the members that a bare name reaches.

Another language of the platform subclasses this resolver. A chain is always resolved by the rules
of the file that it is written in.
"""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, cast

from freshgraph.languages.arity import Arity
from freshgraph.languages.java.library import ENUM_MEMBERS, JAVA_LANG, MEMBERS_OF, OBJECT_METHODS
from freshgraph.languages.program import Program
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
from freshgraph.outline.model import SELF, SUPER
from freshgraph.paths import folder_of, stem_of


class JavaResolver(Resolver):
    PLAIN_TYPES = frozenset({"String", "StringBuilder", "Integer", "Long", "Optional"})
    WRAPPERS: ClassVar[Mapping[str, Mapping[str, str]]] = {
        "array": {"<item>": "", "<index>": ""},
        "list": {
            "<item>": "",
            "iterator": "call iterator",
            **dict.fromkeys(["get", "getFirst", "getLast", "peek", "poll", "pop"], "call"),
        },
        "dict": {"get": "call", "getOrDefault": "call", "values": "call list"},
        "iterator": {"next": "call"},
        "optional": dict.fromkeys(["get", "orElse", "orElseGet", "orElseThrow"], "call"),
    }

    # Other languages

    def resolver_of(self, path: str) -> "JavaResolver":
        return cast(JavaResolver, cast(Program, self.sources).resolver(path))

    def chain(self, symbol: Symbol, chain: str) -> Target:
        own = self.resolver_of(symbol.path)
        return super().chain(symbol, chain) if own is self else own.chain(symbol, chain)

    def facade(self, path: str) -> str:
        """The class in which Java finds what a file defines outside any class."""
        return ""

    def as_seen_from_java(self, owner: Symbol, name: str) -> Target:
        """A member of a class or a facade, by the name that it is compiled to."""
        return UNKNOWN

    def arities_in_java(self, function: Symbol) -> list[Arity]:
        """How many arguments Java may pass to a function or a class; none if that is not known."""
        return []

    # Packages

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
        # Outside Java, a file's folder says nothing of its package.
        self.sources.load(others := [path for path in self.sources.files if is_kotlin(path)])
        for path in others:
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

    def files_of(self, package: str) -> list[str]:
        return self._packages.get(package, [])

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
        files = [path for path in module.files if stem_of(path) == name and not is_kotlin(path)]
        if not files and name[:1].isupper():
            self.sources.load(files := list(module.files))
        found = [Symbol(p, d) for p in files for d in self.sources.names(p).definitions(name)]
        found = [each for each in found if each.definition.kind in TYPES]
        if found := found or self._facades(files, name):
            return Target("symbol", tuple(found))
        if inner := self._package(f"{module.place}.{name}"):
            return of_module(inner)
        # Other libraries share the first parts of a package's name, such as `com`.
        return self.absent(name, files, module) if module.files else FOREIGN

    def _facades(self, files: list[str], name: str) -> list[Symbol]:
        paths = (path for path in files if self.resolver_of(path).facade(path) == name)
        return [Symbol(path, self.sources.outline(path).module) for path in paths]

    def in_scope(self, path: str, definition: Definition, name: str) -> Target:
        inherited = []
        for around in self.lineage(Symbol(path, definition)):
            # A class's own header is resolved outside it, or its bases would need themselves.
            if around.kind in TYPES and not (around == definition and is_in_header(around, name)):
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
        if name in JAVA_LANG:
            return FOREIGN
        if root := self._package(name):
            return of_module(root)
        hidden = beside.kind == "unknown" or any(option.kind != "missing" for option in options)
        return UNKNOWN if hidden else Target("missing", name=name)

    def lineage(self, symbol: Symbol) -> list[Definition]:
        # A field or a method may have the name of the class beside it.
        names, found = self.sources.names(symbol.path), [symbol.definition]
        while around := names.definitions(found[-1].parent):
            found.append(next((each for each in around if each.kind in TYPES), around[0]))
        return found

    def own_members(self, owner: Symbol, name: str) -> list[Symbol]:
        return [s for s in super().own_members(owner, name) if not s.definition.has("constructor")]

    def may_inherit(self, types: list[Symbol], name: str) -> bool:
        written = ((symbol, base) for symbol in types for base in symbol.definition.bases)
        return any(self.base_may_have(symbol, base, name) for symbol, base in written)

    def base_may_have(self, heir: Symbol, base: str, name: str) -> bool:
        """Whether a base, as it is written, is not ours and may have a member."""
        if self.chain(heir, base).symbols:
            return False
        is_known = base in MEMBERS_OF and self.is_from_library(heir.path, base)
        return not is_known or name in MEMBERS_OF[base]

    def has_known_bases(self, heir: Symbol) -> bool:
        """Whether each base is ours or the library's, so that none leads back to ours unseen."""
        return all(
            self.chain(heir, base).symbols or self.is_from_library(heir.path, base)
            for base in heir.definition.bases
        )

    def is_from_library(self, path: str, name: str) -> bool:
        """Whether a simple name that is not ours is that of a class of Java's own library."""
        names = self.sources.names(path)
        if imports := names.imports(name):
            return imports[0].module.startswith("java.") and not imports[0].has("static")
        stars = [each.module for each in names.imports("*") if not each.has("static")]
        is_starred = name in MEMBERS_OF and any(star.startswith("java.") for star in stars)
        return name in JAVA_LANG or is_starred

    def is_open(self, owner: Symbol) -> bool:
        return owner.definition.kind not in TYPES or self.is_rewritten(owner.path)

    def is_rewritten(self, path: str) -> bool:
        """Whether a file's classes have other members than it shows, as with Lombok or Kotlin."""
        return is_kotlin(path) or "lombok" in self.sources.outline(path).flags

    def is_implicit(self, owner: Symbol, name: str) -> bool:
        """Whether a type has a member of this name that nothing declares."""
        if name in OBJECT_METHODS or name in ("this", "super", "class", "annotationType"):
            return True
        return name in ENUM_MEMBERS and owner.definition.has("enum")

    def _in_type(self, owner: Symbol, name: str, inherited: bool) -> Target:
        if is_kotlin(owner.path):
            return self.resolver_of(owner.path).as_seen_from_java(owner, name)
        found = super()._in_type(owner, name, inherited)
        return UNKNOWN if found.kind == "missing" and self.is_implicit(owner, name) else found

    # Overloads. Fields and methods are named apart, and a class inherits the overloads it lacks.

    def around(self, symbol: Symbol) -> list[Symbol]:
        """The types around a definition, innermost first, starting with itself if it is one."""
        return [Symbol(symbol.path, each) for each in self.lineage(symbol) if each.kind in TYPES]

    def is_closed(self, owner: Symbol, name: str, may_be_implicit: bool = True) -> bool:
        """Whether the definitions of ours show all that a type has of this name."""
        types = self.hierarchy(owner)[0]
        if (may_be_implicit and self.is_implicit(owner, name)) or self.may_inherit(types, name):
            return False
        return not any(self.is_open(t) or self.sources.outline(t.path).problem for t in types)

    def all_members(self, owner: Symbol, name: str, is_method: bool) -> list[Symbol]:
        """The methods, or the fields, of this name in a type and its ancestors."""
        members = []
        for each in self.hierarchy(owner)[0]:
            for member in self.own_members(each, name):
                is_accessor = each.definition.has("record") and not member.definition.has("static")
                kinds = {"method" if is_method else "attribute", "attribute" if is_accessor else ""}
                if member.definition.kind in kinds:
                    members.append(member)
        return members

    def candidates(
        self, user: Symbol, receiver: str, name: str, is_method: bool
    ) -> tuple[list[Symbol], bool]:
        """The methods or fields that a use may mean, and whether there can be no others."""
        if receiver:
            owners = self.value(user, SELF if receiver == SUPER else receiver).symbols
            if len(owners) != 1 or owners[0].definition.kind not in TYPES:
                return [], False
            members = self.all_members(owners[0], name, is_method)
            if receiver == SUPER:
                members = [
                    each for each in members if each not in self.own_members(owners[0], name)
                ]
            return members, self.is_closed(owners[0], name)
        members, is_closed = [], True
        for owner in self.around(user):
            is_closed = is_closed and self.is_closed(owner, name)
            found = self.all_members(owner, name, is_method)
            members += found
            if any(each.path == user.path or each.definition.has("pub") for each in found):
                return members, is_closed
        names = self.sources.names(user.path)
        for imported in (*names.imports(name), *names.imports("*")):
            if imported.has("static"):
                owners = self._qualified(imported.module).symbols
                is_closed = is_closed and bool(owners) and self.is_closed(owners[0], name)
                members += [m for each in owners for m in self.all_members(each, name, is_method)]
        return members, is_closed

    def is_exact(self, user: Symbol, chain: str) -> bool:
        """Whether no overload or namesake can give a link of a chain another type than it seems."""
        for link in re.finditer(r"([^.()]+)(\(\))?", chain):
            symbols = self.chain(user, chain[: link.end(1)]).symbols
            if link[1] == SELF or not symbols or symbols[0].definition.kind in (*TYPES, "module"):
                continue
            receiver = chain[: link.start()].removesuffix(".")
            members, is_closed = self.candidates(user, receiver, link[1], bool(link[2]))
            if not members or members[0] not in symbols:
                return False
            if not is_closed and not receiver and members[0].path != user.path:
                return False
            if link[2] and not (is_closed and _return_one_type(members)):
                return False
        return True

    def _call(self, target: Target, name: str) -> Target:
        methods = tuple(each for each in target.symbols if each.definition.kind == "method")
        if methods:
            return super()._call(target._replace(symbols=methods), name)
        if any(self.holds_value(each.definition) for each in target.symbols):
            first = target.symbols[0]
            is_accessor = is_kotlin(first.path) or self.around(first)[0].definition.has("record")
            return self._value(target) if is_accessor else UNKNOWN
        return super()._call(target, name)

    def is_public(self, symbol: Symbol) -> bool:
        internal = "/internal/" in symbol.path
        return not internal and all(found.has("pub") for found in self.lineage(symbol))


def is_kotlin(path: str) -> bool:
    return path.endswith(".kt")


def accessor_names(name: str) -> list[str]:
    """The getter and the setter of a property."""
    if re.match("is[A-Z]", name):
        return [f"set{name[2:]}"]
    return [f"{verb}{name[:1].upper()}{name[1:]}" for verb in ("get", "set")]


def property_names(accessor: str) -> list[str]:
    """The properties that a method may be the getter or the setter of."""
    match = re.fullmatch(r"([gs])et(([A-Z]+?)(?=[A-Z][a-z]|[^A-Z]|$)(.*))", accessor)
    if match is None:
        return []
    names = [match[3].lower() + match[4], match[2]]
    return [*names, f"is{match[2]}"] if match[1] == "s" else names


def _return_one_type(methods: list[Symbol]) -> bool:
    """Whether all overloads agree. One that an earlier method overrides does not count."""
    results: dict[tuple[str, ...], str] = {}
    for _, method in methods:
        results.setdefault(tuple(each.type for each in method.parameters), method.returns)
    return len(set(results.values())) == 1


def is_in_header(definition: Definition, name: str) -> bool:
    return any(base.partition(".")[0] == name for base in definition.bases)

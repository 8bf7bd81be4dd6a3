"""C#: the members of a type, over its parts and its bases."""

import re

from freshgraph.languages.csharp import declared, dotnet_types, library
from freshgraph.languages.csharp.namespaces import Namespaces, arity_of
from freshgraph.languages.csharp.projects import Projects
from freshgraph.languages.resolver import TYPES, Resolver
from freshgraph.languages.sources import Sources
from freshgraph.languages.target import UNKNOWN, Symbol, Target
from freshgraph.outline import Definition

LIST = Target("foreign", name="list")  # an array, or one of the library's collections

_INTERFACE = re.compile(r"I[A-Z][a-z]")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>")


def short_name(base: str) -> str:
    return base.rpartition(".")[2].partition("`")[0]


class MemberResolver(Resolver):
    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.projects = Projects(sources)
        self.namespaces = Namespaces(sources, self.projects)
        self._parts: dict[Symbol, list[Symbol]] = {}
        self._extensions: dict[str, list[Symbol]] = {}
        self._open: dict[Symbol, bool] = {}

    # Types

    def lineage(self, symbol: Symbol) -> list[Definition]:
        # `Result` and `Result<T>` have one name, so the lines decide.
        names, found = self.sources.names(symbol.path), [symbol.definition]
        while around := [
            each for each in names.definitions(found[-1].parent) if each.kind in TYPES
        ]:
            holding = (each for each in around if each.start <= found[-1].line <= each.end)
            found.append(next(holding, around[0]))
        return found

    def around(self, symbol: Symbol) -> list[Symbol]:
        """The types around a definition, innermost first, starting with itself if it is one."""
        return [Symbol(symbol.path, each) for each in self.lineage(symbol) if each.kind in TYPES]

    def parts(self, owner: Symbol) -> list[Symbol]:
        """Every declaration of a type: its partial ones, and those in other branches of `#if`."""
        if owner not in self._parts:
            path, definition = owner
            top, parts = definition.name.partition(".")[0], [owner]
            homes = [path]
            if definition.has("partial"):
                table = self.namespaces.types(top)
                others = (
                    each for place in self.namespaces.of(owner) for each in table.get(place, ())
                )
                homes += (each.path for each in others if self._is_built_with(path, each.path))
            for home in dict.fromkeys(homes):
                for each in self.sources.names(home).definitions(definition.name):
                    if each.kind in TYPES and arity_of(each) == arity_of(definition):
                        parts.append(Symbol(home, each))
            self._parts[owner] = list(dict.fromkeys(parts))
        return self._parts[owner]

    def _is_built_with(self, path: str, other: str) -> bool:
        one, two = self.projects.of(path), self.projects.of(other)
        if one is two or not one.path or not two.path:
            return True
        return one.links_files or two.links_files

    def bases(self, symbol: Symbol) -> list[Target]:
        if symbol.definition.kind not in TYPES:
            return []
        return [self.chain(part, base) for part, base in self.written_bases(symbol)]

    def written_bases(self, owner: Symbol) -> list[tuple[Symbol, str]]:
        return [(part, base) for part in self.parts(owner) for base in part.definition.bases]

    def hierarchy(self, symbol: Symbol) -> tuple[list[Symbol], bool]:
        """Classes come before interfaces. Unlike elsewhere, a type and its base may share a key."""
        order, is_complete = [symbol], True
        for each in order:  # it grows
            for base in self.bases(each):
                is_complete = is_complete and bool(base.symbols)
                order += [parent for parent in base.symbols if parent not in order]
        ancestors = sorted(order[1:], key=lambda each: each.definition.kind == "interface")
        return [symbol, *ancestors], is_complete

    def outside_bases(self, owner: Symbol) -> list[tuple[Symbol, str]]:
        """Each base in a type's hierarchy that is not ours, with the type that names it."""
        written = (pair for each in self.hierarchy(owner)[0] for pair in self.written_bases(each))
        return [(heir, base) for heir, base in written if not self.chain(heir, base).symbols]

    def has_outside_class(self, owner: Symbol, name: str = "") -> bool:
        """Whether it extends a class that is not ours, and that may have a member of this name."""
        for heir, base in self.outside_bases(owner):
            is_first = heir.definition.kind == "class" and base == heir.definition.bases[0]
            if is_first and not _INTERFACE.match(short_name(base)) and _may_have(base, name):
                return True
        return False

    def has_outside_extensions(self, owner: Symbol, name: str) -> bool:
        """Whether an outside base may bring it an extension method, such as LINQ's."""
        return any(_may_have(base, name) for _, base in self.outside_bases(owner))

    def may_derive(self, heir: Symbol, base: Symbol) -> bool:
        ancestors = self.hierarchy(heir)[0]
        if any(each.definition.name == base.definition.name for each in ancestors):
            return True
        # An outside type cannot derive from one of ours, but a base that we failed to find can.
        names = (short_name(written) for _, written in self.outside_bases(heir))
        return any(map(self.namespaces.types, names)) or any(map(self.is_open, ancestors))

    def written_type(self, user: Symbol, text: str) -> Target:
        """An instance of the type that a parameter has; unknown for a type parameter."""
        text = text.removeprefix("global::").removesuffix("?")
        if text.endswith("[]"):
            return LIST
        arity = 0
        if text.endswith(">"):
            inner = text[text.index("<") + 1 : -1]
            while _TYPE_ARGUMENTS.search(inner):
                inner = _TYPE_ARGUMENTS.sub("", inner)
            text, arity = text[: text.index("<")], 1 + inner.count(",")
        if not re.fullmatch(r"[\w.]+", text):
            return UNKNOWN
        declares = re.compile(
            rf"\w<(?:[\w, ]*[, ])?{re.escape(text)}(?:,[\w, ]*)?>(?: ?[(:]| where|$)"
        )
        if any(declares.search(each.signature) for each in self.lineage(user)):
            return UNKNOWN
        found = self.chain(user, f"{text.replace('.', '`0.')}`{arity}()")
        if not found.symbols and library.WRAPPED.get(f"{text}`{arity}") == "<list>":
            return LIST
        return found if found.kind in ("symbol", "foreign") else UNKNOWN

    # Members

    def declared_members(self, owner: Symbol, name: str = "") -> list[Symbol]:
        """Those of all its parts, with constructors and explicit implementations."""
        members = []
        for path, part in self.parts(owner):
            names = self.sources.names(path)
            for each in names.definitions(name, part.name) if name else names.members(part.name):
                if part.start <= each.line <= part.end:
                    members.append(Symbol(path, each))
        return members

    def own_members(self, owner: Symbol, name: str) -> list[Symbol]:
        members = self.declared_members(owner, name) if name else []
        return [
            m
            for m in members
            if not (m.definition.has("constructor") or m.definition.has("explicit"))
        ]

    def all_members(self, owner: Symbol, name: str) -> list[Symbol]:
        """Its own and those that it inherits, which a class does not from its interfaces."""
        types = [e for e in self.hierarchy(owner)[0] if e.definition.kind == owner.definition.kind]
        return list(dict.fromkeys(m for each in types for m in self.own_members(each, name)))

    def _in_type(self, owner: Symbol, name: str, inherited: bool) -> Target:
        if not inherited and (own := self.own_members(owner, name)):
            return Target("symbol", tuple(own))
        types = self.hierarchy(owner)[0]
        for each in types[1 if inherited else 0 :]:
            # A class does not inherit from its interfaces, but an outside base may implement them.
            if each.definition.kind == "interface" != owner.definition.kind:
                break
            if members := self.own_members(each, name):
                return Target("symbol", tuple(members))
            for part in self.parts(each):
                if name in part.definition.fields:
                    return Target("field", owner=part, name=name)
        if self.is_closed(owner, name):
            return Target("missing", owner=owner, name=name)
        return UNKNOWN

    def _value(self, target: Target) -> Target:
        if target.instance:
            return target
        # On a nullable struct, `Value` is the struct itself.
        values = (each for each in target.symbols if each.definition.short == "Value")
        if any(owner.has("struct") for each in values for owner in self.lineage(each)[1:2]):
            return UNKNOWN
        return super()._value(target)

    def is_closed(self, owner: Symbol, name: str) -> bool:
        """Whether our definitions show all that a type has of this name, extensions aside."""
        if self.is_implicit(owner, name) or self.may_hide(owner, name):
            return False
        if owner.definition.kind == "interface":
            return not self.has_outside_extensions(owner, name)
        return not self.has_outside_class(owner, name)

    def may_hide(self, owner: Symbol, name: str) -> bool:
        """Whether code that we have not read may give a type a member."""
        for each in self.hierarchy(owner)[0]:
            outlines = (self.sources.outline(part.path) for part in self.parts(each))
            if self.is_open(each) or any(outline.hides(name) for outline in outlines):
                return True
        return False

    def is_implicit(self, owner: Symbol, name: str) -> bool:
        definition = owner.definition
        if name in library.OBJECT_MEMBERS:
            return True
        if definition.has("record") and name in library.RECORD_MEMBERS:
            return True
        if definition.has("enum") and name in library.ENUM_MEMBERS:
            return True
        is_value = definition.has("enum") or definition.has("struct")
        return is_value and name in library.NULLABLE_MEMBERS

    def is_open(self, owner: Symbol) -> bool:
        if owner not in self._open:
            parts = [each.definition for each in self.parts(owner)]
            is_unread = any(each.kind == "type" or each.has("variant") for each in parts)
            # A stand-in for older frameworks gives way to the library's type, which has more.
            roots = (each.partition(".")[0] for each in self.namespaces.of(owner))
            is_unread = is_unread or "System" in roots
            is_partial = owner.definition.has("partial")
            self._open[owner] = is_unread or (is_partial and self._may_be_completed(owner))
        return self._open[owner]

    def _may_be_completed(self, owner: Symbol) -> bool:
        """Whether a generator or a designer may write another part of a partial type."""
        parts, project = self.parts(owner), self.projects.of(owner.path)
        if len(parts) == 1 or (project.path and project.may_generate):
            return True
        for _, each in (*parts, *self.declared_members(owner)):
            names = (name.rpartition(".")[2] for name in each.decorator_names)
            if not all(map(_is_plain_attribute, names)):
                return True
        return False

    def extension_methods(self, name: str) -> list[Symbol]:
        if name not in self._extensions:
            paths = self.namespaces.declaring(declared.extension_word(name))
            self._extensions[name] = [
                Symbol(path, each)
                for path in paths
                for each in self.sources.names(path).called(name)
                if each.has("extension")
            ]
        return self._extensions[name]


def _is_plain_attribute(name: str) -> bool:
    is_listed = name.removesuffix("Attribute") in library.PLAIN_ATTRIBUTES
    return is_listed or dotnet_types.is_plain_attribute(name)


def _may_have(base: str, name: str) -> bool:
    known = library.MEMBERS_OF.get(short_name(base))
    return known is None or name in known

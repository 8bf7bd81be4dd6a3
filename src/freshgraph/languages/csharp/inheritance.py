"""C#: whether a class has what its interfaces and bases ask for, and overrides what is there."""

from collections.abc import Iterable, Iterator

from freshgraph.languages.checks import Fault
from freshgraph.languages.csharp import library
from freshgraph.languages.csharp.conversions import Conversions, is_task
from freshgraph.languages.csharp.directives import conditions_at
from freshgraph.languages.csharp.members import short_name
from freshgraph.languages.csharp.resolver import CSharpResolver
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition

_UNSURE = ("conditional", "variant", "unparsed")


class Inheritance:
    def __init__(self, resolver: CSharpResolver) -> None:
        self._resolver = resolver
        self._conversions = Conversions(resolver)

    def unimplemented(self, owner: Symbol) -> Iterator[Fault]:
        resolver, definition = self._resolver, owner.definition
        types = resolver.hierarchy(owner)[0]
        if not definition.bases or any(each.definition.has(w) for each in types for w in _UNSURE):
            return
        is_abstract = any(each.definition.has("abstract") for each in resolver.parts(owner))
        # An interface that a base class names is that class's to implement.
        bases = [each for base in resolver.bases(owner) for each in base.symbols]
        named = [each for each in bases if each.definition.kind == "interface"]
        interfaces = [each for base in named for each in resolver.hierarchy(base)[0]]
        classes = [] if is_abstract else [e for e in types[1:] if e.definition.kind == "class"]
        for holder in dict.fromkeys([*interfaces, *classes]):
            for required in resolver.declared_members(holder):
                if _is_required(required, holder) and not self._has(owner, types, required, holder):
                    wanted = required.definition.name
                    reason = f"`{definition.name}` does not implement `{wanted}{_types(required)}`."
                    yield Fault("unimplemented", wanted, definition.line, reason)

    def unimplemented_outside(self, owner: Symbol) -> Iterator[Fault]:
        """The same for the interfaces of the library that we know."""
        resolver, definition = self._resolver, owner.definition
        if definition.has("variant") or definition.has("record"):
            return
        for base in definition.bases:
            interface = short_name(base)
            lines = (use.line for use in definition.uses_of(interface))
            if resolver.namespaces.types(interface) or self._is_conditional(owner.path, lines):
                continue
            for name, count in library.REQUIRED_BY.get(base, {}).items():
                if resolver.has_outside_class(owner, name) or resolver.may_hide(owner, name):
                    continue
                types = resolver.hierarchy(owner)[0]
                members = [m.definition for e in types for m in resolver.declared_members(e, name)]
                offered = (each for each in members if each.has("pub") or each.has("explicit"))
                if not any(_has_library_form(each, count) for each in offered):
                    reason = f"`{definition.name}` does not implement `{interface}.{name}`."
                    yield Fault("unimplemented", f"{interface}.{name}", definition.line, reason)

    def _is_conditional(self, path: str, lines: Iterable[int]) -> bool:
        text, project = self._resolver.sources.text(path), self._resolver.projects.of(path)
        return not all(project.meets(conditions_at(text, line)) for line in lines)

    def _has(self, owner: Symbol, types: list[Symbol], required: Symbol, holder: Symbol) -> bool:
        resolver, name = self._resolver, required.definition.short
        is_interface = holder.definition.kind == "interface"
        if resolver.may_hide(owner, name) or resolver.is_implicit(owner, name):
            return True
        if is_interface and resolver.has_outside_class(owner, name):
            return True
        for each in types:
            for member in resolver.declared_members(each, name):
                found = member.definition
                if each.definition.kind == "interface":
                    may_serve = is_interface and found.has("explicit")
                elif is_interface:
                    may_serve = found.has("explicit") or (
                        found.has("pub") and not found.has("protected")
                    )
                else:
                    may_serve = found.has("positional") or found.has("override")
                if may_serve and member != required and self._may_match(member, required):
                    return True
        return False

    def stale(self, owner: Symbol) -> Iterator[Fault]:
        """The overrides and the explicit implementations that have lost what they stand for."""
        resolver = self._resolver
        for member in resolver.declared_members(owner):
            path, definition = member
            if path != owner.path or any(map(definition.has, _UNSURE)):
                continue
            if definition.has("override"):
                holders = [
                    e for e in resolver.hierarchy(owner)[0][1:] if e.definition.kind == "class"
                ]
                is_closed = self._shows_all_bases(owner, definition)
                reason = f"`{definition.name}` is marked `override`, but overrides nothing."
            elif definition.has("explicit"):
                holders = list(resolver.chain(member, definition.bases[0]).symbols)
                is_closed = bool(holders) and not resolver.may_hide(holders[0], definition.short)
                reason = f"`{definition.name}` implements nothing that its interface has."
            else:
                continue
            inherited = (
                m for each in holders for m in resolver.own_members(each, definition.short)
            )
            if is_closed and not any(self._may_match(member, each) for each in inherited):
                yield Fault("missing", definition.name, definition.line, reason)

    def _shows_all_bases(self, owner: Symbol, member: Definition) -> bool:
        """Whether only a member of ours can be what an override stands for."""
        resolver, name = self._resolver, member.short
        if name not in library.OVERRIDABLE:
            return resolver.is_closed(owner, name)
        if owner.definition.has("record") or _has_library_form(member, library.OVERRIDABLE[name]):
            return False
        return not resolver.has_outside_class(owner, name) and not resolver.may_hide(owner, name)

    def _may_match(self, one: Symbol, other: Symbol) -> bool:
        first, second = one.definition, other.definition
        if first.has("variant") or second.has("variant"):
            return True
        if first.kind != second.kind or len(first.parameters) != len(second.parameters):
            return False
        types = self._resolver.written_type
        for mine, theirs in zip(first.parameters, second.parameters, strict=True):
            if self._conversions.differ(types(one, mine.type), types(other, theirs.type)):
                return False
        results = types(one, first.returns), types(other, second.returns)
        if is_task(first.returns) != is_task(second.returns):
            return not any(each.symbols or each.name not in ("", "object") for each in results)
        # An override may return a narrower type.
        return all(each.symbols for each in results) or not self._conversions.differ(*results)


def _has_library_form(method: Definition, count: int) -> bool:
    is_async = is_task(method.returns) and not method.short.endswith("Async")
    return method.has("variant") or (len(method.parameters) == count and not is_async)


def _is_required(member: Symbol, holder: Symbol) -> bool:
    definition = member.definition
    if any(map(definition.has, (*_UNSURE, "static", "explicit", "partial"))):
        return False
    if definition.kind not in ("method", "attribute"):
        return False
    return definition.has("bodiless" if holder.definition.kind == "interface" else "abstract")


def _types(member: Symbol) -> str:
    if member.definition.kind != "method":
        return ""
    return f"({', '.join(each.type for each in member.definition.parameters)})"

"""Kotlin: whether classes are complete, and overrides and `actual` functions have a match."""

from collections.abc import Iterator

from freshgraph.languages.checks import Fault
from freshgraph.languages.java.resolver import is_kotlin
from freshgraph.languages.kotlin.library import OVERRIDABLE
from freshgraph.languages.kotlin.resolver import KotlinResolver
from freshgraph.languages.kotlin.types import Types, extended_by
from freshgraph.languages.program import Program
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition
from freshgraph.outline.calls import Call


class Inheritance:
    def __init__(self, program: Program, resolver: KotlinResolver) -> None:
        self._program, self._resolver, self._types = program, resolver, Types(resolver)

    def faults(self, symbol: Symbol) -> Iterator[Fault]:
        definition = symbol.definition
        for call in definition.calls:
            if call.has("anonymous") and not call.has("guarded"):
                yield from self._anonymous(symbol, call)
        if definition.kind == "function" and definition.has("actual"):
            yield from self._unexpected(symbol)
        if definition.kind not in ("class", "interface") or definition.has("unparsed"):
            return
        yield from self._stale_overrides(symbol)
        excused = ("abstract", "sealed", "specialised", "expect", "external")
        if definition.kind == "class" and not any(map(definition.has, excused)):
            for required in self._unimplemented(symbol):
                yield _not_implemented(f"`{definition.name}`", required, definition.line)

    def _unexpected(self, function: Symbol) -> Iterator[Fault]:
        """An `actual` function needs an `expect` one with its receiver and as many parameters."""
        resolver, definition = self._resolver, function.definition
        package = self._program.outline(function.path).package
        outlines = map(self._program.outline, resolver.files_of(package))
        if any(each.problem or each.open for each in outlines):
            return
        for _, other in resolver.top_level(package).get(definition.short, ()):
            is_alike = len(other.parameters) == len(definition.parameters)
            if other.has("expect") and is_alike and extended_by(other) == extended_by(definition):
                return
        reason = f"`{definition.name}` is `actual`, but no `expect` function matches it."
        yield Fault("missing", definition.name, definition.line, reason)

    def _anonymous(self, user: Symbol, call: Call) -> Iterator[Fault]:
        bases = self._program.lookup(*user, call.chain).symbols
        if len(bases) == 1 and bases[0].definition.kind in TYPES:
            for required in self._unimplemented(bases[0]):
                if not call.has(f"defines={required.short}"):
                    yield _not_implemented("This object", required, call.line)

    def _unimplemented(self, owner: Symbol) -> Iterator[Definition]:
        """The abstract members of a type and its ancestors that nothing can have given a body."""
        resolver = self._resolver
        ancestors = resolver.hierarchy(owner)[0]
        if any(each.has("by=?") or each.has("unparsed") for _, each in ancestors):
            return
        delegated = {
            inherited
            for each in ancestors
            for base in each.definition.bases
            if each.definition.has(f"by={base}")
            for interface in resolver.chain(each, base).symbols
            for inherited in resolver.hierarchy(interface)[0]
        }
        for path, ancestor in (each for each in ancestors if each not in delegated):
            for required in self._program.names(path).members(ancestor.name):
                if not required.has("bodiless") or required.local:
                    continue
                name = required.short
                is_given = any(
                    self._may_match(member, Symbol(path, required))
                    for each in ancestors
                    for member in resolver.own_members(each, name)
                    if each in delegated or not member.definition.has("bodiless")
                )
                if not is_given and resolver.in_class(owner, name).is_closed:
                    yield required

    def _stale_overrides(self, owner: Symbol) -> Iterator[Fault]:
        resolver = self._resolver
        for member in self._program.names(owner.path).members(owner.definition.name):
            name = member.short
            if member.has("override") and not member.local and self._shows_bases(owner, member):
                ancestors = resolver.hierarchy(owner)[0][1:]
                inherited = (m for each in ancestors for m in resolver.own_members(each, name))
                seen = (each for each in inherited if not each.definition.has("private"))
                if not any(self._may_match(Symbol(owner.path, member), each) for each in seen):
                    reason = f"`{member.name}` overrides nothing."
                    yield Fault("missing", member.name, member.line, reason)

    def _shows_bases(self, owner: Symbol, member: Definition) -> bool:
        """Whether only a member of ours can be what an override stands for."""
        resolver, name = self._resolver, member.short
        if OVERRIDABLE.get(name, len(member.parameters)) == len(member.parameters):
            return resolver.in_class(owner, name).is_closed
        return not resolver.may_inherit(resolver.hierarchy(owner)[0], name)

    def _may_match(self, one: Symbol, other: Symbol) -> bool:
        first, second = one.definition, other.definition
        is_mixed = not is_kotlin(one.path) or not is_kotlin(other.path)
        if first.kind != second.kind or first.has("extension") != second.has("extension"):
            return is_mixed  # Java's getter can stand for a property, and a method for an extension
        if len(first.parameters) != len(second.parameters):
            return False
        if is_mixed:
            return True
        return not any(
            mine.kind != theirs.kind or self._types.differ(one, mine.type, other, theirs.type)
            for mine, theirs in zip(first.parameters, second.parameters, strict=True)
        )


def _not_implemented(subject: str, required: Definition, line: int) -> Fault:
    return Fault(
        "unimplemented", required.name, line, f"{subject} does not implement `{required.name}`."
    )

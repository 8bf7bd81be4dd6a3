"""C#: when a value surely does not convert to a type. In every doubt, it may."""

import re

from freshgraph.languages.csharp import library
from freshgraph.languages.csharp.resolver import CSharpResolver
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import UNKNOWN, Symbol, Target

TASK = Target("foreign", name="Task")

_TASK = re.compile(r"(?:Value)?Task(?:<.*>)?\??")


def is_task(written: str) -> bool:
    return _TASK.fullmatch(written) is not None


class Conversions:
    def __init__(self, resolver: CSharpResolver) -> None:
        self._resolver = resolver

    def type_of(self, user: Symbol, chain: str) -> Target:
        """What an expression holds: an instance of ours, a built-in type, a task, or unknown."""
        resolver = self._resolver
        if not resolver.is_exact(user, chain):
            return UNKNOWN
        if chain.endswith("()"):
            called = resolver.chain(user, chain[:-2]).symbols
            if called and all(is_task(each.definition.returns) for each in called):
                return UNKNOWN if resolver.namespaces.types("Task") else TASK
        named = resolver.chain(user, chain)
        if len({each.definition.kind for each in named.symbols}) > 1:
            return UNKNOWN
        value = resolver.value(user, chain)
        return value if value.instance or value.name in library.BUILT_IN else UNKNOWN

    def cannot_convert(self, value: Target, wanted: Target) -> bool:
        if not (_is_known(value) and _is_known(wanted)):
            return False
        if any(map(self._has_conversions, (*value.symbols, *wanted.symbols))):
            return False
        if value.symbols and wanted.symbols:
            pairs = ((one, other) for one in value.symbols for other in wanted.symbols)
            return not any(self._resolver.may_derive(*pair) for pair in pairs)
        if wanted.symbols and wanted.symbols[0].definition.has("enum"):
            return value.name not in library.NUMBERS  # zero is a value of every enum
        return _family(value) != _family(wanted)

    def differ(self, one: Target, other: Target) -> bool:
        """Whether two written types are surely not the same."""
        if not (_is_known(one) and _is_known(other)):
            return False
        if one.symbols and other.symbols:
            return one.symbols[0].definition.name != other.symbols[0].definition.name
        return one.name != other.name

    def _has_conversions(self, owner: Symbol) -> bool:
        resolver = self._resolver
        if resolver.has_outside_class(owner, "implicit operator"):
            return True
        if any("InterpolatedStringHandler" in each for each in owner.definition.decorators):
            return True
        is_hidden = resolver.may_hide(owner, "implicit")
        return is_hidden or bool(resolver.all_members(owner, "implicit operator"))


def _is_known(target: Target) -> bool:
    if target.symbols:
        return all(each.definition.kind in TYPES for each in target.symbols)
    return target == TASK or (target.kind == "foreign" and target.name in library.BUILT_IN)


def _family(target: Target) -> str:
    return "number" if target.name in library.NUMBERS else target.name

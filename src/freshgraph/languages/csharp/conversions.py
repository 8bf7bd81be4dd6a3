"""C#: when a value surely does not convert to a type. In every doubt, it may."""

import re
from collections.abc import Iterable
from functools import cached_property

from freshgraph.languages.csharp import library
from freshgraph.languages.csharp.members import LIST
from freshgraph.languages.csharp.resolver import CSharpResolver
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import UNKNOWN, Symbol, Target

TASK = Target("foreign", name="Task")

_TASK = re.compile(r"(?:(?:global::)?System\.Threading\.Tasks\.)?(?:Value)?Task(?:<.*>)?\??")


def is_task(written: str) -> bool:
    return _TASK.fullmatch(written) is not None


class Conversions:
    def __init__(self, resolver: CSharpResolver) -> None:
        self._resolver = resolver

    def type_of(self, user: Symbol, chain: str) -> Target:
        """What an expression holds: a type of ours, a plain one, a list, a task, or unknown."""
        resolver = self._resolver
        if not resolver.is_exact(user, chain):
            return UNKNOWN
        if chain.endswith(".<list>"):
            return LIST
        if chain.endswith("()"):
            called = resolver.chain(user, chain[:-2]).symbols
            if called and self.give_tasks(called):
                return TASK
        named = resolver.chain(user, chain)
        if len({each.definition.kind for each in named.symbols}) > 1:
            return UNKNOWN
        value = resolver.value(user, chain)
        if value.kind == "wrapped" and value.name.startswith("list"):
            return LIST
        return value if value.instance or (_is_known(value) and not value.symbols) else UNKNOWN

    def give_tasks(self, methods: Iterable[Symbol]) -> bool:
        are_tasks = all(is_task(each.definition.returns) for each in methods)
        return are_tasks and not self._resolver.namespaces.types("Task")

    def cannot_convert(self, value: Target, wanted: Target) -> bool:
        if not (_is_known(value) and _is_known(wanted)):
            return False
        if any(map(self._has_conversions, (*value.symbols, *wanted.symbols))):
            return False
        if LIST in (value, wanted) and self._has_own_lists:
            return False
        if value.symbols and wanted.symbols:
            pairs = ((one, other) for one in value.symbols for other in wanted.symbols)
            return not any(self._resolver.may_derive(*pair) for pair in pairs)
        if wanted.symbols and wanted.symbols[0].definition.has("enum"):
            return value.name not in library.NUMBERS  # zero is a value of every enum
        if wanted == LIST and value.symbols:
            return not any(map(self._may_be_collection, value.symbols))
        if value.name in library.NUMBERS and wanted.name in library.NUMBERS:
            return wanted.name not in library.WIDENS_TO.get(value.name, library.NUMBERS)
        if (value.name, wanted.name) in (("DateTime", "DateTimeOffset"), ("string", LIST.name)):
            return False
        return value.name != wanted.name

    @cached_property
    def _has_own_lists(self) -> bool:
        """Whether a type of ours has the name of a collection, and so may be taken for one."""
        names = (name.partition("`")[0] for name in library.WRAPPED)
        return any(map(self._resolver.namespaces.types, names))

    def _may_be_collection(self, owner: Symbol) -> bool:
        return bool(self._resolver.outside_bases(owner)) or self._resolver.is_open(owner)

    def is_reference(self, value: Target) -> bool:
        """Whether a value is surely no struct, and converts to none."""
        if not value.symbols:
            return value.name == "string"
        if any(map(self._has_conversions, value.symbols)):
            return False
        return not any(each.has("struct") or each.has("enum") for _, each in value.symbols)

    def differ(self, one: Target, other: Target) -> bool:
        """Whether two written types are surely not the same."""
        if not (_is_known(one) and _is_known(other)):
            return False
        if LIST in (one, other) and self._has_own_lists:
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
    if target in (TASK, LIST):
        return True
    return target.kind == "foreign" and target.name in library.BUILT_IN | library.PLAIN_STRUCTS

"""Keeping a chain of dependents out of callers that a dispatched call cannot come from.

`Context.Render` calls `Render` on any renderer, so it depends on `BSON.Render`. Its caller
`Context.HTML` does not, because no `BSON` gets there.
"""

from typing import NamedTuple

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import Use
from freshgraph.outline.model import SELF, SUPER
from freshgraph.outline.name_index import words_of

_HANDED_ON = 3  # how many definitions a value is followed through, from where it is made


class Condition(NamedTuple):
    """A definition reaches the change only when it is given a value of one type."""

    needs: Symbol  # that type
    declared: str  # the type of the parameter that takes it; "" if it is the receiver


class Dispatch:
    def __init__(self, index: CodeIndex) -> None:
        self._index = index
        self._suppliers: dict[str, set[str]] = {}

    def condition_of(self, reference: Reference) -> Condition | None:
        """What must hold for this use of a member to end up in its target; None if unknown."""
        index, user = self._index, reference.source
        if reference.confidence != "inferred" or reference.target.definition.kind != "method":
            return None
        owner, uses = index.owner(reference.target), _uses(reference)
        if owner is None or not uses:
            return None
        if all(use.receiver == SELF for use in uses):
            return Condition(owner, "")
        # A parameter reads as an instance of its declared type, with nothing before or after it.
        names = {use.receiver.removesuffix("()").rpartition(".")[2] for use in uses}
        if len(names) == 1 and all(use.receiver.endswith("()") for use in uses):
            (declared,) = names
            if _takes(user, declared):
                return Condition(owner, declared)
        return None

    def passes(self, condition: Condition, reference: Reference) -> bool:
        """Whether the caller of a definition with this condition can meet it."""
        if reference.kind != "calls":
            return True
        if condition.declared:
            return self._may_supply(condition, reference)
        uses = _uses(reference)
        return not uses or any(self._may_be(condition.needs, reference.source, u) for u in uses)

    def handed_on(self, condition: Condition, reference: Reference) -> Condition | None:
        """The condition for the caller's own callers, if it only passes the value along."""
        user = reference.source
        if condition.declared:
            is_supplier = user.key in self._suppliers_of(condition.needs)
            return condition if _takes(user, condition.declared) and not is_supplier else None
        uses = _uses(reference)
        is_own = uses and all(use.receiver in (SELF, SUPER) for use in uses)
        return condition if is_own else None

    def _may_be(self, needed: Symbol, user: Symbol, use: Use) -> bool:
        index = self._index
        receiver = SELF if use.receiver in ("", SUPER) else use.receiver
        types = index.lookup(*user, receiver).symbols
        if not types or any(each.definition.kind != "class" for each in types):
            return True
        family = {each.key for each in (needed, *index.ancestors(needed)[0])}
        for heir in index.descendants(needed):  # one may bring in a mixin
            family.update(each.key for each in (heir, *index.ancestors(heir)[0]))
        return any(each.key in family for each in types)

    def _may_supply(self, condition: Condition, reference: Reference) -> bool:
        user = reference.source
        suppliers = self._suppliers_of(condition.needs)
        if not suppliers or user.key in suppliers or _takes(user, condition.declared):
            return True
        if not self._index.language(user.path).checks_types:
            # Any value may be one, unless the caller shows what it passes in its place.
            return not self._makes_rival(condition, user)
        for use in user.definition.uses:
            for _, held in self._index.resolve(*user, use).symbols:
                # A variable that starts with a value of the needed type is a supplier itself.
                is_unset = held.kind == "variable" and not held.body_hash
                is_stored = held.kind == "attribute" or is_unset
                if is_stored and condition.declared in words_of(held.returns):
                    return True
        return False

    def _makes_rival(self, condition: Condition, user: Symbol) -> bool:
        """Whether a definition constructs another kind of the declared type."""
        calls = (use for use in user.definition.uses if use.kind == "call")
        for made in (each for use in calls for each in self._index.resolve(*user, use).symbols):
            if made.definition.kind == "class":
                bases = self._index.ancestors(made)[0]
                if any(base.definition.short == condition.declared for base in bases):
                    return True
        return False

    def _suppliers_of(self, needed: Symbol) -> set[str]:
        """The definitions that name a type or a subtype, and those that use what they give."""
        if needed.key not in self._suppliers:
            keys = self._suppliers[needed.key] = set()
            level = [needed, *self._index.descendants(needed)]
            for _ in range(_HANDED_ON):
                users = {
                    each.source.key: each.source
                    for symbol in level
                    for each in self._index.references_to(symbol, graph=False)
                    if each.source.definition.parent != needed.definition.name
                }
                level = [user for key, user in users.items() if key not in keys]
                keys.update(users)
        return self._suppliers[needed.key]


def _uses(reference: Reference) -> list[Use]:
    uses = reference.source.definition.uses_of(reference.target.definition.short)
    return [use for use in uses if use.line == reference.line]


def _takes(function: Symbol, type_name: str) -> bool:
    return any(type_name in words_of(each.type) for each in function.definition.parameters)

"""Where a value may be of a narrower type than the one that was declared for it."""

import re

from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol
from freshgraph.outline.calls import Call
from freshgraph.outline.model import SELF

_PREDICATE = re.compile(r"\basserts |[\w$] is ")
_DECLARES_GUARD = re.compile(r"\)(?::| =>) (?:asserts )?[\w$]+ is ")
_GUARD_NAME = re.compile(
    r"(?:is|has|assert|ensure|invariant|check)(?![a-z])|.*[a-z]Is[A-Z]|.*Guard"
)
_LINK = re.compile(r"\.|(?=\(\))")


def is_guard_name(name: str) -> bool:
    return _GUARD_NAME.match(name) is not None


def may_be_narrowed(program: Program, user: Symbol, receiver: str, depth: int = 0) -> bool:
    """Whether a type guard or a method that returns `this` lies on the way to a receiver."""
    starts = [receiver[: link.start()] for link in _LINK.finditer(receiver)] + [receiver]
    if any(_narrows(program, user, call, starts) for call in user.definition.calls):
        return True
    lines = program.text(user.path).split("\n")[user.definition.line - 1 : user.definition.end]
    if not depth and any(map(_DECLARES_GUARD.search, lines)):  # calls of local names are not kept
        return True
    for start in starts:
        for each in program.lookup(*user, start).symbols:
            result = each.definition.result
            if result == SELF:
                return True
            is_inferred = result and not each.definition.returns and depth < 3
            if is_inferred and may_be_narrowed(program, each, result, depth + 1):
                return True
    return False


def _narrows(program: Program, user: Symbol, call: Call, chains: list[str]) -> bool:
    is_passed = any(argument.chain in chains for argument in call.positional)
    if call.has("instanceof"):
        return is_passed
    if not is_passed and call.receiver not in chains:
        return False
    if call.name == "every" and not is_passed:  # with a guard, it narrows the whole array
        return True
    target = program.lookup(*user, call.chain)
    declared = [each.definition.returns for each in target.symbols]
    if any(_PREDICATE.search(text) for text in declared):
        return True
    is_known = target.symbols and all(
        each.definition.returns and each.definition.kind in ("function", "method")
        for each in target.symbols
    )
    if is_known or not is_passed:
        return False
    if target.kind == "field":  # a function in an object literal, whose signature is not kept
        return True
    return call.has("tested") or is_guard_name(call.name)

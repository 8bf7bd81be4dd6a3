"""Whether a promise is used as its value, or a plain value as a promise."""

import re

from freshgraph.languages.checks import Fault
from freshgraph.languages.javascript.grammars import is_typed
from freshgraph.languages.javascript.shapes import OBJECT_MEMBERS
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Definition, Use
from freshgraph.outline.calls import Call

_PROMISE_MEMBERS = ("catch", "finally", "then")
_TAKES_PROMISES = re.compile(r"(?i)promise|expect|assert|wait|resolve|timeout|push|\buse$")
_PLAIN_TYPE = re.compile(r"(?:void|string|number|boolean|null|undefined|[\w.]+\[\]| \| )+")
_PROMISE_TYPE = re.compile(r"Promise<(?:[^<>]|<[^<>]*>)*>")


def gives_promise(program: Program, user: Symbol, chain: str) -> bool:
    """Whether a chain ends in a call that surely returns a promise."""
    return chain.endswith("()") and _is_async(program.lookup(*user, chain[:-2]))


def member_of_promise(program: Program, user: Symbol, use: Use) -> Fault | None:
    if use.name in _PROMISE_MEMBERS or use.name in OBJECT_MEMBERS:
        return None
    if not gives_promise(program, user, use.receiver):
        return None
    name = program.lookup(*user, use.receiver[:-2]).symbols[0].definition.name
    reason = f"`{name}` returns a promise, which has no `{use.name}`. It needs `await`."
    return Fault("call", name, use.line, reason)


def _is_only_passed_on(caller: Symbol, call: Call) -> bool:
    """Whether its result goes to a function that is not known to take promises."""
    result, calls = f"{call.chain}()", caller.definition.calls
    if call.has("awaited") or call.has("dropped"):
        return False
    if any(use.receiver.startswith(result) for use in caller.definition.uses):
        return False
    takers = [each for each in calls if any(given.chain == result for given in each.arguments)]
    return bool(takers) and not any(_TAKES_PROMISES.search(each.chain) for each in takers)


def misused_result(program: Program, caller: Symbol, call: Call, target: Target) -> Fault | None:
    name = target.symbols[0].definition.name
    if _is_async(target) and (call.has("operand") or call.has("tested")):
        reason = f"`{name}` returns a promise, which is used here as its value. It needs `await`."
        return Fault("call", name, call.line, reason)
    if _is_async(target) and _is_only_passed_on(caller, call):
        reason = f"`{name}` returns a promise, which is passed on here with no `await`."
        return Fault("call", name, call.line, reason, certain=False)
    if not all(_is_plain(each.definition) for each in target.symbols):
        return None
    # In JavaScript, a method that a subclass overrides may return something else.
    is_certain = is_typed(caller.path) or target.symbols[0].definition.kind == "function"
    for member in _PROMISE_MEMBERS:
        for use in caller.definition.uses_of(member):
            if use.receiver == f"{call.chain}()" and use.kind == "call" and not use.guarded:
                reason = f"`{name}` returns no promise, so its result has no `{member}`."
                return Fault("call", name, use.line, reason, is_certain)
    return None


def _is_async(target: Target) -> bool:
    functions = [each.definition for each in target.symbols]
    return bool(functions) and all(map(_returns_promise, functions))


def _returns_promise(function: Definition) -> bool:
    if not _is_as_declared(function) or function.has("generator"):
        return False
    if function.returns:
        return _PROMISE_TYPE.fullmatch(function.returns) is not None
    return function.has("async")


def _is_plain(function: Definition) -> bool:
    if not _is_as_declared(function):
        return False
    return function.has("plain") or _PLAIN_TYPE.fullmatch(function.returns) is not None


def _is_as_declared(function: Definition) -> bool:
    if function.kind not in ("function", "method") or function.decorators:
        return False
    return not function.has("accessor") and not function.has("annotated")

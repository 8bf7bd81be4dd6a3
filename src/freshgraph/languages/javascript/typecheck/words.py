"""The checker's findings as faults, in words."""

import re

from tree_sitter import Node

from freshgraph.languages.checks import Fault
from freshgraph.languages.javascript.typecheck.fit import Misfit
from freshgraph.languages.javascript.typecheck.signatures import Signature
from freshgraph.languages.javascript.typecheck.types import Object, Type, is_promise
from freshgraph.outline.nodes import line_of
from freshgraph.text import clip, count


def of_misfit(misfit: Misfit, node: Node, taker: str, written: str) -> Fault:
    """`taker` is the function or the variable that wants the type, as it is `written`."""
    kind, member = misfit.kind, misfit.member
    owner = misfit.owner or taker
    subject, name = f"`{owner}`" if owner else "The type", f"{owner}.{member}".lstrip(".")
    if kind == "excess":
        reason = f"{subject} takes no `{member}`."
    elif kind == "lacks":
        reason = f"{subject} requires `{member}`, which is not given here."
    elif kind == "no option":
        name, reason = owner, f"This object lacks a required member of each type in `{owner}`."
    elif kind == "parameters":
        name = member or taker
        wanted = f"a `{misfit.owner}`" if misfit.owner else "it"
        reason = f"`{name}` needs more arguments than {wanted} is given."
        if not member and not written.startswith(":"):  # it has no name of its own
            reason = f"This function needs more arguments than {wanted} is given."
    else:
        name = misfit.owner or "Promise"
        subject = f"`{name}` returns" if misfit.owner else "This gives"
        wanted = f"`{clip(written.lstrip(': '), 60)}`" if written else "its value"
        reason = f"{subject} a promise, but {wanted} is wanted here."
    return Fault("call", name, line_of(misfit.node or node), reason, misfit.is_certain)


def wrong_count(signature: Signature, given: int, name: str, line: int) -> Fault:
    if lacking := signature.lacking(given):
        reason = f"`{name}` requires `{lacking.name}`, which this call does not pass."
        return Fault("call", name, line, reason)
    most = f"at most {count(signature.most, 'argument')}" if signature.most else "no arguments"
    return Fault("call", name, line, f"`{name}` takes {most}, but is given {given}.")


def promise_as_value(type_: Type, node: Node) -> Fault | None:
    if not isinstance(type_, Object) or not is_promise(type_):
        return None
    subject = f"`{type_.source}` returns" if type_.source else "This is"
    reason = f"{subject} a promise, which is used here as its value. It needs `await`."
    return Fault("call", type_.source or "Promise", line_of(node), reason)


def last_name(expression: str) -> str:
    """The last name in an expression such as `shop.useAuth()`."""
    match = re.search(r"([\w$]+)!?(?:\(\))?$", expression[-200:])
    return match[1] if match else ""

"""Kotlin: whether a call's arguments fit a function's parameters."""

from freshgraph.outline import Parameter
from freshgraph.outline.calls import SPREAD, Call
from freshgraph.text import count


def misfit(name: str, parameters: list[Parameter], call: Call) -> str:
    """Why a call does not fit, as a sentence; "" if it may."""
    arguments, unfilled = list(call.arguments), list(parameters)
    if call.has("trailing"):
        arguments.pop()
        if not unfilled:
            return f"`{name}` takes no lambda."
        unfilled.pop()
    open_places = list(unfilled)
    position = 0
    for argument in arguments:
        if argument.keyword not in ("", SPREAD):
            named = [each for each in open_places if each.name == argument.keyword]
            if not named:
                return f"`{name}` has no parameter `{argument.keyword}`."
            filled = named[0]
            position += position < len(open_places) and open_places[position] == filled
        elif position < len(open_places):
            filled = open_places[position]
            position += filled.kind != "rest"
        else:
            most, given = count(len(parameters), "argument"), len(call.arguments)
            return f"`{name}` takes at most {most}, but this call passes {given}."
        unfilled = [each for each in unfilled if each != filled]
    lacking = [each.name for each in unfilled if each.required]
    return f"`{name}` needs `{lacking[0]}`, which this call does not pass." if lacking else ""

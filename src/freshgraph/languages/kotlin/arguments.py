"""Kotlin: whether a call's arguments fit a function's parameters."""

from collections.abc import Callable

from freshgraph.outline import Parameter
from freshgraph.outline.calls import SPREAD, Argument, Call
from freshgraph.text import count


def misfit(
    name: str,
    parameters: list[Parameter],
    call: Call,
    refuses: Callable[[Parameter, Argument], bool],
) -> str:
    """Why a call does not fit, as a sentence; "" if it may."""
    arguments, unfilled = list(call.arguments), list(parameters)
    if call.has("trailing"):
        arguments.pop()
        if not unfilled:
            return f"`{name}` takes no lambda."
        unfilled.pop()
    open_places = list(unfilled)
    position = 0
    given = []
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
            most, passed = count(len(parameters), "argument"), len(call.arguments)
            return f"`{name}` takes at most {most}, but this call passes {passed}."
        unfilled = [each for each in unfilled if each != filled]
        given.append((filled, argument))
    if lacking := [each.name for each in unfilled if each.required]:
        return f"`{name}` needs `{lacking[0]}`, which this call does not pass."
    for parameter, argument in given:
        if parameter.kind == "rest" and argument.keyword:  # it is given the whole array
            continue
        if argument.keyword == SPREAD or refuses(parameter, argument):
            wanted = f"`{parameter.type}` as `{parameter.name}`"
            return f"`{name}` takes {wanted}, which this call does not pass."
    return ""

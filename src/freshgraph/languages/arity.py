"""Calls whose arguments go by position alone, as in Go, Rust and Java."""

from collections.abc import Iterable
from typing import NamedTuple

from freshgraph.outline import Definition


class Arity(NamedTuple):
    least: int
    is_open: bool = False  # it takes any number more

    def takes(self, count: int) -> bool:
        return count == self.least or (self.is_open and count > self.least)


def arity_of(definition: Definition) -> Arity:
    parameters = definition.parameters
    required = sum(parameter.required for parameter in parameters)
    return Arity(required, required < len(parameters))


def wrong_count(name: str, arities: Iterable[Arity], given: int) -> str:
    """The sentence that says that a call has too few or too many arguments."""
    options = sorted(set(arities))
    *first, last = (
        f"at least {each.least}" if each.is_open else str(each.least) for each in options
    )
    counts = f"{', '.join(first)} or {last}" if first else last
    noun = "argument" if options[-1].least == 1 else "arguments"
    return f"`{name}` takes {counts} {noun}, but this call passes {given}."

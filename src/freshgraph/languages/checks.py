"""Whether the code of one tree fits together, by the rules of one language.

The check for breaks asks about the head, and drops the faults that the base has too.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Import, Use
from freshgraph.outline.calls import Call

FaultKind = Literal["missing", "call", "unimplemented", "string"]


class Fault(NamedTuple):
    kind: FaultKind
    name: str  # of what is missing, called or left unimplemented
    line: int
    reason: str  # a sentence with no path or line, so that it is the same when code moves
    certain: bool = True  # False makes it a suspect


class Checks:
    def __init__(self, program: Program) -> None:
        self.program = program

    def imported(self, path: str, imported: Import, target: Target) -> Fault | None:
        """Whether an import names a module of ours that is not there, or something hidden."""
        return None

    def use(self, user: Symbol, use: Use, target: Target) -> Fault | None:
        """Whether a name that is there may not be used here, as for its visibility."""
        return None

    def call(self, caller: Symbol, call: Call, target: Target) -> Fault | None:
        """Whether a call fits none of `target.symbols`, or its result is used the wrong way."""
        return None

    def definition(self, symbol: Symbol) -> Iterable[Fault]:
        """The faults of a definition as a whole, such as a required member that a type lacks."""
        return ()

    def inside(self, symbol: Symbol, touched: set[str]) -> Iterable[Fault]:
        """The faults in a definition's code that its uses and calls do not show.

        One that is not certain must be about a name that the change has `touched`.
        """
        return ()

    def is_required_field(self, field: Symbol) -> bool:
        """Whether whoever makes a value of its class has to give this attribute."""
        return False

    def is_conclusive(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        """Whether a failed look-up proves a fault though the name never existed.

        `use` is None for an import.
        """
        return False

    def is_probable(self, user: Symbol, use: Use | None, missing: Target) -> bool:
        """Whether a look-up that `is_conclusive` does not vouch for is worth a warning."""
        return False

    def may_be_narrowed(self, user: Symbol, use: Use) -> bool:
        """Whether the receiver may be of a narrower type than we found, as after a type guard."""
        return False

    def is_expected(self, path: str, line: int) -> bool:
        """Whether the code says that this line has a fault, as with `@ts-expect-error`."""
        return False

"""The calls that a definition makes, with their arguments."""

from collections.abc import Iterable
from typing import NamedTuple

LONGEST_TEXT = 200  # characters of a string argument that are kept

SPREAD, SPREAD_KEYWORDS = "*", "**"


class Argument(NamedTuple):
    keyword: str  # "" if it is passed by position; SPREAD or SPREAD_KEYWORDS for unpacking
    chain: str  # its value as a receiver chain (see `Use`); "?" if that is not known
    text: str | None = None  # the value of a plain string


class Call(NamedTuple):
    """`name`, `receiver` and `line` are those of the `Use` that names what is called."""

    name: str
    receiver: str
    line: int
    arguments: list[Argument]
    # Words on how it is written and what becomes of its result: "awaited", "dropped", "operand"
    # (of an operator, a subscript, a loop or a test), "guarded", and ".name" for a member taken.
    flags: str

    @property
    def chain(self) -> str:
        return f"{self.receiver}.{self.name}".lstrip(".")

    @property
    def positional(self) -> list[Argument]:
        return [argument for argument in self.arguments if not argument.keyword]

    @property
    def keywords(self) -> list[str]:
        names = (argument.keyword for argument in self.arguments)
        return [name for name in names if name not in ("", SPREAD, SPREAD_KEYWORDS)]

    @property
    def shape(self) -> tuple[str, ...]:
        """All that decides whether the call fits, wherever it stands."""
        return self.chain, self.flags, *(argument.keyword for argument in self.arguments)

    def has(self, flag: str) -> bool:
        return flag in self.flags.split()

    def spreads(self, kind: str = SPREAD) -> bool:
        return any(argument.keyword == kind for argument in self.arguments)

    def argument(self, position: int | None, keyword: str = "") -> Argument | None:
        """The argument that is passed under a keyword, or else at a position."""
        for argument in self.arguments:
            if keyword and argument.keyword == keyword:
                return argument
        positional = self.positional
        if position is not None and position < len(positional):
            return positional[position]
        return None


def pack(calls: Iterable[Call], first_line: int) -> str:
    rows = []
    for name, receiver, line, arguments, flags in calls:
        fields = [name, receiver, str(line - first_line), flags, *map(_pack_argument, arguments)]
        rows.append("\t".join(fields))
    return "\n".join(rows)


def unpack(packed: str, first_line: int) -> list[Call]:
    calls = []
    for row in filter(None, packed.split("\n")):
        name, receiver, offset, flags, *arguments = row.split("\t")
        line = first_line + int(offset)
        calls.append(Call(name, receiver, line, list(map(_unpack_argument, arguments)), flags))
    return calls


def _pack_argument(argument: Argument) -> str:
    keyword, chain, text = argument
    packed = f"{''.join(keyword.split())} {''.join(chain.split())}"
    if text is None or len(text) > LONGEST_TEXT or "\n" in text or "\t" in text:
        return packed
    return f"{packed} {text}"


def _unpack_argument(packed: str) -> Argument:
    return Argument(*packed.split(" ", 2))

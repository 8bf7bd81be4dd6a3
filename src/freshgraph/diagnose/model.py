"""What a check finds."""

from enum import Enum, auto
from typing import Literal, NamedTuple

State = Literal["ok", "note", "fault"]


class Fix(Enum):
    """The mends that lose nothing and touch no tracked file, in the order they are applied."""

    RESET_STORE = auto()
    REBUILD = auto()
    HOOKS = auto()
    PUBLISH = auto()
    HINTS = auto()


class Finding(NamedTuple):
    state: State
    detail: str
    mend: str = ""  # a command in backticks, or a sentence
    fix: Fix | None = None
    items: tuple[str, ...] = ()  # the files, ids or differences behind the detail


def ok(detail: str) -> Finding:
    return Finding("ok", detail)


def run(command: str) -> str:
    return f"Run `{command}`."


class Unchecked(Exception):
    """The check rests on something that an earlier one has found at fault."""

"""The report's rows that the commit check needs too. The whole model is slow to load."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Broken:
    """A line that no longer fits the code."""

    name: str  # of what is missing, called or left unimplemented
    path: str  # with `line`, where the fault is
    line: int
    reason: str
    kind: Literal["missing", "call", "unimplemented", "string"] = "missing"


@dataclass(frozen=True)
class Unknown:
    """A changed file that was not analysed."""

    path: str
    reason: str

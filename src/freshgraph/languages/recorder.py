"""The interface of a recorder: what a runner's tests ran and read, test by test."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

# A file, and a function's qualified name. Other names stand for what else a test can do with it.
Key = tuple[str, str]
OPENED = "<opened>"  # it opened the file, or tried to
WATCHED = "<watched>"  # see `TestRun.watched`
LISTED = "<listed>"  # it listed the folder

# "unknown": it was skipped, or was not watched from start to end, so it may run anything.
Outcome = Literal["passed", "failed", "unknown"]


def worst(outcomes: Collection[str]) -> Outcome:
    return "failed" if "failed" in outcomes else "unknown" if "unknown" in outcomes else "passed"


@dataclass
class TestRun:
    outcome: Outcome = "passed"
    seconds: float = 0.0
    met: set[Key] = field(default_factory=set)
    watched: frozenset[str] = frozenset()  # the files whose functions could not run unseen
    shared: frozenset[Key] = frozenset()  # what its command met outside any test, as on import
    is_traced: bool = False  # `met` also has what caches, fixtures and child processes ran for it
    sees_files: bool = False  # `met` has every file that it opened
    is_partial: bool = False  # only some of its cases ran


@dataclass
class Recording:
    """A test is a file and an id inside it. The id "" stands for all the tests of a file."""

    tests: dict[tuple[str, str], TestRun] = field(default_factory=dict)
    found: dict[str, set[str]] = field(default_factory=dict)  # the ids that the runner collected
    has_every_file: bool = False  # a file that is not here was dropped by the runner, unasked


class Recorder(ABC):
    def arguments(self) -> list[str]:
        """What to add to the command."""
        return []

    def environment(self, inherited: dict[str, str]) -> dict[str, str]:
        return {}

    @abstractmethod
    def read(self) -> Recording:
        """After the run. It is empty if the recorder was never loaded."""

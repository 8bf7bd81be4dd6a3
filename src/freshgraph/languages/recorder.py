"""The interface of a recorder: what a runner's tests ran and read, test by test."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

# A file, and a function's qualified name. Other names stand for what else a test can do with it.
Key = tuple[str, str]
OPENED = "<opened>"  # it opened the file, or tried to
LISTED = "<listed>"  # it listed the folder

# "unknown": it was skipped, or was not watched from start to end, so it may run anything.
Outcome = Literal["passed", "failed", "unknown"]


@dataclass
class TestRun:
    outcome: Outcome = "passed"
    seconds: float = 0.0
    met: set[Key] = field(default_factory=set)
    sees_files: bool = False  # `met` has every file that it opened
    sees_children: bool = False  # `met` has the functions that its child processes ran


@dataclass
class Recording:
    """A test is a file and an id inside it. The id "" stands for all the tests of a file."""

    tests: dict[tuple[str, str], TestRun] = field(default_factory=dict)
    found: dict[str, set[str]] = field(default_factory=dict)  # the ids that the runner collected
    loaded: set[str] = field(default_factory=set)  # the files whose functions were watched
    # What ran once on behalf of many tests, under the module that was loading, the function that
    # keeps its result, or the file that a library keeps. The key ("", "") is for anything else.
    shared: dict[Key, set[Key]] = field(default_factory=dict)


class Recorder(ABC):
    def arguments(self, given: Sequence[str]) -> list[str]:
        """What to add to the command, beside the user's own arguments."""
        return []

    def environment(self, inherited: dict[str, str]) -> dict[str, str]:
        return {}

    @abstractmethod
    def read(self) -> Recording:
        """After the run. It is empty if the recorder was never loaded."""

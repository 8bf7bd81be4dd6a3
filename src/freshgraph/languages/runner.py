"""The interface of a test runner: which files are its own, and the command that runs them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from freshgraph.languages.program import Program
from freshgraph.paths import base_name

if TYPE_CHECKING:
    from freshgraph.languages.recorder import Recorder

Command = list[str]
# Test files from the repository's root, likeliest first. Each has the ids of its single tests,
# or none if the whole file is to run. Only a runner that has a recorder is ever given ids.
Tests = Mapping[str, Sequence[str]]


class Coverage(NamedTuple):
    tests: list[str]  # the test files that ran
    sources: list[str]  # every file whose code such a run could have shown
    # Path and function to a hexadecimal mask over `tests`. A function that ran outside any test
    # is left out, and one that ran in a fixture's set-up has "+" before its mask.
    ran: dict[str, dict[str, str]]


class Suite(NamedTuple):
    """Test files with the same runner and suite run in one command."""

    folder: str  # where the command starts
    variant: str = ""  # what else they must have in common, such as a module or build tags
    left_out: str = ""  # the setting by which the project keeps the file out of its runs


class PlannedRun(NamedTuple):
    suite: Suite
    argv: Command
    root: Path
    scratch: Path  # an empty folder for a recorder's own use


class Runner(ABC):
    """A command is `start`, then `arguments`, then what the user gave after `--`."""

    name: ClassVar[str]
    NO_TESTS_CODE: ClassVar[int | None] = None  # its exit code when options deselect every test
    READS_COVERAGE: ClassVar[bool] = False

    def __init__(self, program: Program) -> None:
        self.program = program

    @abstractmethod
    def suite(self, path: str) -> Suite:
        """Where a test file runs."""

    def takes(self, path: str) -> bool:
        """Whether a test file is its own. The first of a language's runners that says so has it."""
        return True

    @abstractmethod
    def start(self, suite: Suite) -> Command:
        """The program and its subcommand. `test_commands` in the settings replaces this part."""

    @abstractmethod
    def arguments(self, suite: Suite, tests: Tests) -> Command:
        """What chooses the tests."""

    def is_started_by(self, command: Sequence[str]) -> bool:
        """Whether a command from the settings is seen to start this runner."""
        return self.name in map(base_name, command)

    def start_here(self, suite: Suite, root: Path) -> Command:
        """Like `start`, for the environment that the project has in this checkout."""
        return self.start(suite)

    def environment(self, suite: Suite, root: Path) -> dict[str, str]:
        """The variables to set for a run."""
        return {}

    def recorder(self, run: PlannedRun) -> "Recorder | None":
        """None if it has none, or the run is one that cannot be recorded."""
        return None

    def read_coverage(self, file: Path, root: Path) -> tuple[Coverage, set[str]]:
        """What a run covered, and the files that were left out as they are newer than it."""
        raise NotImplementedError


class PlainRunner(Runner):
    """For a command from the settings that starts no runner we know. It is given paths."""

    name = "custom"

    def suite(self, path: str) -> Suite:
        return Suite("")

    def start(self, suite: Suite) -> Command:
        return []

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        return list(map(argument, tests))


def relative(path: str, folder: str) -> str:
    """A path as seen from a folder around it."""
    return path.removeprefix(f"{folder}/")


def argument(path: str, folder: str = "") -> str:
    """A relative path that no program takes for an option or a file of options."""
    path = relative(path, folder)
    return f"./{path}" if path.startswith(("-", "@")) else path

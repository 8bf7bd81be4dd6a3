"""How a language's tests are run, and how the coverage of a run is read."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, NamedTuple

from freshgraph.languages.program import Program

Command = list[str]


class Coverage(NamedTuple):
    tests: list[str]  # the test files that ran
    sources: list[str]  # every file whose code such a run could have shown
    ran: dict[str, dict[str, str]]  # see `selection.observed.Record`


class Runner(ABC):
    MANIFESTS: ClassVar[tuple[str, ...]]  # the files that mark the root of a project
    READS_COVERAGE: ClassVar[bool] = False

    def __init__(self, program: Program) -> None:
        self.program = program

    @abstractmethod
    def command(self, manifest: str, files: list[str]) -> Command:
        """The command that runs some test files of one project, from the repository's root."""

    def read_coverage(self, file: Path, root: Path) -> tuple[Coverage, set[str]]:
        """What a run covered, and the files that were left out as they are newer than it."""
        raise NotImplementedError


def argument(path: str) -> str:
    """A path that no program takes for an option or a file of options."""
    return f"./{path}" if path.startswith(("-", "@")) else path

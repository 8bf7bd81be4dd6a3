"""`tests --run`. It runs the repository's code, so it is no `@operation`: no tool offers it."""

from dataclasses import dataclass

from freshgraph.errors import FreshgraphError
from freshgraph.impact.model import SelectedTest
from freshgraph.index.code_index import CodeIndex
from freshgraph.operations.base import Result
from freshgraph.operations.impact import Selected
from freshgraph.selection.running import CommandRun, NotRun, Run, RunOptions
from freshgraph.selection.selector import Selector
from freshgraph.text import count, one_line
from freshgraph.workspace import Workspace

_MOST_LISTED = 10


@dataclass(frozen=True)
class Ran(Result):
    base: str
    head: str
    tests: list[SelectedTest]
    all_tests: str | None
    runs: list[CommandRun]
    not_run: list[NotRun]
    notes: list[str]

    @property
    def exit_code(self) -> int:
        if not all(run.passed for run in self.runs):
            return 1
        return FreshgraphError.exit_code if self.not_run else 0

    def text(self) -> str:
        lines = [_summary(run) for run in self.runs]
        lines += (
            f"Not run: {each.path}, as {each.reason}." for each in self.not_run[:_MOST_LISTED]
        )
        if len(self.not_run) > _MOST_LISTED:
            lines.append(f"Not run: {count(len(self.not_run) - _MOST_LISTED, 'more file')}.")
        if self.not_run:
            lines.append("`test_commands` in the settings can give a command, or leave files out.")
        return "\n".join(map(one_line, lines)) or "No test to run."


def run_tests(
    ws: Workspace, selected: Selected, selector: Selector | None, options: RunOptions
) -> Ran:
    """Run a selection on the working tree, and carry the record forward to it."""
    run = Run(CodeIndex(ws, ws.worktree()), options)
    run.run({test.path: test.ids for test in selected.tests}, selector)
    about = (selected.base, selected.head, selected.tests, selected.all_tests)
    return Ran(*about, run.commands, run.not_run, selected.notes)


def _summary(run: CommandRun) -> str:
    where = f" in {run.folder}" if run.folder else ""
    outcome = "passed" if run.passed else f"failed with exit code {run.code}"
    if run.passed and run.code:
        outcome = "found no test to run"
    return f"{run.runner}{where} {outcome} ({count(len(run.files), 'file')}, {run.seconds:.1f} s)."

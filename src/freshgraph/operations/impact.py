"""What a change touches: affected, tests and observe."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from freshgraph.errors import FreshgraphError
from freshgraph.impact import analysis, comparison
from freshgraph.impact.model import Report, SelectedTest
from freshgraph.index.code_index import CodeIndex
from freshgraph.json_form import document
from freshgraph.operations.base import Result, operation
from freshgraph.paths import join, within
from freshgraph.selection.runners import Runners
from freshgraph.selection.selector import Selector
from freshgraph.shell import shell_line
from freshgraph.text import count, one_line
from freshgraph.workspace import Workspace

Targets = Annotated[
    Sequence[str], "Ask what if these changed: path, path:LINE, path::Qualified.name or a name"
]
Base = Annotated[str | None, "Compare with the merge base of this; default: the default branch"]
Head = Annotated[str | None, "A revision; default: the working tree"]
Staged = Annotated[bool, "Compare HEAD with the index"]


@dataclass(frozen=True)
class Reported(Result):
    report: Report
    all_rows: bool = False
    json_type = Report

    def text(self) -> str:
        from freshgraph.report import render

        return render(self.report, "text", everything=self.all_rows, for_tool=True)

    def json(self) -> dict[str, Any]:
        return document(self.report)


@operation()
def affected(
    ws: Workspace,
    targets: Targets = (),
    base: Base = None,
    head: Head = None,
    staged: Staged = False,
    depth: Annotated[int, "How many steps of dependents to follow"] = analysis.DEPTH,
    all: Annotated[bool, "Show every row, and the safe set of tests"] = False,
) -> Reported:
    """Report what a change breaks and affects, and which tests to run."""
    if depth < 1:
        raise FreshgraphError(f"A depth of {depth} follows nothing.", "Give 1 or more.")
    return Reported(_ask(ws, targets, base, head, staged).report(depth), all)


@dataclass(frozen=True)
class Selected(Result):
    base: str
    head: str
    tests: list[SelectedTest]  # likeliest first
    all_tests: str | None  # why every test is selected, when it is
    test_commands: list[list[str]]
    notes: list[str]

    def text(self) -> str:
        return "\n".join(one_line(test.path) for test in self.tests) or "No path to a test found."

    def remarks(self) -> list[str]:
        if self.all_tests:
            return [f"Run all tests: {self.all_tests}", *self.notes]
        return self.notes

    def shell(self, extra: Sequence[str] = ()) -> str:
        return "\n".join(shell_line([*argv, *extra]) for argv in self.test_commands)


@operation()
def tests(
    ws: Workspace,
    targets: Targets = (),
    base: Base = None,
    head: Head = None,
    staged: Staged = False,
    likely: Annotated[bool, "Only the short list, which is not a safe set"] = False,
    all: Annotated[bool, "Every test, whatever has changed"] = False,
    runner: Annotated[str | None, "Only the files of this runner, such as pytest"] = None,
) -> Selected:
    """List the test files that a change can reach, likeliest first."""
    return select(ws, targets, base, head, staged, likely, all, runner)[0]


def select(
    ws: Workspace,
    targets: Sequence[str],
    base: str | None,
    head: str | None,
    staged: bool,
    likely: bool,
    all: bool,
    runner: str | None,
    only: Sequence[str] | None = None,
) -> tuple[Selected, Selector | None]:
    """The answer of `tests`, and the selector if it is about a change."""
    selector = None
    if all or only is not None:
        if targets or base or likely:
            cause = "--all and --only do not look at a change."
            raise FreshgraphError(cause, "Leave out targets, --base and --likely.")
        tree = comparison.head_of(ws, head, staged)
        found = analysis.everything(ws, tree, "`--all` was given.")
        runners = Runners(CodeIndex(ws, tree))
        if only is not None:
            found = replace(found, tests=_named(found.tests, only), all_tests=None)
    else:
        asked = _ask(ws, targets, base, head, staged)
        found, runners = asked.tests(likely), asked.runners
        selector = None if targets else asked.selector
    if runner is not None:
        runners.check_name(runner)
    rows = [test for test in found.tests if runner in (None, test.runner)]
    chosen = {test.path: test.ids for test in rows}
    commands = [batch.from_root() for batch in runners.batches(chosen, ws.root)]
    notes = [*found.notes, *_without_command(runners, list(chosen))]
    return Selected(found.base, found.head, rows, found.all_tests, commands, notes), selector


def _named(every: list[SelectedTest], names: Sequence[str]) -> list[SelectedTest]:
    """The tests that a list of files, folders and ids stands for, in its order."""
    by_path, chosen = {test.path: test for test in every}, dict[str, list[str]]()
    for name in names:
        path, is_id, _ = name.partition("::")
        paths = [path] if path in by_path else [p for p in by_path if within(p, join(name))]
        if not paths:
            raise FreshgraphError(f"`{one_line(name)}` is no test here.", "Check the list.")
        for path in paths:
            is_whole = not is_id or chosen.get(path) == []
            chosen[path] = [] if is_whole else [*chosen.get(path, ()), name]
    return [replace(by_path[path], why="is named", ids=ids) for path, ids in chosen.items()]


def _without_command(runners: Runners, paths: list[str]) -> Iterator[str]:
    for setting, files in runners.left_out(paths).items():
        yield f"No command runs {_some(files)}, which {setting} leaves out."
    if files := runners.unknown(paths):
        yield f"No runner is known for {_some(files)}. `test_commands` can name one."


def _some(paths: list[str]) -> str:
    return f"`{paths[0]}`" + (f" and {count(len(paths) - 1, 'more file')}" if paths[1:] else "")


@dataclass(frozen=True)
class Observed(Result):
    test_files: int
    source_files: int
    functions: int  # that some test ran
    skipped: list[str]  # files that changed after the run, so its line numbers do not fit them

    def text(self) -> str:
        ran = f"{count(self.functions, 'function')} in {count(self.source_files, 'file')}"
        text = f"Recorded which of {count(self.test_files, 'test file')} ran {ran}."
        late = count(len(self.skipped), "file")
        return f"{text} Left out {late} edited since the run." if self.skipped else text


@operation(writes=True, mcp=False)
def observe(
    ws: Workspace,
    file: Annotated[str, "A coverage.py data file with test contexts"],
) -> Observed:
    """Record which tests ran which functions, to narrow later selections."""
    from freshgraph.selection.recording import record

    return Observed(*record(ws, ws.cwd / file))


def _ask(
    ws: Workspace, targets: Sequence[str], base: str | None, head: str | None, staged: bool
) -> analysis.Analysis:
    if not targets:
        return analysis.of_change(ws, *comparison.choose(ws, base, head, staged))
    if base:
        raise FreshgraphError("Targets are not compared with a base.", "Leave out --base.")
    return analysis.of_targets(CodeIndex(ws, comparison.head_of(ws, head, staged)), targets)

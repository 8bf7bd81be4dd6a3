"""What the agent's last edit broke, and which tests to run for it.

The agent waits for this after every edit, so it leaves out the safe set of tests, whose cost
grows with the repository.
"""

from collections.abc import Iterator
from typing import NamedTuple

from freshgraph.git.tree import Tree, differences
from freshgraph.impact.broken.check import find_breaks
from freshgraph.impact.changes.rows import changes
from freshgraph.impact.model import Broken
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import is_code
from freshgraph.selection.ranking import Ranking
from freshgraph.text import count, one_line, some
from freshgraph.workspace import Workspace

_MOST_BROKEN = 10
_MOST_SYMBOLS = 5
_TESTS_FOR_A_FILE = 3


class Note(NamedTuple):
    text: str  # empty if the change needs no care
    broken: list[Broken]
    suspect: list[Broken]


def note(ws: Workspace, before: Tree, after: Tree, report_tool: str) -> Note:
    """Return a few lines for the agent. `report_tool` is its name for `affected`."""
    changed = differences(before.files, after.files)
    paths = [path for path in changed if is_code(path) and ws.settings.in_scope(path)]
    head = CodeIndex(ws, after)
    base = CodeIndex(ws, before, head)
    broken, suspect = find_breaks(base, head, changed)
    lines = [
        *_break_lines("This change broke", broken, report_tool),
        *_break_lines("Warning: this change probably broke", suspect, report_tool),
    ]
    problems = {path: head.outline(path).problem for path in paths if path in after.files}
    if unread := [f"{path} ({problem})" for path, problem in problems.items() if problem]:
        lines.append(f"[freshgraph] Not checked: {some(unread)}.")
    candidates = [*(row.path for row in (*broken, *suspect)), *_leading_to(base, head, paths)]
    if tests := list(dict.fromkeys(filter(head.is_test, candidates))):
        lines.append(f"[freshgraph] Tests to run first: {some(tests)}.")
    return Note("\n".join(lines), broken, suspect)


def _break_lines(opening: str, rows: list[Broken], report_tool: str) -> Iterator[str]:
    if rows:
        yield f"[freshgraph] {opening} {count(len(rows), 'place')}:"
    for row in rows[:_MOST_BROKEN]:
        place = f"{row.path}:{row.line}"
        yield "  " + one_line(row.reason if place in row.reason else f"{place}: {row.reason}")
    if len(rows) > _MOST_BROKEN:
        yield f"  {report_tool} lists the rest."


def _leading_to(base: CodeIndex, head: CodeIndex, paths: list[str]) -> list[str]:
    """The files whose code changed, then the tests that most likely run that code."""
    edits = [e for e in changes(base, head, paths) if e.row.change != "docs"]
    files = list(dict.fromkeys(edit.row.path for edit in edits))
    tests: list[str] = []
    before, after = Ranking(base), Ranking(head)
    for edit in [edit for edit in edits if not head.is_test(edit.row.path)][:_MOST_SYMBOLS]:
        # Tests still know a removed or renamed symbol by its old name.
        if edit.before and (edit.after is None or edit.row.was):
            tests += (test.path for test in before.likeliest(edit.before))
        elif edit.after:
            tests += (test.path for test in after.likeliest(edit.after))
    if not tests and head.tests:
        for path in [path for path in files if path in head.files][:_MOST_SYMBOLS]:
            tests += after.of_file(path)[:_TESTS_FOR_A_FILE]
    return [*files, *tests]

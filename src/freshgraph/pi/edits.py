"""What the agent's last edit broke, and which tests to run for it.

The edit is the difference between two states of the working tree. What was broken before it is
not reported, and neither is anything twice.
"""

import json
from dataclasses import replace

from freshgraph.git.tree import Tree, differences
from freshgraph.impact.analysis import analyse
from freshgraph.impact.model import Report
from freshgraph.refresh.workspace import Workspace
from freshgraph.text import count, one_line, some

_MARK = "pi-mark-1"
_MOST_FILES = 200  # more than this is a generator or a checkout, not an edit
_MOST_BROKEN = 10


def mark(ws: Workspace, tree: Tree) -> str:
    """Remember a state of the working tree, and give a name for it."""
    name = f"{ws.repo.resolve('HEAD') or ''}:{tree.id}"
    if ws.store.cache.get(_MARK, name) is None:
        dirty = {path: tree.files.get(path) for path in differences(ws.head().files, tree.files)}
        ws.store.cache.put(_MARK, name, json.dumps(dirty).encode())
    return name


def same_files(first: str, second: str) -> bool:
    return first.partition(":")[2] == second.partition(":")[2]


def note(ws: Workspace, since: str, tree: Tree) -> str:
    """A few lines for the agent; none if the change needs no care."""
    before = _recall(ws, since)
    if before is None or len(differences(before.files, tree.files)) > _MOST_FILES:
        return ""
    return "\n".join(_lines(analyse(ws, before, tree, build=False, depth=1)))


def _recall(ws: Workspace, name: str) -> Tree | None:
    """Nothing once HEAD has moved: the change is then git's, not the agent's."""
    head, dirty = ws.head(), ws.store.cache.get(_MARK, name)
    if dirty is None or name.partition(":")[0] != (head.commit or ""):
        return None
    files = {path: blob for path, blob in {**head.files, **json.loads(dirty)}.items() if blob}
    objects = ws.store.objects if ws.store.objects.is_dir() else None
    return replace(head, label="worktree", files=files, objects=objects)


def _lines(report: Report) -> list[str]:
    lines = []
    if broken := report.broken:
        lines.append(f"[freshgraph] This change broke {count(len(broken), 'reference')}:")
        rows = (f"  {row.path}:{row.line}: {row.reason}" for row in broken[:_MOST_BROKEN])
        lines += map(one_line, rows)
        if len(broken) > _MOST_BROKEN:
            lines.append("  graphify_affected lists the rest.")
    unparsed = [f"{row.path} ({row.reason})" for row in report.unknown if "syntax" in row.reason]
    if unparsed:
        lines.append(f"[freshgraph] Not checked: {some(unparsed)}.")
    if likely := [test.path for test in report.tests if test.likely]:
        lines.append(f"[freshgraph] Tests to run first: {some(likely)}.")
    elif report.tests:
        lines.append(f"[freshgraph] Tests to run: {some([test.path for test in report.tests])}.")
    return lines

"""What the agent's last edit broke, and which tests to run for it.

The edit is the difference between two states of the working tree. What was broken before it is
not reported, and neither is anything twice.
"""

import json
from dataclasses import replace

from freshgraph import engine
from freshgraph.git.loose import write_private
from freshgraph.git.tree import Tree, differences
from freshgraph.impact.model import Broken, Report
from freshgraph.outline import language_of
from freshgraph.refresh.workspace import Workspace
from freshgraph.text import count, one_line, some

_MARK = "pi-mark-1"
_BLOB = "pi-blob-1"
_MOST_FILES = 200  # more than this is a generator or a checkout, not an edit
_MOST_BROKEN = 10


def mark(ws: Workspace, tree: Tree) -> str:
    """Remember a state of the working tree, and give a name for it."""
    name, cache = f"{ws.repo.resolve('HEAD') or ''}:{tree.id}", ws.store.cache
    if stored := cache.get(_MARK, name):
        dirty = json.loads(stored)
    else:
        dirty = {path: tree.files.get(path) for path in differences(ws.head().files, tree.files)}
        cache.put(_MARK, name, json.dumps(dirty).encode())
    # git has no copy of these, and the edit will overwrite them. Only code needs comparing.
    code = {blob: path for path, blob in dirty.items() if blob and _is_read(path)}
    if missing := cache.missing(_BLOB, code):
        new = tree.read(code[blob] for blob in missing)
        cache.put_many(_BLOB, {tree.files[path]: data for path, data in new if data is not None})
    return name


def same_files(first: str, second: str) -> bool:
    return first.partition(":")[2] == second.partition(":")[2]


def note(ws: Workspace, since: str, tree: Tree) -> str:
    """A few lines for the agent; none if the change needs no care."""
    from freshgraph.impact.analysis import analyse

    before = _recall(ws, since, tree)
    return "\n".join(_lines(analyse(ws, before, tree, build=False, depth=1))) if before else ""


def _is_read(path: str) -> bool:
    return language_of(path) is not None or engine.is_resolution_input(path)


def _recall(ws: Workspace, name: str, now: Tree) -> Tree | None:
    """Nothing once HEAD has moved: the change is then git's, not the agent's."""
    head, stored = ws.head(), ws.store.cache.get(_MARK, name)
    if stored is None or name.partition(":")[0] != (head.commit or ""):
        return None
    dirty = json.loads(stored)
    files = {path: blob for path, blob in {**head.files, **dirty}.items() if blob}
    changed = differences(files, now.files)
    if len(changed) > _MOST_FILES:
        return None
    overwritten = [path for path in changed if dirty.get(path)]
    kept = ws.store.cache.get_many(_BLOB, {files[path] for path in overwritten})
    for path in overwritten:
        if files[path] not in kept:
            del files[path]  # it counts as a new file
    return replace(now, files=files, objects=write_private(ws.repo, kept.values()))


def _placed(row: Broken) -> str:
    place = f"{row.path}:{row.line}"
    return row.reason if place in row.reason else f"{place}: {row.reason}"


def _lines(report: Report) -> list[str]:
    lines = []
    if broken := report.broken:
        lines.append(f"[freshgraph] This change broke {count(len(broken), 'reference')}:")
        lines += [f"  {one_line(_placed(row))}" for row in broken[:_MOST_BROKEN]]
        if len(broken) > _MOST_BROKEN:
            lines.append("  graphify_affected lists the rest.")
    if unparsed := [row for row in report.unknown if row.reason.startswith("syntax error")]:
        lines.append(
            f"[freshgraph] Not checked: {some([f'{r.path} ({r.reason})' for r in unparsed])}."
        )
    if likely := [test.path for test in report.tests if test.likely]:
        lines.append(f"[freshgraph] Tests to run first: {some(likely)}.")
    elif report.tests and report.changed:  # a stray log file selects every test too
        lines.append(f"[freshgraph] Tests to run: {some([test.path for test in report.tests])}.")
    return lines

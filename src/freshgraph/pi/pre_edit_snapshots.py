"""Remembering the working tree as it was before an edit, which git cannot tell afterwards."""

import json
from dataclasses import replace

from freshgraph import engine
from freshgraph.files import lock
from freshgraph.git.loose import write_private
from freshgraph.git.tree import Tree, differences
from freshgraph.languages.registry import dialect_of
from freshgraph.workspace import Workspace

_MARK = "pi-mark-1"
_BLOB = "pi-blob-1"
_SESSION = "edit-session-1"
MOST_FILES = 200  # more than this is a generator or a checkout, not an edit


def mark(ws: Workspace, tree: Tree) -> str:
    """Store a state of the working tree, and return a name for `recall`."""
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


def advance(ws: Workspace, session: str, name: str) -> str:
    """Make `name` the session's mark in this worktree, and return the one before it, or ""."""
    key = ascii([str(ws.root), session])
    # The hooks of tool calls run side by side, and only one of them should report a change.
    with lock(ws.state.folder / "edit-session.lock"):
        earlier = ws.store.cache.get(_SESSION, key) or b""
        ws.store.cache.put(_SESSION, key, name.encode())
    return earlier.decode()


def same_files(first: str, second: str) -> bool:
    return first.partition(":")[2] == second.partition(":")[2]


def _is_read(path: str) -> bool:
    return dialect_of(path) is not None or engine.is_resolution_input(path)


def recall(ws: Workspace, name: str, now: Tree) -> Tree | None:
    """Return the marked tree, or None if a commit, checkout or generator made the change."""
    head, stored = ws.head(), ws.store.cache.get(_MARK, name)
    if stored is None or name.partition(":")[0] != (head.commit or ""):
        return None
    dirty = json.loads(stored)
    files = {path: blob for path, blob in {**head.files, **dirty}.items() if blob}
    changed = differences(files, now.files)
    if len(changed) > MOST_FILES:
        return None
    overwritten = [path for path in changed if dirty.get(path)]
    kept = ws.store.cache.get_many(_BLOB, {files[path] for path in overwritten})
    for path in overwritten:
        if files[path] not in kept:
            del files[path]  # it counts as a new file
    return replace(
        now, files=dict(sorted(files.items())), objects=write_private(ws.repo, kept.values())
    )

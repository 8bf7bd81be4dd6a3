"""Passing the record of test runs on: through a git remote, and through the Action's cache."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from freshgraph import limits
from freshgraph.files import write_atomic
from freshgraph.git import orphan_commit
from freshgraph.git.remote import Remote
from freshgraph.git.tree import Tree, differences
from freshgraph.index import file_kinds
from freshgraph.selection import observed
from freshgraph.selection.observed import Damaged, Record
from freshgraph.workspace import Workspace

REF = "refs/freshgraph/tests"  # one commit with no history, which each push replaces
_FILE = "record.json"


def send(ws: Workspace, remote: Remote, tree: Tree) -> bool:
    """Push the record, if it is that of a commit which the remote is known to have."""
    if (record := _record_of(ws, tree)) is None:
        return False
    remote = remote.for_pushing()
    blob = orphan_commit.write_blob(ws.repo, observed.encode(record))
    commit = orphan_commit.create(ws.repo, {_FILE: blob}, "freshgraph record of test runs")
    remote.push(commit, REF, remote.refs(REF).get(REF))
    return True


def receive(ws: Workspace, remote: Remote) -> bool:
    """Take the remote's record, unless ours is as good."""
    if (commit := remote.refs(REF).get(REF)) is None:
        return False
    remote.fetch_root(commit)
    blob = orphan_commit.list_files(ws.repo, commit).get(_FILE) if ws.repo.resolve(commit) else None
    is_readable = blob and blob.size <= limits.GRAPH_BYTES
    data = orphan_commit.read_blob(ws.repo, blob) if blob and is_readable else b""
    return _adopt(ws, data, remote.name)


def to_cache(ws: Workspace, tree: Tree) -> None:
    """Put the record of a commit into the store, which the Action saves."""
    if record := _record_of(ws, tree):
        write_atomic(_cached(ws), observed.encode(record))


def from_cache(ws: Workspace) -> None:
    with suppress(FileNotFoundError):
        _adopt(ws, _cached(ws).read_bytes(), "the cache")


def _cached(ws: Workspace) -> Path:
    return ws.store.derived / _FILE


def _record_of(ws: Workspace, tree: Tree) -> Record | None:
    """Our record without what tests left lying about; None if it is of other code."""
    record = observed.load(ws, [])
    if record is None:
        return None
    extra = set(differences(record.files, tree.files))
    if any(path in tree.files or file_kinds.is_code(path) for path in extra):
        return None
    met = {key: mask for key, mask in record.met.items() if key[0] not in extra}
    return replace(record, files=dict(tree.files), met=met)


def _adopt(ws: Workspace, data: bytes, source: str) -> bool:
    try:
        theirs = observed.decode(data)
    except Damaged:
        ws.progress(f"warning: The record of test runs from {source} is damaged or too new.")
        return False
    if ours := observed.load(ws, []):
        head = ws.head()
        is_as_near = len(differences(ours.files, head.files)) <= len(
            differences(theirs.files, head.files)
        )
        if is_as_near and _known(ours) >= _known(theirs):
            return False
        _keep_failures(ours, theirs)
    observed.save(ws, theirs)
    return True


def _known(record: Record) -> int:
    return sum(test.outcome != "unknown" for test in record.tests)


def _keep_failures(ours: Record, theirs: Record) -> None:
    failed = {(test.path, test.id): test for test in ours.tests if test.outcome == "failed"}
    for number, test in enumerate(theirs.tests):
        if failed.pop((test.path, test.id), None):
            theirs.tests[number] = test._replace(outcome="failed")
    theirs.tests += failed.values()
    theirs.complete -= {path for path, _ in failed}

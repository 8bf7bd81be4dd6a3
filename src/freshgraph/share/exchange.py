"""Sending a snapshot to the remote, and taking snapshots from it."""

from typing import Literal

from freshgraph.errors import FreshgraphError
from freshgraph.git import orphan_commit
from freshgraph.git.remote import Remote
from freshgraph.git.tree import Tree
from freshgraph.limits import MIB
from freshgraph.share import rows
from freshgraph.share.snapshot_ref import REF, Entry, SnapshotRef
from freshgraph.store.outlines import warm
from freshgraph.workspace import Workspace

Outcome = Literal["imported", "known", "absent", "incompatible", "damaged"]

_PUSH_ATTEMPTS = 4


def send(ws: Workspace, remote: Remote, tree: Tree) -> bool:
    """Push the snapshot of a commit. Returns False when the remote has it already."""
    remote = remote.for_pushing()
    if not remote.has(tree.label):
        raise FreshgraphError(
            f"{remote.name} does not have {tree.label[:8]}, and a snapshot would give away "
            "its names and paths.",
            "Push the commit first, or name a pushed one with --rev.",
        )
    shared = SnapshotRef.fetch(remote)
    snapshot = ws.snapshot(tree)
    if snapshot.imported:
        if shared.find(snapshot.key):
            return False
        ws.store.drop([snapshot.key])  # we vouch only for what we built
        snapshot = ws.snapshot(tree)
    blob = orphan_commit.write_blob(ws.repo, rows.dumps(snapshot.key, snapshot.whole()))
    attempts = 0
    while shared.find(snapshot.key) != blob:
        attempts += 1
        try:
            shared.push(Entry(key=snapshot.key, commit=tree.label), blob)
            return True
        except FreshgraphError:
            lost_a_race = remote.refs(REF).get(REF) != shared.commit
            if not lost_a_race or attempts == _PUSH_ATTEMPTS:
                raise
        shared = SnapshotRef.fetch(remote)
    return False


def receive(ws: Workspace, shared: SnapshotRef, tree: Tree) -> Outcome:
    """Import the snapshot of a commit, unless the store has one."""
    if ws.known(tree):
        return "known"
    key, where = ws.key(tree), shared.remote.name
    blob = shared.find(key)
    if blob is None:
        listed = any(entry.commit == tree.label for entry in shared.entries)
        return "incompatible" if listed else "absent"
    try:
        build = rows.loads(key, shared.read(blob))
    except rows.Damaged as damage:
        ws.progress(f"warning: The snapshot of {tree.label[:8]} on {where} is damaged: {damage}.")
        ws.snapshot(tree)
        return "damaged"
    # The list of files comes from our own clone, never from the remote.
    ws.store.save(key, ws.engine_input(tree)[0].files, build, imported=True)
    warm(ws.store.cache, ws.scoped(tree))  # outlines never travel: gates rest on them
    ws.store.trim(ws.settings.store_max_mb * MIB, {ws.state.published().key})
    return "imported"

"""Makes a tree's snapshot, by revising a recent one where the engine can stop early."""

from collections.abc import Callable, Collection

from freshgraph.engine import builder
from freshgraph.git.tree import Tree, differences
from freshgraph.graph import Base, Build
from freshgraph.store.snapshot import Snapshot
from freshgraph.store.store import Store

# With more changed files, an early stop is too unlikely to be worth trying.
_MOST_CHANGED_FILES = 200


def build_snapshot(
    store: Store, key: str, tree: Tree, support: Collection[str], progress: Callable[[str], None]
) -> Snapshot:
    """Build the graph of a tree as the engine is to see it, and save it under `key`."""
    earlier = _nearest(store, tree)
    base = _as_base(store, earlier, tree) if earlier else None
    result = builder.build(tree, support=support, memo=store.memo, progress=progress, base=base)
    if isinstance(result, Build):
        return store.save(key, tree.files, result)
    assert earlier
    if snapshot := store.save_revision(key, tree.files, earlier, result):
        progress("No link changed: revised the previous graph")
        return snapshot
    whole = builder.build(tree, support=support, memo=store.memo, progress=progress)
    return store.save(key, tree.files, whole)


def _nearest(store: Store, tree: Tree) -> Snapshot | None:
    """Of the snapshots with a trace and the tree's paths, the one with the fewest changes."""
    same_paths = [each for each in store.traced() if each.files.keys() == tree.files.keys()]
    return min(same_paths, key=lambda each: len(differences(each.files, tree.files)), default=None)


def _as_base(store: Store, snapshot: Snapshot, tree: Tree) -> Base | None:
    changed = differences(snapshot.files, tree.files)
    trace = store.trace_of(snapshot)
    if not trace or len(changed) > _MOST_CHANGED_FILES:
        return None
    blobs = {path: snapshot.files[path] for path in changed}
    return Base(trace, blobs, snapshot.read_shards)

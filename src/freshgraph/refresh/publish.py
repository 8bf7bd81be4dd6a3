"""Replacing `graphify-out/graph.json`."""

from enum import StrEnum

from freshgraph import engine
from freshgraph.errors import FreshgraphError
from freshgraph.files import (
    remove_leftovers,
    removed_unless_failed,
    signature,
    write_atomic,
    write_json,
)
from freshgraph.git.tracked import staged_under
from freshgraph.git.tree import OUTPUT_FOLDER, Tree
from freshgraph.refresh.compose import compose
from freshgraph.refresh.output_folder import hide_from_git
from freshgraph.refresh.semantic_import import (
    GRAPH_PATH,
    LABELS_FILE,
    import_external_edits,
    layer_file,
    load_layer,
)
from freshgraph.store.snapshot import Snapshot
from freshgraph.store.state import Published
from freshgraph.workspace import Workspace

# These go by community number, which a new graph changes.
_SIGNATURES, _PENDING = f"{LABELS_FILE}.sig", ".graphify_labels.pending.json"


class Outcome(StrEnum):
    PUBLISHED = "published"
    UNCHANGED = "unchanged"
    TRACKED = "tracked"  # left alone, since the user did not ask
    SUPERSEDED = "superseded"  # a newer request got there first


def publish(ws: Workspace, tree: Tree, number: int, *, write_tracked: bool) -> Outcome:
    """Publish the graph of a tree as request `number`.

    Build it first: a build in here would hold the lock that Graphify's own commands wait for.
    """
    entries = staged_under(ws.repo, OUTPUT_FOLDER)
    if link := next((entry.path for entry in entries if entry.mode == "120000"), None):
        raise FreshgraphError(
            f"{link} is a tracked symbolic link, and freshgraph does not write through one.",
            f"Run `git rm {OUTPUT_FOLDER}` or remove that link.",
        )
    tracked = {entry.path for entry in entries}
    if GRAPH_PATH in tracked and not write_tracked:
        return Outcome.TRACKED
    hide_from_git(ws)
    with engine.rebuild_lock(ws.output):
        published = ws.state.published()
        if published.number > number:
            return Outcome.SUPERSEDED
        if is_current(ws, tree):
            ws.state.record_published(published._replace(label=tree.label, number=number))
            return Outcome.UNCHANGED
        ws.state.record_published(_write(ws, tree, number, set() if write_tracked else tracked))
    return Outcome.PUBLISHED


def is_ours(ws: Workspace) -> bool:
    """Whether `graph.json` is still the file that we last published."""
    ours = ws.state.published().graph
    return bool(ours) and ours == signature(ws.graph_file)


def published_snapshot(ws: Workspace) -> Snapshot | None:
    """The very snapshot that `graph.json` holds, if the store still has it."""
    published = ws.state.published()
    snapshot = ws.store.find(published.key) if is_ours(ws) else None
    return snapshot if snapshot and snapshot.imported == published.imported else None


def is_current(ws: Workspace, tree: Tree) -> bool:
    published = ws.state.published()
    beside = signature(ws.output / LABELS_FILE), signature(layer_file(ws))
    same = published.key == ws.key(tree) and beside == (published.labels, published.layer)
    return same and is_ours(ws) and (not published.imported or bool(published_snapshot(ws)))


def _write(ws: Workspace, tree: Tree, number: int, spared: set[str]) -> Published:
    snapshot = ws.snapshot(tree)
    ws.state.note_existing_graph(ws.graph_file)
    import_external_edits(ws)
    layer_signature = signature(layer_file(ws))
    document = compose(snapshot, load_layer(ws))
    beside = {
        LABELS_FILE: document.labels(),
        _SIGNATURES: document.label_signatures(),
        _PENDING: {},
    }
    beside = {name: v for name, v in beside.items() if f"{OUTPUT_FOLDER}/{name}" not in spared}
    remove_leftovers(ws.graph_file)
    # Removed first: after a kill, old numbers must not label the new graph.
    with removed_unless_failed(ws.output / name for name in beside):
        write_atomic(ws.graph_file, document.graph_json())
    for name, value in beside.items():
        if value:
            write_json(ws.output / name, value)
    return Published(
        key=snapshot.key,
        label=tree.label,
        number=number,
        nodes=len(document.communities),
        edges=document.edge_count,
        graph=signature(ws.graph_file),
        labels=signature(ws.output / LABELS_FILE),
        layer=layer_signature,
        imported=snapshot.imported,
    )

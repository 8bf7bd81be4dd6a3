"""Keeping the graph: sync, wait, check and gc."""

import time
from dataclasses import dataclass
from typing import Annotated

from freshgraph.errors import FreshgraphError
from freshgraph.limits import MIB
from freshgraph.operations.base import Result, operation
from freshgraph.operations.refresh import refresh, serve
from freshgraph.refresh import worker
from freshgraph.refresh.compare import differing_files
from freshgraph.refresh.publish import Outcome
from freshgraph.refresh.semantic_import import GRAPH_PATH
from freshgraph.text import count, one_line, some, tree_name
from freshgraph.workspace import Workspace

_RESTARTS = 3


@dataclass(frozen=True)
class Synced(Result):
    outcome: str  # published, unchanged, tracked, superseded or requested
    tree: str  # a commit id, "staged" or "worktree"
    revision: str = ""  # the key of the graph, which changes whenever the code does
    nodes: int = 0
    edges: int = 0

    def text(self) -> str:
        size = f"{count(self.nodes, 'node')}, {count(self.edges, 'edge')}"
        what = tree_name(self.tree)
        return {
            "published": f"Published the graph of {what}: {size}.",
            "unchanged": f"The graph of {what} is already published: {size}.",
            "tracked": f"Built the graph of {what}. {GRAPH_PATH} is tracked; `sync` writes it.",
            "superseded": f"Built the graph of {what}; a newer request was published first.",
            "requested": f"Refreshing the graph of {what} in the background.",
        }[self.outcome]


@operation(writes=True)
def sync(
    ws: Workspace,
    rev: Annotated[str | None, "A revision; default: the working tree"] = None,
    staged: Annotated[bool, "Publish the graph of the index"] = False,
    background: Annotated[bool, "Return at once; `wait` tells when it is done"] = False,
) -> Synced:
    """Build the graph and publish it as graphify-out/graph.json."""
    if rev and staged:
        raise FreshgraphError("--rev and --staged name two trees.", "Give one of them.")
    wanted = "staged" if staged else "worktree"
    if rev:
        wanted = ws.repo.commit(rev)
    if background:
        worker.request(ws, wanted)
        return Synced("requested", wanted)
    return sync_now(ws, wanted, write_tracked=True)


def sync_now(ws: Workspace, wanted: str, *, write_tracked: bool) -> Synced:
    """Refresh to `HEAD`, `worktree`, `staged` or a commit."""
    started = time.time()
    number = ws.state.supersede()  # before the tree is read, so that later numbers see later code
    tree = worker.tree_of(ws, wanted)
    outcome = refresh(ws, tree, number, write_tracked=write_tracked)
    ws.state.record_refresh(started)
    if outcome in (Outcome.TRACKED, Outcome.SUPERSEDED):
        return Synced(outcome, tree.label, ws.key(tree))
    published = ws.state.published()
    return Synced(outcome, tree.label, published.key, published.nodes, published.edges)


@dataclass(frozen=True)
class Waited(Result):
    error: str | None

    @property
    def exit_code(self) -> int:
        return int(self.error is not None)

    def text(self) -> str:
        return f"The last refresh failed. {self.error}" if self.error else ""


@operation()
def wait(
    ws: Workspace, timeout: Annotated[float | None, "Give up after this many seconds"] = None
) -> Waited:
    """Return when no background refresh is pending."""
    begun, restarts, next_start = time.monotonic(), 0, 0.0
    while ws.state.pending():
        waited = time.monotonic() - begun
        if timeout is not None and waited >= timeout:
            raise FreshgraphError(
                f"A refresh is still pending after {timeout:g} s.", "Wait again, or for longer."
            )
        if worker.is_running(ws):
            next_start = waited + 0.2
        elif waited >= next_start and restarts < _RESTARTS:
            worker.start(ws)  # the last one was killed, or has not started yet
            restarts, next_start = restarts + 1, waited + 2
        elif waited >= next_start:
            for number, wanted in worker.claims(ws):
                serve(ws, number, wanted)  # workers keep dying; here the cause can be seen
        time.sleep(0.03)
    return Waited(ws.state.last().error or None)


@dataclass(frozen=True)
class Checked(Result):
    fresh: bool
    rev: str
    problem: str | None  # missing, unreadable or differs
    differs: list[str]  # files whose nodes or edges are not those of the revision

    @property
    def exit_code(self) -> int:
        return int(not self.fresh)

    def text(self) -> str:
        what = tree_name(self.rev)
        if self.fresh:
            return f"{GRAPH_PATH} is the graph of {what}."
        fault = f"is not the graph of {what}: it differs in {some(self.differs, 10)}"
        fault = fault if self.problem == "differs" else f"is {self.problem}"
        return f"{GRAPH_PATH} {fault}.\nRun `freshgraph sync --rev {what}`."


@operation()
def check(ws: Workspace, rev: Annotated[str, "A revision"] = "HEAD") -> Checked:
    """Tell whether graph.json is the graph of a revision."""
    tree = ws.tree(rev)
    if not ws.graph_file.exists():
        return Checked(False, tree.label, "missing", [])
    differs = differing_files(ws, ws.snapshot(tree))
    if differs is None:
        return Checked(False, tree.label, "unreadable", [])
    return Checked(not differs, tree.label, "differs" if differs else None, differs)


@dataclass(frozen=True)
class Collected(Result):
    store: str
    snapshots: int
    bytes: int
    freed: int

    def text(self) -> str:
        left = f"{count(self.snapshots, 'snapshot')} in {self.bytes / MIB:.1f} MiB"
        return f"Freed {self.freed / MIB:.1f} MiB. {one_line(self.store)} holds {left}."


@operation(writes=True, mcp=False)
def gc(
    ws: Workspace,
    keep: Annotated[int, "Recent snapshots that stay, besides HEAD's and the published one"] = 3,
    everything: Annotated[bool, "Remove all that can be rebuilt"] = False,
) -> Collected:
    """Remove old snapshots. The semantic layer is never touched."""
    before = ws.store.size()
    if everything:
        ws.store.clear()
    else:
        needed = {ws.state.published().key, ws.key(ws.head())}
        ws.store.drop(set(ws.store.keys()[keep:]) - needed)
        ws.store.trim(ws.settings.store_max_mb * MIB, needed)
    after = ws.store.size()
    return Collected(str(ws.store.folder), len(ws.store.keys()), after, max(0, before - after))

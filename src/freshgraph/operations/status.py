"""How the published graph stands. It never builds."""

import time
from dataclasses import dataclass

from freshgraph import engine, hooks
from freshgraph.companions import gitnexus_index
from freshgraph.diagnose.pending import is_interrupted
from freshgraph.git.tree import Tree, differences
from freshgraph.operations.base import Result, operation
from freshgraph.refresh import output_folder
from freshgraph.refresh.compare import differing_files
from freshgraph.refresh.publish import is_ours, published_snapshot
from freshgraph.store.snapshot import Snapshot
from freshgraph.text import count, one_line, some, tree_name
from freshgraph.workspace import Workspace


@dataclass(frozen=True)
class PublishedGraph:
    tree: str  # a commit id, "staged" or "worktree"
    revision: str
    nodes: int
    edges: int


@dataclass(frozen=True)
class Freshness:
    fresh: bool | None  # None when only a build could tell
    differs: list[str]

    def text(self) -> str:
        if self.fresh is None:
            return "not compared; `freshgraph check` builds and compares"
        if self.differs:
            return f"stale: differs in {some(self.differs)}"
        return "fresh" if self.fresh else "stale"


@dataclass(frozen=True)
class LastRefresh:
    finished: str
    seconds: float
    error: str | None


@dataclass(frozen=True)
class Status(Result):
    graph: str  # ours, foreign (written by another program or by git) or missing
    published: PublishedGraph | None
    head: Freshness
    worktree: Freshness
    left_out: dict[str, str]
    not_kept: list[str]  # graphs that Graphify wrote in subfolders
    engine: str
    hooks: str
    pending: str | None  # running or interrupted
    last_refresh: LastRefresh | None
    companions: dict[str, str]

    def text(self) -> str:
        rows = [("graph", self._graph())]
        if self.graph != "missing":
            rows += [("HEAD", self.head.text()), ("working tree", self.worktree.text())]
        reasons = [f"{path} ({reason})" for path, reason in self.left_out.items()]
        rows += [("left out", some(reasons))] if reasons else []
        if self.not_kept:
            rows.append(("not kept", output_folder.not_kept(self.not_kept)))
        rows += [("engine", self.engine), ("hooks", self.hooks), ("refresh", self._refresh())]
        rows += self.companions.items()
        return "\n".join(f"{name:<14}{one_line(value)}" for name, value in rows)

    def _graph(self) -> str:
        if graph := self.published:
            size = f"{count(graph.nodes, 'node')}, {count(graph.edges, 'edge')}"
            return f"of {tree_name(graph.tree)}: {size}"
        return "none; run `freshgraph sync`" if self.graph == "missing" else "written by others"

    def _refresh(self) -> str:
        if self.pending:
            return self.pending + ("" if self.pending == "running" else "; run `freshgraph wait`")
        if not (last := self.last_refresh):
            return "none yet"
        ending = f"failed: {last.error}" if last.error else f"took {last.seconds:.1f} s"
        return f"{last.finished}, {ending}"


@operation()
def status(ws: Workspace) -> Status:
    """Compare the published graph with HEAD and the working tree. Never builds."""
    record, last = ws.state.published(), ws.state.last()
    ours = is_ours(ws)
    snapshot = published_snapshot(ws)
    worktree = ws.worktree()
    left_out = {path: why for path, why in worktree.left_out.items() if ws.settings.in_scope(path)}
    finished = time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(last.finished))
    refresh = LastRefresh(finished, last.seconds, last.error or None)
    graph = PublishedGraph(record.label, record.key, record.nodes, record.edges)
    return Status(
        graph="ours" if ours else "foreign" if ws.graph_file.exists() else "missing",
        published=graph if ours else None,
        head=_freshness(ws, ws.head(), snapshot),
        worktree=_freshness(ws, worktree, snapshot),
        left_out=dict(sorted({**(snapshot.left_out if snapshot else {}), **left_out}.items())),
        not_kept=output_folder.other_graphs(ws, worktree),
        engine=f"Graphify {engine.VERSION}",
        hooks=hooks.describe(ws.repo),
        pending=_pending(ws),
        last_refresh=refresh if last.finished else None,
        companions={"gitnexus": line} if (line := gitnexus_index.summary(ws)) else {},
    )


def _freshness(ws: Workspace, tree: Tree, published: Snapshot | None) -> Freshness:
    if not ws.graph_file.exists():
        return Freshness(False, [])
    if is_ours(ws):
        if ws.state.published().key == ws.key(tree):
            return Freshness(True, [])
        given = ws.engine_input(tree)[0].files
        return Freshness(False, differences(published.files, given) if published else [])
    if not (snapshot := ws.known(tree)):
        return Freshness(None, [])
    differs = differing_files(ws, snapshot)
    return Freshness(differs == [], differs or [])


def _pending(ws: Workspace) -> str | None:
    if not ws.state.pending():
        return None
    return "interrupted" if is_interrupted(ws) else "running"

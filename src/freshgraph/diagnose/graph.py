"""Checks of the published graph, and of what it is made from."""

import re
import shlex
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from freshgraph import engine
from freshgraph.diagnose.model import Finding, Fix, Unchecked, ok, run
from freshgraph.diagnose.pending import is_interrupted
from freshgraph.diagnose.subject import Subject
from freshgraph.engine.versions import installed
from freshgraph.git.tree import Tree, differences
from freshgraph.limits import MIB
from freshgraph.refresh import semantic
from freshgraph.refresh.compare import differing_files
from freshgraph.refresh.publish import is_ours, published_snapshot
from freshgraph.refresh.semantic_import import GRAPH_PATH, layer_file, load_layer, read_graph
from freshgraph.settings import Settings
from freshgraph.store.database import StoreDamaged
from freshgraph.text import count, some

_CONFLICT = re.compile(rb"^(<{7}|>{7}) ", re.MULTILINE)
_EXTRA = re.compile(r"graphifyy\[(\w+)\]")


def settings(subject: Subject) -> Finding:
    ws = subject.ws
    files = subject.worktree.files
    absent = [name for name in ws.settings.scope if not _holds(subject.worktree, name)]
    if absent and files:
        detail = f"`scope` names {some(absent)}, where there is no file"
        return Finding("fault", detail, "Correct `scope` in the settings.", items=tuple(absent))
    inside = len(ws.scoped(subject.worktree).files)
    return ok(f"{inside:,} of {count(len(files), 'file')} in scope")


def _holds(tree: Tree, name: str) -> bool:
    return any(map(Settings(scope=(name,)).in_scope, tree.files))


def pinned_engine(subject: Subject) -> Finding:
    version = installed().get("graphifyy")
    if version == engine.VERSION:
        return ok(f"Graphify {version}")
    found = f"Graphify {version}" if version else "no Graphify"
    detail = f"{found} is installed with freshgraph, which is made for {engine.VERSION}"
    return Finding("fault", detail, _install(f"graphifyy=={engine.VERSION}"))


def store(subject: Subject) -> Finding:
    kept = subject.ws.store
    try:
        kept.verify()
    except StoreDamaged as damage:
        return Finding("fault", damage.cause, damage.mend, Fix.RESET_STORE)
    return ok(f"{count(len(kept.keys()), 'snapshot')} in {kept.size() / MIB:.1f} MiB")


def graph_file(subject: Subject) -> Finding:
    path = subject.ws.graph_file
    if not path.exists():
        return subject.republish(f"{GRAPH_PATH} is missing")
    try:
        census = subject.census
    except Unchecked:
        read_graph(path)  # raises what kept it from being read at all
        marked = _CONFLICT.search(path.read_bytes())
        fault = "holds merge conflict markers" if marked else "cannot be read as a graph"
        return subject.republish(f"{GRAPH_PATH} {fault}")
    return ok(f"{count(census.nodes.total(), 'node')}, {count(census.links, 'edge')}")


def ids(subject: Subject) -> Finding:
    uses, ends = subject.census.nodes, subject.census.ends
    kinds = {
        "duplicate": sorted(node_id for node_id, times in uses.items() if times > 1),
        "dangling": sorted(ends - uses.keys()),
    }
    said = [f"{count(len(v), f'{kind} id')}: {some(v, 3)}" for kind, v in kinds.items() if v]
    if not said:
        return ok("none duplicate or dangling")
    return subject.republish("; ".join(said), (*kinds["duplicate"], *kinds["dangling"]))


def freshness(subject: Subject) -> Finding:
    _ = subject.census
    if not (differs := _differing(subject, subject.head)):
        return ok(f"the graph of {'HEAD' if subject.head.commit else 'the working tree'}")
    if not _differing(subject, subject.worktree):
        return ok("the graph of the working tree")
    if subject.ws.state.pending() and not is_interrupted(subject.ws):
        return Finding("note", "a refresh is under way", run("freshgraph wait"))
    return subject.republish(f"stale: differs from HEAD in {some(differs)}", tuple(differs))


def _differing(subject: Subject, tree: Tree) -> list[str]:
    """Builds only to judge a file that others wrote."""
    ws = subject.ws
    if is_ours(ws):
        if ws.state.published().key == ws.key(tree):
            return []
        published = published_snapshot(ws)
        if published and (paths := differences(published.files, ws.engine_input(tree)[0].files)):
            return paths
    return differing_files(ws, ws.snapshot(tree)) or []


def last_refresh(subject: Subject) -> Finding:
    state = subject.ws.state
    if state.pending():
        if is_interrupted(subject.ws):
            return Finding("fault", "was interrupted", run("freshgraph wait"), Fix.PUBLISH)
        return ok("under way")
    last = state.last()
    if last.error:
        return subject.republish(f"failed: {last.error}")
    return ok(f"the last took {last.seconds:.1f} s" if last.finished else "none yet")


def semantic_layer(subject: Subject) -> Finding:
    path = layer_file(subject.ws)
    try:
        with suppress(FileNotFoundError):
            semantic.load(path)
    except ValueError:
        return subject.republish(f"{path} is damaged; publishing restores it from its copy")
    layer = load_layer(subject.ws)
    said = f"{count(len(layer.nodes), 'node')}, {count(len(layer.labels), 'label')}"
    return ok(said if layer else "none")


def left_out(subject: Subject) -> Finding:
    reasons = {path: why for path, why in _reasons(subject).items() if not _EXTRA.search(why)}
    if not reasons:
        return ok("none")
    items = tuple(f"{path} ({why})" for path, why in reasons.items())
    mend = "If that is intended, list them under `exclude` in the settings."
    return Finding("note", f"{count(len(items), 'file')}: {some(items, 3)}", mend, items=items)


def grammars(subject: Subject) -> Finding:
    found = ((path, _EXTRA.search(why)) for path, why in _reasons(subject).items())
    extras = {path: extra[1] for path, extra in found if extra}
    if not extras:
        return ok("none missing")
    names = ",".join(sorted(set(extras.values())))
    mend = _install(f"graphifyy[{names}]=={engine.VERSION}")
    return Finding("note", f"missing for {some(list(extras), 3)}", mend, items=tuple(extras))


def _reasons(subject: Subject) -> dict[str, str]:
    ws = subject.ws
    snapshot = ws.known(subject.worktree) or ws.known(subject.head)
    snapshot = snapshot or ws.store.find(ws.state.published().key)
    reasons = {**(snapshot.left_out if snapshot else {}), **subject.worktree.left_out}
    return {path: why for path, why in sorted(reasons.items()) if ws.settings.in_scope(path)}


def _install(requirement: str) -> str:
    """Into the environment that we run in, which holds no pip if uv or pipx made it."""
    if Path(sys.prefix, "pipx_metadata.json").exists():
        installer = ["pipx", "runpip", Path(sys.prefix).name, "install"]
    elif find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install"]
    else:
        installer = ["uv", "pip", "install", "--python", sys.executable]
    return run(shlex.join([*installer, requirement]))

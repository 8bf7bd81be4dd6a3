"""Setting a repository up, and undoing that."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from freshgraph import hints
from freshgraph.git.hooks import worktrees
from freshgraph.git.tracked import staged_under
from freshgraph.hooks import graphify_hooks, install
from freshgraph.hooks.health import describe
from freshgraph.operations.base import Result, operation
from freshgraph.operations.core import Synced, sync_now
from freshgraph.refresh import output_folder, worker
from freshgraph.refresh.publish import is_ours
from freshgraph.refresh.semantic_import import (
    GRAPH_PATH,
    import_external_edits,
    load_layer,
)
from freshgraph.text import some
from freshgraph.workspace import Workspace

_GRAPHIFY_HOOKS_NOTE = (
    "Graphify's own hooks also write graph.json, and let it drift. "
    "Remove them with `freshgraph init --remove-graphify-hooks`."
)


@dataclass(frozen=True)
class HooksInstalled(Result):
    hooks: str
    notes: list[str]

    def text(self) -> str:
        return "\n".join([f"Hooks: {self.hooks}.", *self.notes])


@operation(writes=True, mcp=False)
def install_hooks(
    ws: Workspace,
    remove_graphify_hooks: Annotated[bool, "Also remove Graphify's own hooks"] = False,
) -> HooksInstalled:
    """Install or fix the git hooks that keep the graph current."""
    gate = ws.settings.block_broken
    notes = _deal_with_graphify_hooks(ws, remove=remove_graphify_hooks)
    notes += install.install(ws.repo, gate=gate)
    return HooksInstalled(describe(ws.repo), notes)


def _deal_with_graphify_hooks(ws: Workspace, *, remove: bool) -> list[str]:
    """Returns what the user should know."""
    if remove and (removed := graphify_hooks.remove(ws.repo)):
        return [f"Removed Graphify's hooks: {some([path.name for path in removed])}."]
    if graphify_hooks.find(ws.repo):
        return [_GRAPHIFY_HOOKS_NOTE]
    return []


@dataclass(frozen=True)
class Initialised(Result):
    graph: Synced
    hooks: str
    notes: list[str]

    def text(self) -> str:
        return "\n".join([self.graph.text(), f"Hooks: {self.hooks}.", *self.notes])


@operation(writes=True, mcp=False)
def init(
    ws: Workspace,
    hooks: Annotated[bool, "Install git hooks"] = True,
    remove_graphify_hooks: Annotated[bool, "Remove Graphify's own hooks"] = False,
    hook_files: Annotated[bool | None, "Also write hook files, for a git older than 2.54"] = None,
    edit_shared_hooks: Annotated[bool, "Add a line to hooks that are committed or global"] = False,
) -> Initialised:
    """Build the first graph, and install the git hooks that keep it current."""
    gate = ws.settings.block_broken  # first, so that a mistake in the settings changes nothing
    ws.state.note_existing_graph(ws.graph_file)
    # Hooks first, so that a commit made during a long first build is not missed.
    notes = _deal_with_graphify_hooks(ws, remove=remove_graphify_hooks)
    if hooks:
        notes += install.install(
            ws.repo, gate=gate, use_files=hook_files, edit_shared=edit_shared_hooks
        )
    graph = sync_now(ws, "HEAD" if ws.repo.resolve("HEAD") else "worktree", write_tracked=False)
    notes += output_folder.ignore_advice(ws)
    if others := output_folder.other_graphs(ws, ws.worktree()):
        notes.append(output_folder.not_kept(others))
    return Initialised(graph, describe(ws.repo), notes)


@dataclass(frozen=True)
class Uninstalled(Result):
    kept: list[str]  # what stays: the semantic layer, and graphs that are not ours alone
    notes: list[str]

    def text(self) -> str:
        kept = [f"Kept {path}" for path in self.kept]
        return "\n".join(["Removed freshgraph from this repository.", *kept, *self.notes])


@operation(writes=True, mcp=False)
def uninstall(ws: Workspace) -> Uninstalled:
    """Remove the hooks, the store and the published graph. The semantic layer stays."""
    notes = install.uninstall(ws.repo)
    everywhere = [Workspace(repo, repo.root, ws.progress) for repo in worktrees(ws.repo)]
    _stop_workers(ws, everywhere)
    kept = []
    for each in everywhere:
        with each:
            import_external_edits(each)
            kept += _remove_output(each)
    hints.remove(ws)
    for each in everywhere:
        _remove_folder(each.state.folder)
    ws.store.close()
    # A store that FRESHGRAPH_STORE has moved may serve other repositories.
    home = ws.keep.parent
    for lock_file in home.glob("*.lock"):
        lock_file.unlink()
    _remove_folder(home / "store")
    kept += [ws.keep] if ws.keep.exists() else []
    return Uninstalled([str(path) for path in kept], notes)


def _stop_workers(ws: Workspace, everywhere: list[Workspace]) -> None:
    """Drop what is pending, and outwait the workers, which would write after we have gone."""
    for each in everywhere:
        each.state.supersede()
    # `wait` serves requests too, and is no worker.
    while worker.any_alive(ws) or any(map(worker.is_running, everywhere)):
        ws.progress("Waiting for a background refresh to end")
        time.sleep(0.05)


def _remove_output(ws: Workspace) -> list[Path]:
    """Returns what stays."""
    theirs = ws.state.found_a_graph() or staged_under(ws.repo, GRAPH_PATH)
    # Without us, graph.json is the only form in which Graphify can read the semantic layer.
    if is_ours(ws) and not theirs and not load_layer(ws):
        for name in output_folder.PUBLISHED_FILES:
            (ws.output / name).unlink(missing_ok=True)
    output_folder.stop_hiding(ws)
    if not theirs:
        with suppress(OSError):
            ws.output.rmdir()
    return [ws.graph_file] if ws.graph_file.exists() else []


def _remove_folder(folder: Path) -> None:
    """And its parent, if nothing else is in that."""
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.parent.rmdir()

"""The logic of the Pi extension. Only the extension calls these."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from freshgraph.companions import locate
from freshgraph.engine.installed.probe import probe
from freshgraph.errors import Ambiguous, FreshgraphError, NoMatch
from freshgraph.hints import config, update
from freshgraph.operations.base import Result, operation
from freshgraph.operations.core import Synced, sync_now
from freshgraph.operations.gitnexus import companions, gitnexus_context
from freshgraph.operations.graphify import SemanticSynced, sync_semantic
from freshgraph.pi import (
    annotations,
    graph_status,
    install_paths,
    pre_edit_snapshots,
    searches,
    settings,
)
from freshgraph.pi.brief import Briefing, Checkpoint
from freshgraph.pi.budget import tokens_allowed
from freshgraph.query.graph_view import GraphView
from freshgraph.workspace import Workspace

_Folder = Annotated[str | None, "Pi's agent folder"]
_Trusted = Annotated[bool, "Whether the project's settings apply"]

_PROBE_SECONDS = 5  # the first prompt waits for it


@dataclass(frozen=True)
class Opening(Result):
    root: str
    store: str
    graph: bool
    local_hints: bool
    mode: str
    settings: settings.Settings
    settings_file: str
    companions: dict[str, bool]
    warnings: list[str]

    def text(self) -> str:
        return "\n".join(self.warnings)


@operation(mcp=False)
def agent_open(ws: Workspace, agent_folder: _Folder = None, trusted: _Trusted = False) -> Opening:
    """Tell the Pi extension its settings, and what this repository has."""
    chosen, hinting, warnings = _settings(ws, agent_folder, trusted)
    found = companions(ws)
    if chosen.augment_source == "gitnexus" and not found.gitnexus:
        warnings.append(f"augmentSource is gitnexus. {_why_no_gitnexus()}")
        chosen = replace(chosen, augment_source="graphify")
    try:
        graph = graph_status.has_graph(ws)
    except FreshgraphError as error:  # the tools that diagnose it must still work
        graph = False
        warnings.append(str(error))
    own = probe(_PROBE_SECONDS)
    if own.state in ("too old", "unknown version") and own.problem:
        warnings.append(f"{own.problem} The bundled one stands in. To update yours: {own.mend}")
    return Opening(
        root=str(ws.root),
        store=str(ws.store.folder),
        graph=graph,
        local_hints=update.mode(ws) == "local",
        mode=hinting.prompt_injection_mode,
        settings=chosen,
        settings_file=str(_user_file(agent_folder)),
        companions={name: bool(path) for name, path in vars(found).items()},
        warnings=warnings,
    )


def _why_no_gitnexus() -> str:
    try:
        return str(locate.gitnexus())
    except FreshgraphError as error:
        return str(error)


def _user_file(agent_folder: str | None) -> Path:
    return Path(agent_folder or install_paths.agent_folder()) / settings.FILE


def _settings(
    ws: Workspace, agent_folder: str | None, trusted: bool
) -> tuple[settings.Settings, config.MapSettings, list[str]]:
    chosen, warnings = settings.load(_user_file(agent_folder), ws.root if trusted else None)
    hinting = config.MapSettings()
    try:
        hinting = config.load(ws.root) if trusted else hinting
    except FreshgraphError as error:
        warnings.append(str(error))
    mode = chosen.prompt_injection_mode or hinting.prompt_injection_mode
    return chosen, replace(hinting, prompt_injection_mode=mode), warnings


@dataclass(frozen=True)
class GraphStatus(Result):
    graph: bool
    revision: str
    note: str

    def text(self) -> str:
        return self.note


@operation(mcp=False)
def agent_standing(
    ws: Workspace, revision: Annotated[str, "The one that the model knows of"] = ""
) -> GraphStatus:
    """Tell whether there is a graph, and its revision if that is news."""
    if not graph_status.has_graph(ws):
        return GraphStatus(False, "", graph_status.no_graph_note(ws))
    now = ws.key(ws.worktree())
    return GraphStatus(True, now, graph_status.revision_note(ws, now, revision))


@dataclass(frozen=True)
class Brief(Result):
    mode: str
    graph: bool
    note: str
    checkpoint: Checkpoint
    suggestions: list[str]  # the parts of the note that the user should see too
    warnings: list[str]
    more: bool = False  # a released key; one reply now holds all that is due

    def text(self) -> str:
        return self.note


@operation(mcp=False)
def agent_brief(
    ws: Workspace,
    agent_folder: _Folder = None,
    trusted: _Trusted = False,
    window: Annotated[int | None, "The model's context window, in tokens"] = None,
    revision: Annotated[str, "The graph revision that the model knows of"] = "",
    hints: Annotated[dict[str, str] | None, "The digest of each folder's pair that it has"] = None,
    notes: Annotated[list[str] | None, "The names of the notes that it has"] = None,
    prompt: Annotated[str, "What the user has asked"] = "",
    folder: Annotated[str | None, "A folder that it is working in, from the root"] = None,
) -> Brief:
    """Give what a model should be told now: the graph's revision, and the hints that it needs."""
    _, hinting, warnings = _settings(ws, agent_folder, trusted)
    mode, graph = hinting.prompt_injection_mode, graph_status.has_graph(ws)
    brief = Briefing(ws, notes or ())
    if mode != "off":
        budgets = hinting.context_budget_percent, hinting.context_budget_max_tokens
        brief.add_graph(graph, revision)
        folders = {folder or ""}
        if prompt and mode != "advisory":
            folders |= brief.folders_in(prompt)
        brief.add_hints(mode, hints or {}, tokens_allowed(*budgets, window), folders)
    note = "\n\n".join(brief.parts)
    return Brief(mode, graph, note, brief.checkpoint, brief.suggestions, warnings)


@dataclass(frozen=True)
class Annotations(Result):
    heading: str
    files: dict[str, str]
    nudge: str
    noise: str = ""  # how to keep our generated files out of a search that found them

    def text(self) -> str:
        return "\n".join([*self.files.values(), self.nudge, self.noise])


@operation(mcp=False)
def agent_annotate(
    ws: Workspace,
    tool: Annotated[Literal["grep", "find", "read", "bash"], "Which of Pi's tools ran"],
    given: Annotated[str, "Its path, or its command"] = "",
    output: Annotated[str, "What it printed"] = "",
    source: Annotated[Literal["graphify", "gitnexus"] | None, "Whose graph"] = "graphify",
    skip: Annotated[list[str] | None, "Files that have had their context"] = None,
    nudge: Annotated[bool, "Steer a broad search to the graph"] = False,
) -> Annotations:
    """Give a few lines of graph context for the files that a search found."""
    if not searches.is_search(tool, given):
        return Annotations("", {}, "")
    view = GraphView(ws, wait=False) if source == "graphify" else None
    tree = view.tree if view else ws.worktree()
    found = searches.found_files(tool, given, output, root=ws.root, cwd=ws.cwd, files=tree.files)
    new = [path for path in found if path not in (skip or ())]
    steer = annotations.nudge(found) if nudge else ""
    noise = annotations.NOISE if searches.strayed_into_our_files(given, output) else ""
    if view:
        files = annotations.from_graph(view, new)
        return Annotations(annotations.heading(view, files), files, steer, noise)
    files = annotations.from_callers(ws, tree, new, output, _gitnexus_callers) if source else {}
    return Annotations("[freshgraph] From GitNexus's index:", files, steer, noise)


def _gitnexus_callers(ws: Workspace, path: str, name: str) -> list[str]:
    try:
        incoming = gitnexus_context(ws, name, path).answer.get("incoming") or {}
    except (Ambiguous, NoMatch):
        return []
    return [str(user.get("filePath")) for users in incoming.values() for user in users]


@dataclass(frozen=True)
class EditCheck(Result):
    changed: bool
    note: str
    mark: str

    def text(self) -> str:
        return self.note


@operation(mcp=False)
def agent_edits(
    ws: Workspace,
    since: Annotated[str | None, "The mark of an earlier call"] = None,
    report: Annotated[bool, "Say what the changes broke, and what to test"] = True,
) -> EditCheck:
    """Mark the state of the working tree, and check what has changed since an earlier mark."""
    tree = ws.worktree()
    mark = pre_edit_snapshots.mark(ws, tree)
    if since is None or pre_edit_snapshots.same_files(since, mark):
        return EditCheck(False, "", mark)
    if not report or (before := pre_edit_snapshots.recall(ws, since, tree)) is None:
        return EditCheck(True, "", mark)
    from freshgraph.pi.edits import note

    return EditCheck(True, note(ws, before, tree, "graphify_affected").text, mark)


@operation(writes=True, mcp=False, outside="model")
def agent_semantic(ws: Workspace) -> SemanticSynced:
    """Let Graphify's model read the documents, as `sync --semantic` does."""
    return sync_semantic(ws, None)


@operation(writes=True, mcp=False)
def agent_refresh(ws: Workspace) -> Synced:
    """Publish the working tree's graph as a background refresh does: no tracked file changes."""
    if not graph_status.has_graph(ws):
        raise FreshgraphError(graph_status.no_graph_note(ws))
    # Built first: Pi may exit meanwhile, and a hook's request that we had replaced would be lost.
    ws.snapshot(ws.worktree())
    return sync_now(ws, "worktree", write_tracked=False)


@dataclass(frozen=True)
class UpdatedHints(Result):
    changed: list[str]

    def text(self) -> str:
        return "\n".join(self.changed)


@operation(writes=True, mcp=False)
def agent_hints(ws: Workspace) -> UpdatedHints:
    """Update the local hints of a repository that has no graph, and so no refreshes."""
    return UpdatedHints(update.follow(ws, ws.worktree(), write_tracked=False))

"""What Graphify's own commands do for us: versions, adding sources, lessons, model extraction."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from packaging.version import Version

from freshgraph import __version__, engine
from freshgraph.engine.installed import commands, releases, urls
from freshgraph.engine.installed.extraction import extract
from freshgraph.engine.installed.locate import install_command
from freshgraph.engine.installed.probe import Installed, probe
from freshgraph.errors import FreshgraphError, NoMatch
from freshgraph.git.tree import OUTPUT_FOLDER
from freshgraph.operations.base import Result, operation, recovering
from freshgraph.operations.core import sync_now
from freshgraph.operations.query import Found, query
from freshgraph.query import render
from freshgraph.query.graph_view import GraphView
from freshgraph.query.lookup import label_of
from freshgraph.query.model import SymbolRow
from freshgraph.refresh import semantic_import
from freshgraph.refresh.output_folder import hide_from_git
from freshgraph.text import count, decode, one_line
from freshgraph.workspace import Workspace

Outcome = Literal["useful", "dead_end", "corrected"]

_SAVED_CHARACTERS = 24_000  # it travels as arguments, of which Windows allows 32,767
_SOURCES = "raw"
_MEMORY, _LESSONS = f"{OUTPUT_FOLDER}/memory", f"{OUTPUT_FOLDER}/reflections/LESSONS.md"
_URL = re.compile(r"[A-Za-z][\w+.-]+://")
_SECONDS = 600
_JUDGED = 3


@dataclass(frozen=True)
class Versions(Result):
    freshgraph: str
    python: str
    engine: str  # the bundled Graphify, which builds every code graph
    graphify: Installed  # the user's own
    newest: str | None  # on pip's index, if that was asked
    update: str | None  # the command, when `newest` is newer than the user's own

    def text(self) -> str:
        own = self.graphify
        rows = [("freshgraph", self.freshgraph), ("Python", self.python)]
        rows.append(("engine", f"Graphify {self.engine}, bundled"))
        if own.path and own.state != "broken":
            rows.append(("your Graphify", f"{own.version or '?'} at {own.path} ({own.installer})"))
            rows.append(("it runs", ", ".join(own.features) or "nothing"))
        if own.problem:
            rows.append(("note", f"{own.problem} The bundled one stands in."))
        rows += [("fix", own.mend)] if own.mend else []
        rows += [("newest", f"Graphify {self.newest}")] if self.newest else []
        rows += [("update", self.update)] if self.update else []
        return "\n".join(f"{name:<15}{one_line(value)}" for name, value in rows)


@operation(outside="network")
def version(
    ws: Workspace | None, check: Annotated[bool, "Ask pip's index for a newer Graphify"] = False
) -> Versions:
    """Show versions, and what the user's own Graphify can do."""
    own = probe()
    newest = releases.newest() if check else None
    update = None
    if newest and own.path and own.version and newest > Version(own.version):
        update = install_command(Path(own.path), str(newest))
    python = sys.version.split()[0]
    latest = str(newest) if newest else None
    return Versions(__version__, python, engine.VERSION, own, latest, update)


@dataclass(frozen=True)
class Added(Result):
    path: str
    nodes: int

    def text(self) -> str:
        if self.nodes:
            return f"{one_line(self.path)} is in the graph, with {count(self.nodes, 'node')}."
        return (
            f"{one_line(self.path)} is in place, but only a model can read it."
            " Run `freshgraph sync --semantic`."
        )


@operation(writes=True, mcp=False, outside="network")
def add(
    ws: Workspace,
    source: Annotated[str, "An http(s) URL, or a file in the repository"],
    author: Annotated[str | None, "Who wrote the page"] = None,
    contributor: Annotated[str | None, "Who adds it"] = None,
) -> Added:
    """Save a URL under raw/, or take a file of the repository, and put it in the graph."""
    if _URL.match(source):
        path = _download(ws, source, {"--author": author, "--contributor": contributor})
    else:
        path = _inside(ws, ws.relative(source))
        if not (ws.root / path).is_file():
            raise NoMatch(f"{source} is not a file.", "Give a file, or an http(s) URL.")
    tree = ws.worktree()
    if path not in ws.scoped(tree).files:
        why = "outside `scope`" if path in tree.files else "ignored by git"
        raise FreshgraphError(
            f"{path} is there, but the graph leaves it out: {tree.left_out.get(path, why)}.",
            "Change that (`git add -f` lifts an ignore rule), then run `freshgraph sync`.",
        )
    sync_now(ws, "worktree", write_tracked=True)
    view = GraphView(ws)
    concepts = view.concepts.by_path.get(path, ())
    return Added(path, len(view.index.graph.snapshot.nodes_in(path)) + len(concepts))


def _download(ws: Workspace, url: str, credits: dict[str, str | None]) -> str:
    urls.check_url(url, urls.addresses_of)
    options = [word for flag, name in credits.items() if name for word in (flag, name)]
    return _saved(ws, _graphify(ws, "add", url, "--dir", _inside(ws, _SOURCES), *options))


@dataclass(frozen=True)
class Saved(Result):
    path: str

    def text(self) -> str:
        return f"Saved to {one_line(self.path)}, for `freshgraph reflect`."


@operation(writes=True, mcp=False)
def save_result(
    ws: Workspace,
    question: Annotated[str, "What was asked"],
    answer: Annotated[str, "What was found"],
    nodes: Annotated[list[str] | None, "The symbols that the answer rests on"] = None,
    outcome: Annotated[Outcome | None, "How it turned out"] = None,
    correction: Annotated[str | None, "The right answer, for `corrected`"] = None,
) -> Saved:
    """Keep a question and its answer for `reflect`."""
    if not question.strip() or not answer.strip():
        raise FreshgraphError("The question or the answer is empty.", "Give both.")
    if (outcome == "corrected") != bool(correction):
        raise FreshgraphError("A correction and the outcome `corrected` go together.", "Give both.")
    if len("".join([question, answer, correction or "", *(nodes or ())])) > _SAVED_CHARACTERS:
        raise FreshgraphError(
            f"The result is longer than {_SAVED_CHARACTERS:,} characters.", "Sum it up."
        )
    given = {"question": question, "answer": answer, "outcome": outcome, "correction": correction}
    options = [f"--{name}={value}" for name, value in given.items() if value]
    if outcome == "useful" and not nodes:
        nodes = _credited(ws, question, answer)  # Graphify's lessons are about nodes
    if nodes:
        view = GraphView(ws)
        view.index.build_graph()
        labels = dict.fromkeys(label_of(view, name).lstrip("-") for name in nodes[:10])
        options += ["--nodes", *labels]
    hide_from_git(ws)
    said = _graphify(ws, "save-result", f"--memory-dir={_inside(ws, _MEMORY)}", *options)
    return Saved(_saved(ws, said))


def save_found(
    ws: Workspace, question: str, found: Found, outcome: Outcome, correction: str | None
) -> Saved:
    """Keep the head of a query's result: the verdict is on what came first."""
    best = found.matches[:_JUDGED]
    answer = "\n".join(map(render.match, best))
    return save_result(ws, question, answer, [*map(_target, best)], outcome, correction)


def _credited(ws: Workspace, question: str, answer: str) -> list[str]:
    """Return the symbols that an answer names, or else the best match for it."""
    try:
        matches = query(ws, f"{answer} {question}", source=False).matches
    except NoMatch:
        return []
    words = set(re.findall(r"\w+", answer))
    named = [match for match in matches if match.name.rpartition(".")[2] in words]
    return [*map(_target, named[:_JUDGED] or matches[:1])]


def _target(match: SymbolRow) -> str:
    if match.semantic or match.name == match.path:
        return match.name
    return f"{match.path}::{match.name}"


@dataclass(frozen=True)
class Reflected(Result):
    path: str | None  # None when no result has been saved
    lessons: str  # Markdown

    def text(self) -> str:
        if self.path is None:
            return "No result has been saved yet. Use `freshgraph query TEXT --save useful`."
        return f"{self.lessons.rstrip()}\n\nWritten to {self.path}."


@operation(writes=True, mcp=False)
def reflect(ws: Workspace) -> Reflected:
    """Sum up saved results as lessons: what helped, and what led nowhere. No model."""
    if not any((ws.root / _inside(ws, _MEMORY)).glob("*.md")):
        return Reflected(None, "")
    sync_now(ws, "worktree", write_tracked=True)  # lessons about code that is gone are dropped
    _graphify(ws, "reflect", "--out", _inside(ws, _LESSONS))
    return Reflected(_LESSONS, decode((ws.root / _LESSONS).read_bytes()))


@dataclass(frozen=True)
class SemanticSynced(Result):
    revision: str
    nodes: int
    edges: int
    semantic_nodes: int
    semantic_edges: int
    graphify: str  # the version that asked the model
    usage: str | None  # tokens and cost; None when no model was asked

    def text(self) -> str:
        size = f"{count(self.nodes, 'node')}, {count(self.edges, 'edge')}"
        layer = f"{count(self.semantic_nodes, 'node')} and {count(self.semantic_edges, 'edge')}"
        usage = f"Tokens: {one_line(self.usage)}." if self.usage else "No tokens were spent."
        return f"Published the graph of the working tree: {size}; {layer} are a model's.\n{usage}"


@recovering
def sync_semantic(ws: Workspace, backend: str | None) -> SemanticSynced:
    """Let a model read the documents. Its tool is `agent_semantic`, so `sync` never spends."""
    if backend is not None and not re.fullmatch(r"\w[\w.-]*", backend):
        raise FreshgraphError(f"{backend!r} is not a backend.", "Give a name such as `openai`.")
    whole = ws.worktree()
    rules = (path for path in whole.files if path.rpartition("/")[2] == ".graphifyignore")
    read = whole.only([*ws.scoped(whole).files, *rules])
    if not read.files:
        raise FreshgraphError("There is no file for a model to read.", "Add some first.")
    semantic_import.import_external_edits(ws)  # what others wrote is older, so it goes in first
    found = extract(read, ws.keep / "answers", ws.output, backend, ws.progress)
    semantic_import.absorb(ws, [found.graph], read=read.files)
    synced = sync_now(ws, "worktree", write_tracked=True)
    layer = semantic_import.overlay(ws, ws.snapshot(ws.worktree()))
    sizes = synced.nodes, synced.edges, len(layer.nodes), len(layer.links)
    return SemanticSynced(synced.revision, *sizes, found.version, found.usage)


def _graphify(ws: Workspace, command: str, *arguments: str) -> str:
    ran = commands.run(command, arguments, cwd=ws.root, timeout=_SECONDS, progress=ws.progress)
    return ran.stdout


def _inside(ws: Workspace, path: str) -> str:
    """The path, unless a symbolic link takes it out of the repository."""
    if not (ws.root / path).resolve().is_relative_to(ws.root.resolve()):
        raise FreshgraphError(f"{path} leads outside the repository.", "Remove the symbolic link.")
    return path


def _saved(ws: Workspace, said: str) -> str:
    if not (found := re.search(r"(?m)^Saved to (.+?)\s*$", said)):
        raise FreshgraphError(
            "Graphify did not say where it saved the file.", "Run `freshgraph version` to check it."
        )
    return ws.relative(ws.root / found[1])

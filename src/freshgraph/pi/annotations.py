"""The few lines of context that go under a search result."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from freshgraph.git.tree import Tree
from freshgraph.query.context import notes_in
from freshgraph.query.graph_view import GraphView
from freshgraph.text import one_line, some
from freshgraph.workspace import Workspace

_MOST_FILES = 3
_MOST_TRIED = 10
_MOST_SYMBOLS = 2
_CALLED = ("function", "method", "class")
_BROAD = 10  # files
NOISE = (
    "[freshgraph] That search also read generated files. Use rg or git grep, or give grep "
    "--exclude-dir=graphify-out --exclude='.pi-map*'."
)

Callers = Callable[[Workspace, str, str], list[str]]  # the files that use a file's symbol


def heading(view: GraphView, paths: Iterable[str]) -> str:
    unseen = view.unseen(paths)
    behind = f", which has not seen the changes to {some(unseen, 3)}" if unseen else ""
    return f"[freshgraph] From the code graph{behind}:"


def from_graph(view: GraphView, paths: Sequence[str]) -> dict[str, str]:
    notes = (note for path in paths[:_MOST_TRIED] for note in notes_in(view, [path]).items())
    return dict(islice(notes, _MOST_FILES))


def from_callers(
    ws: Workspace, tree: Tree, paths: Sequence[str], output: str, callers: Callers
) -> dict[str, str]:
    """Another graph knows symbols, not files: ask it about those that the search showed."""
    words = set(re.findall(r"\w+", output))
    lines = {}
    for path, outline in islice(ws.outlines(tree, paths[:_MOST_TRIED]).items(), _MOST_FILES):
        defined = [each for each in outline.definitions if each.kind in _CALLED and not each.local]
        defined.sort(key=lambda each: (each.short not in words, not each.exported))
        names = list(dict.fromkeys(each.short for each in defined))[:_MOST_SYMBOLS]
        users = {name: sorted({*callers(ws, path, name)} - {path}) for name in names}
        if facts := [f"{name} is used in {some(u, 3)}" for name, u in users.items() if u]:
            lines[path] = one_line(f"{path}: {'; '.join(facts)}")
    return lines


def nudge(found: Sequence[str]) -> str:
    if len(found) < _BROAD:
        return ""
    return (
        f"[freshgraph] That search spans {len(found)} files. "
        "graphify_query takes a question in plain words, and ranks the code that answers it."
    )

"""A few lines on a file or a name, for an agent that has just looked at it."""

from collections.abc import Iterable

from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.query import explanation
from freshgraph.query.graph_view import GraphView
from freshgraph.query.lookup import only_one_named
from freshgraph.query.model import location
from freshgraph.text import one_line, some

_MOST_TARGETS = 20
_MOST_NAMES = 4


def notes_in(view: GraphView, targets: Iterable[str]) -> dict[str, str]:
    """A note for each root-relative path or unambiguous name that has links or tests."""
    notes = {}
    for text in list(dict.fromkeys(targets))[:_MOST_TARGETS]:
        symbol = view.file(text) if text in view.tree.files else only_one_named(view, text)
        if symbol and (note := _note(view, symbol)):
            notes[text] = note
    return notes


def _note(view: GraphView, symbol: Symbol) -> str:
    path, definition = symbol
    into, out = explanation.users(view, symbol), explanation.used(view, symbol)
    if definition.name == MODULE:
        title = path
        names_used = view.files.users(path)
        users = [step.source.path for step in into]
        users.sort(key=lambda p: (not view.index.is_shipped(p), -len(names_used.get(p, ()))))
        used = [step.target.path for step in out if step.target.path != path]
    else:
        title = f"{definition.name} ({location(path, definition.line)})"
        users = [
            f"{row.source.name} ({location(row.path, row.line)})" for row in map(view.link, into)
        ]
        used = [view.place(step.target).name for step in out]
    lines = []
    for label, names in (
        ("used by", users),
        ("uses", used),
        ("tests", explanation.tests(view, symbol)),
    ):
        if names:
            lines.append(f"  {label}: {some(list(dict.fromkeys(names)), _MOST_NAMES)}")
    return "\n".join([one_line(title), *lines]) if lines else ""

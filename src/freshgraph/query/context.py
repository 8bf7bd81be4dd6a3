"""A few lines on a file or a name, for an agent that has just looked at it."""

from collections.abc import Iterable

from freshgraph.query import explanation
from freshgraph.query.atlas import Atlas, Subject
from freshgraph.query.model import location
from freshgraph.query.subjects import only_one_named
from freshgraph.text import one_line, some

_MOST_TARGETS = 20
_MOST_NAMES = 4


def notes_in(atlas: Atlas, targets: Iterable[str]) -> dict[str, str]:
    """By target, for each root-relative path or unambiguous name."""
    found = {}
    for text in list(dict.fromkeys(targets))[:_MOST_TARGETS]:
        subject = atlas.file(text) if text in atlas.tree.files else only_one_named(atlas, text)
        if subject and (note := _note(atlas, subject)):
            found[text] = note
    return found


def _note(atlas: Atlas, subject: Subject) -> str:
    symbol = subject.symbol
    into, out = explanation.users(atlas, subject), explanation.used(atlas, subject)
    if subject.is_file:
        title = symbol.path
        rows = {
            "used by": [step.source.symbol.path for step in into],
            "uses": [step.target.symbol.path for step in out],
        }
    else:
        title = f"{symbol.name} ({location(symbol.path, symbol.line)})"
        rows = {
            "used by": [f"{s.source.symbol.name} ({location(s.path, s.line)})" for s in into],
            "uses": [step.target.symbol.name for step in out],
        }
    rows["tests"] = explanation.tests(atlas, subject)
    rows = {k: [name for name in dict.fromkeys(v) if name != title] for k, v in rows.items()}
    lines = [f"  {label}: {some(names, _MOST_NAMES)}" for label, names in rows.items() if names]
    return "\n".join([one_line(title), *lines]) if lines else ""

"""A symbol's code, cut to a size."""

from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.query.entries import is_page
from freshgraph.query.graph_view import GraphView

_LONGEST_LINE = 200
_BEFORE_FOCUS = 4  # lines
_COST_OF_LINE = 6  # characters of indentation and line end when it is shown
_COST_OF_GAP = 50


def source_of(view: GraphView, symbol: Symbol, room: float, focus: int = 0) -> str | None:
    """Its lines within `room` characters, with a marker for each gap; None if none fit.

    What must be cut keeps the line of its name, and goes on from there or from near line `focus`.
    """
    path, definition = symbol
    if view.concepts.of(symbol) or (view.index.outline(path).level == "none" and not is_page(path)):
        return None
    lines = view.index.text(path).removesuffix("\n").split("\n")
    first, last = definition.start, min(definition.end, len(lines))
    if definition.name == MODULE:
        first, last = 1, len(lines)
    texts = {number: _clipped(lines[number - 1]) for number in range(first, last + 1)}
    if sum(len(text) + _COST_OF_LINE for text in texts.values()) <= room:
        return "\n".join(texts.values())
    head = max(first, definition.line)
    kept = []
    room -= 3 * _COST_OF_GAP
    for number in head, *range(max(head + 1, focus - _BEFORE_FOCUS), last + 1):
        room -= len(texts[number]) + _COST_OF_LINE
        if room < 0:
            break
        kept.append(number)
    if len(kept) < 2:
        return None
    shown, expected = [], first
    for number in *kept, last + 1:
        if number > expected:
            shown.append(f"[lines {expected}-{number - 1} left out]")
        if number <= last:
            shown.append(texts[number])
        expected = number + 1
    return "\n".join(shown)


def _clipped(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}[line cut]"

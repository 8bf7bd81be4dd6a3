"""Rows as text. Every row starts with `path:line`, which terminals and editors open."""

from collections.abc import Sequence

from freshgraph.query.model import Link, Place, SymbolRow, location
from freshgraph.text import one_line, some

CHARACTERS_PER_TOKEN = 3.5  # paths and code take more tokens than prose
MORE = "More matches did not fit; raise the budget to see them."
CHAINS, LINKS = "Chains", "Links"
OVERHEAD = len(MORE) + len(CHAINS) + len(LINKS) + 9


def heading(symbol: SymbolRow) -> str:
    return f"{_at(symbol.place, symbol.path, symbol.line)}  ({symbol.about})"


def match(symbol: SymbolRow) -> str:
    first = heading(symbol) if symbol.semantic else _at(symbol.place, symbol.path, symbol.line)
    details = [symbol.signature, symbol.purpose]
    if symbol.source:
        details = []
    details.append(handles(symbol))
    shown = f"{symbol.source or symbol.signature} {handles(symbol)}"
    if symbol.excerpt and symbol.excerpt.text not in shown:
        details.append(f"line {symbol.excerpt.line}: {symbol.excerpt.text}")
    if symbol.namesakes:
        details.append(f"Also in {some([place.path for place in symbol.namesakes], 3)}.")
    return "\n".join([first, *code(symbol), *(f"    {one_line(text)}" for text in details if text)])


def handles(symbol: SymbolRow) -> str:
    return f"Handles {one_line(some(symbol.entry_points, 3))}" if symbol.entry_points else ""


def code(symbol: SymbolRow) -> list[str]:
    """The lines of its source, if it has any. They keep their indentation, so that edits match."""
    return [f"  | {line}".rstrip() for line in symbol.source.split("\n")] if symbol.source else []


def chain(rows: Sequence[Link]) -> str:
    start = rows[0].source
    lines = [f"  {_at(start, start.path, start.line)}"]
    for row in rows:
        doubt = f"  [{row.doubt}]" if row.doubt else ""
        lines.append(f"    {row.verb} {_named(row.target)}{doubt}")
    return "\n".join(lines)


def link(row: Link) -> str:
    doubt = f"  [{row.doubt}]" if row.doubt else ""
    return f"  {_at(row.source, row.path, row.line)} {row.verb} {_named(row.target)}{doubt}"


def taken(words: str, place: Place) -> str:
    return f"Took {one_line(repr(words))} for {_named(place)}."


def caller(row: Link) -> str:
    return f"  {_at(row.source, row.path, row.line)}{_how(row)}"


def callee(row: Link) -> str:
    return f"  {_at(row.target, row.target.path, row.target.line)}{_how(row)}"


def member(symbol: SymbolRow) -> str:
    return f"  {_at(symbol.place, symbol.path, symbol.line)}"


def section(title: str, rows: Sequence[str], total: int) -> list[str]:
    rest = [f"  and {total - len(rows):,} more"] if total > len(rows) else []
    return ["", title, *rows, *rest] if total else []


def unseen(paths: Sequence[str]) -> list[str]:
    if not paths:
        return []
    lack = "so links there may be missing or rest on names alone"
    return ["", f"The graph has not yet seen changes to {some(paths)}, {lack}. A sync builds it."]


def _at(place: Place, path: str, line: int) -> str:
    where = location(path, line)
    return where if place.name == path else f"{where}  {one_line(place.name)}"


def _named(place: Place) -> str:
    where = location(place.path, place.line)
    return one_line(place.path) if place.name == place.path else f"{one_line(place.name)} ({where})"


def _how(row: Link) -> str:
    remarks = [text for text in (row.verb, row.doubt) if text not in ("", "calls")]
    return f"  [{', '.join(remarks)}]" if remarks else ""


def summary(text: str, most: int = 160) -> str:
    """The first sentence, on one line."""
    paragraph = " ".join(text.strip().partition("\n\n")[0].split())
    sentence, stop, _ = paragraph.partition(". ")
    return clipped(sentence + stop.strip(), most)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3].rstrip() + "..."

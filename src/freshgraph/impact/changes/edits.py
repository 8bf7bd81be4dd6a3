"""An edit, and the ways in which several become one row."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from freshgraph.impact.changes.matching import Pair
from freshgraph.impact.model import Change, Changed
from freshgraph.languages.target import Symbol

RANK: list[Change] = ["docs", "body", "signature", "moved", "renamed", "added", "removed"]


class Edit(NamedTuple):
    """A row of the report, and what to walk from.

    For a nested function, `before` and `after` are the function around it; for an import, the
    module that holds it.
    """

    row: Changed
    before: Symbol | None
    after: Symbol | None
    line: int  # the first changed line: in the head, or for a removed symbol in the base
    inner: tuple[tuple[Symbol | None, Symbol | None], ...] = ()  # members that went along
    shown: bool = True  # False for an import that came or went with the code that uses it

    @property
    def pairs(self) -> list[tuple[Symbol | None, Symbol | None]]:
        """The symbol before and after, and then each member that went along."""
        return [(self.before, self.after), *self.inner]


def is_whole(edit: Edit) -> bool:
    return edit.row.change in RANK[3:]


def names_in(edits: list[Edit]) -> set[str]:
    """The names that these edits define or use. An import of one needs no row of its own."""
    symbols = (symbol for edit in edits for pair in edit.pairs for symbol in pair if symbol)
    return {name for _, each in symbols for name in (each.name, *each.names)}


def with_members(edits: list[Edit], pairs: list[Pair]) -> list[Edit]:
    """Hang each member that only went along with its holder on that holder's edit."""
    holders = {s.key: i for i, e in enumerate(edits) if is_whole(e) for s in e.pairs[0] if s}
    inner: dict[int, list[tuple[Symbol | None, Symbol | None]]] = {}
    for before, after, carried in pairs:
        symbol = after or before
        if carried and symbol and not symbol.definition.local:
            index = holders.get(f"{symbol.path}::{symbol.definition.parent}")
            if index is None:  # a Go method whose type is in another file
                short = f"::{symbol.definition.parent}"
                index = next((i for key, i in holders.items() if key.endswith(short)), None)
            if index is not None:
                holders.setdefault(symbol.key, index)
                inner.setdefault(index, []).append((before, after))
    return [edit._replace(inner=tuple(inner.get(i, ()))) for i, edit in enumerate(edits)]


def merged(edits: Iterable[Edit]) -> list[Edit]:
    """One row for each name in a file: overloads and accessors share theirs."""
    found: dict[tuple[str, str, bool, bool], Edit] = {}
    for edit in edits:
        row = edit.row
        key = row.path, row.name, row.kind == "import", row.change == "removed"
        if key not in found:
            found[key] = edit
            continue
        main, other = sorted((found[key], edit), key=lambda e: -RANK.index(e.row.change))
        hows = dict.fromkeys(filter(None, f"{main.row.how}; {other.row.how}".split("; ")))
        breaks = main.row.breaks_api or other.row.breaks_api
        row = replace(main.row, how="; ".join(hows), breaks_api=breaks)
        extra = other.pairs[:1] if other.pairs[0] != main.pairs[0] else []
        found[key] = main._replace(row=row, inner=(*main.inner, *other.inner, *extra))
    return list(found.values())

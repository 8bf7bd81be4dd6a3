"""The routes, commands and tasks that a change adds, removes, changes or reaches at any depth."""

from collections.abc import Sequence
from typing import NamedTuple

from freshgraph.impact import model
from freshgraph.impact.changes.edits import Edit
from freshgraph.impact.dependents import Step, Walk, leads_on
from freshgraph.impact.dispatch import Condition
from freshgraph.impact.upgrades import Upgraded
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.framework import EntryPoint, Span
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE

# Definitions whose users are looked up. An application of 100,000 lines has about as many.
MOST_FOLLOWED = 5000
_ORDER = ("removed", "added", "changed", "affected")


class Reached(NamedTuple):
    rows: list[model.EntryPoint]
    notes: list[str]


def find_entry_points(
    base: CodeIndex, head: CodeIndex, edits: list[Edit], upgrades: Sequence[Upgraded] = ()
) -> Reached:
    edits = [edit for edit in edits if edit.row.change != "docs"]
    if not edits and not upgrades:
        return Reached([], [])
    before = _by_label(base.entry_points)
    current = _by_label(head.entry_points)
    rows = [_row(e, "removed") for key in before.keys() - current.keys() for e in before[key]]
    edited = {after.key for edit in edits for _, after in edit.pairs if after}
    unchanged = []
    for entry in head.entry_points:
        twins = before.get((entry.kind, entry.label))
        if not twins:
            rows.append(_row(entry, "added"))
        elif (
            _is_edited(entry, edited)
            or _wiring(entry) not in map(_wiring, twins)
            or (base is head and _lies_in(entry, edits))
        ):
            rows.append(_row(entry, "changed"))
        elif callback := _edited_callback(entry, twins):
            holder = head.outline(callback.path).at(callback.first)
            rows.append(_row(entry, "affected", [Symbol(callback.path, holder).key]))
        else:
            unchanged.append(entry)
    search = _Search(unchanged)
    # Edited code counts as a user here: it may hold a callback that the change left alone.
    is_complete = search.run(Walk(base, head, []), edits, upgrades)
    rows += (_row(unchanged[number], "affected", via) for number, via in search.reached.items())
    rows.sort(key=lambda row: (_ORDER.index(row.change), row.kind, row.path, row.line, row.label))
    note = f"The search for entry points stopped after {MOST_FOLLOWED:,} dependents."
    return Reached(rows, [] if is_complete else [f"{note} Others may be affected too."])


def _by_label(entries: list[EntryPoint]) -> dict[tuple[str, str], list[EntryPoint]]:
    """Two applications of one repository may have the same route."""
    by_label: dict[tuple[str, str], list[EntryPoint]] = {}
    for entry in entries:
        by_label.setdefault((entry.kind, entry.label), []).append(entry)
    return by_label


def _is_edited(entry: EntryPoint, edited: set[str]) -> bool:
    """Whether a handler that is a definition was edited; if it is a class, or a member of it."""
    if entry.handler not in entry.symbols:
        return False
    inside = (each for each in entry.symbols if each.key.startswith(f"{entry.handler.key}."))
    return any(each.key in edited for each in (entry.handler, *inside))


def _wiring(entry: EntryPoint) -> tuple[object, ...]:
    """What an entry point runs, and the code of its handler if that is a callback."""
    own = [span.code for span in entry.spans if span.holds(entry.handler.path, entry.line)]
    return {each.definition.name for each in entry.symbols}, len(entry.spans), own


def _edited_callback(entry: EntryPoint, twins: list[EntryPoint]) -> Span | None:
    known = {span.code for twin in twins for span in twin.spans}
    return next((span for span in entry.spans if span.code not in known), None)


def _lies_in(entry: EntryPoint, targets: list[Edit]) -> bool:
    """Whether a handler that is a callback is part of what a "what if?" asks about."""
    path, handler = entry.handler
    names = (edit.row.name for edit in targets if edit.row.path == path)
    return any(name == MODULE or f"{handler.name}.".startswith(f"{name}.") for name in names)


class _Search:
    """Goes from a change to its users, nearest first, until every entry point is reached."""

    def __init__(self, entries: list[EntryPoint]) -> None:
        self._entries = entries
        self.reached: dict[int, list[str]] = {}  # the chain for each entry point, by its number
        self._by_symbol: dict[str, list[int]] = {}
        self._by_path: dict[str, list[tuple[Span, int]]] = {}
        for number, entry in enumerate(entries):
            for symbol in entry.symbols:
                self._by_symbol.setdefault(symbol.key, []).append(number)
            for span in entry.spans:
                self._by_path.setdefault(span.path, []).append((span, number))

    def run(self, walk: Walk, edits: list[Edit], upgrades: Sequence[Upgraded]) -> bool:
        """False if it gave up."""
        followed: set[tuple[str, Condition | None]] = set()
        for symbol in (after for edit in edits for _, after in edit.pairs if after):
            followed.add((symbol.key, None))
            for number in self._by_symbol.get(symbol.key, ()):
                self.reached.setdefault(number, [symbol.key])
        if self._is_done():
            return True
        first = [step for edit in edits for step in walk.first_steps(edit)]
        pending = self._visit([*first, *walk.upgrade_steps(upgrades)])
        most = len(followed) + MOST_FOLLOWED
        for step in pending:  # it grows
            key = step.symbol.key
            if followed.isdisjoint([(key, None), (key, step.condition)]):
                if self._is_done() or len(followed) >= most:
                    return self._is_done()
                followed.add((key, step.condition))
                pending += self._visit(list(walk.next_steps(step)))
        return True

    def _is_done(self) -> bool:
        return len(self.reached) == len(self._entries)

    def _visit(self, steps: list[Step]) -> list[Step]:
        """Mark the entry points that run these lines, and return the steps that lead on."""
        for user, row, _ in steps:
            for span, number in self._by_path.get(user.path, ()):
                if span.holds(user.path, row.line):
                    self.reached.setdefault(number, row.via)
            for number in self._by_symbol.get(user.key, ()):
                is_handler = self._entries[number].handler.key == user.key
                self.reached.setdefault(number, row.via if is_handler else [user.key, *row.via])
        return list(filter(leads_on, steps))


def _row(entry: EntryPoint, change: model.Reach, via: Sequence[str] = ()) -> model.EntryPoint:
    path, handler = entry.handler
    return model.EntryPoint(entry.kind, entry.label, handler.name, path, entry.line, change, [*via])

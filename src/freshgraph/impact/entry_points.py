"""The routes, commands and tasks that a change adds, removes, changes or reaches at any depth."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from freshgraph.impact import model
from freshgraph.impact.changes.edits import Edit
from freshgraph.impact.dependents import Step, Walk, leads_on
from freshgraph.impact.dispatch import Condition
from freshgraph.impact.upgrades import Upgraded
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.routes import Entry
from freshgraph.languages.framework import Span
from freshgraph.languages.routing.labels import UNKNOWN_TEXT
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE

# Definitions whose users are looked up. An application of 100,000 lines has about as many.
MOST_FOLLOWED = 5000
_ORDER = ("removed", "added", "changed", "affected")


class Reached(NamedTuple):
    rows: list[model.EntryPoint]
    notes: list[str]
    clients: list[Step]  # of the routes that have no definition in the head to find them by


def find_entry_points(
    base: CodeIndex, head: CodeIndex, edits: list[Edit], upgrades: Sequence[Upgraded] = ()
) -> Reached:
    edits = [edit for edit in edits if edit.row.change != "docs"]
    if not edits and not upgrades:
        return Reached([], [], [])
    before = _by_label(base.routes.entries)
    current = _by_label(head.routes.entries)
    # A file that cannot be read in full may still hold a route, or the prefix of many.
    paths = {edit.row.path for edit in edits if edit.after and edit.after.path in head.files}
    is_damaged = any(_is_newly_damaged(base, head, path) for path in paths)
    gone = () if is_damaged else before.keys() - current.keys()
    rows = [_row(entry, "removed") for key in gone for entry in before[key]]
    edited = {after.key for edit in edits for _, after in edit.pairs if after}
    unchanged = []
    for entry in head.routes.entries:
        twins = before.get((entry.kind, entry.label))
        if not twins:
            if not (is_damaged and UNKNOWN_TEXT in entry.label):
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
    search = _Search(unchanged, head.routes.entries)
    # Edited code counts as a user here: it may hold a callback that the change left alone.
    is_complete = search.run(Walk(base, head, []), edits, upgrades)
    rows += (_row(unchanged[number], "affected", via) for number, via in search.reached.items())
    rows.sort(key=lambda row: (_ORDER.index(row.change), row.kind, row.path, row.line, row.label))
    note = f"The search for entry points stopped after {MOST_FOLLOWED:,} dependents."
    notes = [] if is_complete else [f"{note} Others may be affected too."]
    return Reached(rows, notes, list(_clients(base, head, rows)))


def _clients(base: CodeIndex, head: CodeIndex, rows: list[model.EntryPoint]) -> Iterator[Step]:
    """The code that requests a route which is gone, or whose handler is a callback."""
    entries = {(e.label, e.handler): e for side in (base, head) for e in side.routes.entries}
    for row in rows:
        entry = entries[row.label, f"{row.path}::{row.name}"]
        if row.change != "removed" and (row.change == "added" or entry.has_own_definition):
            continue
        side = base if row.change == "removed" else head
        via, origin = [entry.handler, *row.via], f"{row.path}:{row.line}"
        for client, line in side.routes.clients(entry):
            path, before = client
            for _, now in head.symbols(path, before.name):
                if now.body_hash == before.body_hash and not head.is_test_code(client):
                    at = line - before.line + now.line
                    affected = model.Affected(
                        now.name, path, at, len(via), "inferred", via, "requests", origin
                    )
                    yield Step(Symbol(path, now), affected)


def _is_newly_damaged(base: CodeIndex, head: CodeIndex, path: str) -> bool:
    is_code = head.language(path).level == "full" and path in base.files
    return is_code and bool(head.outline(path).problem) and not base.outline(path).problem


def _by_label(entries: list[Entry]) -> dict[tuple[str, str], list[Entry]]:
    """Two applications of one repository may have the same route."""
    by_label: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        by_label.setdefault((entry.kind, entry.label), []).append(entry)
    return by_label


def _is_edited(entry: Entry, edited: set[str]) -> bool:
    """Whether a handler that is a definition was edited; if it is a class, or a member of it."""
    inside = (key for key in entry.symbols if f"{key}.".startswith(f"{entry.handler}."))
    return entry.has_own_definition and not edited.isdisjoint(inside)


def _wiring(entry: Entry) -> tuple[object, ...]:
    """What an entry point runs, and the code of its handler if that is a callback."""
    own = [span.code for span in entry.spans if span.holds(entry.path, entry.line)]
    return {key.partition("::")[2] for key in entry.symbols}, len(entry.spans), own


def _edited_callback(entry: Entry, twins: list[Entry]) -> Span | None:
    known = {span.code for twin in twins for span in twin.spans}
    return next((span for span in entry.spans if span.code not in known), None)


def _lies_in(entry: Entry, targets: list[Edit]) -> bool:
    """Whether a handler that is a callback is part of what a "what if?" asks about."""
    rows = (edit.row for edit in targets if edit.row.how in ("", entry.label))
    names = (row.name for row in rows if row.path == entry.path)
    return any(name == MODULE or f"{entry.name}.".startswith(f"{name}.") for name in names)


class _Search:
    """Goes from a change to its users, nearest first, until every entry point is reached."""

    def __init__(self, entries: list[Entry], every: list[Entry]) -> None:
        self._entries = entries
        self._holders = {each.handler for each in every if not each.has_own_definition}
        self._registered_in: dict[str, list[Entry]] = {}
        for each in every:
            self._registered_in.setdefault(each.registered.path, []).append(each)
        self.reached: dict[int, list[str]] = {}  # the chain for each entry point, by its number
        self._by_symbol: dict[str, list[int]] = {}
        self._by_path: dict[str, list[tuple[Span, int]]] = {}
        for number, entry in enumerate(entries):
            for key in entry.symbols:
                self._by_symbol.setdefault(key, []).append(number)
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
                # A callback shares its first line with the router, which may hold other callbacks.
                is_router = row.line == span.first and row.via[0] in self._holders
                if span.holds(user.path, row.line) and not is_router:
                    self.reached.setdefault(number, row.via)
            for number in self._by_symbol.get(user.key, ()):
                is_handler = self._entries[number].handler == user.key
                self.reached.setdefault(number, row.via if is_handler else [user.key, *row.via])
        return [step for step in steps if leads_on(step) and not self._only_registers(step)]

    def _only_registers(self, step: Step) -> bool:
        """The code that adds a route does not run it, and neither do that code's users."""
        user, line = step.symbol, step.row.line
        entries = self._registered_in.get(user.path, ())
        return any(
            e.registered.holds(user.path, line) and user.key not in e.symbols for e in entries
        )


def _row(entry: Entry, change: model.Reach, via: Sequence[str] = ()) -> model.EntryPoint:
    return model.EntryPoint(
        entry.kind, entry.label, entry.name, entry.path, entry.line, change, [*via]
    )

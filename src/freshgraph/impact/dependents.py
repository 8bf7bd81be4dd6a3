"""The dependents of a change, nearest first, each with its chain back to a changed line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from freshgraph.impact.changes.edits import Edit
from freshgraph.impact.model import Affected, Evidence
from freshgraph.impact.upgrades import Upgraded
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.documents import Documents
from freshgraph.index.references import is_constructor
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.text import count

# Nobody reads further than this, and each step costs more than the last.
MOST_ROWS = 200

_STRENGTH: list[Evidence] = ["resolved", "inferred", "name"]
# These users are hurt by a change to the symbol itself, but not by one to what it uses.
_DEAD_ENDS = ("names", "mentions", "overrides", "imports", "sets", "stores")


class _Step(NamedTuple):
    symbol: Symbol
    row: Affected


class Dependents(NamedTuple):
    rows: list[Affected]
    callers: list[list[str]]  # for each edit, the direct users that the change did not touch
    notes: list[str]


def find_dependents(
    base: CodeIndex,
    head: CodeIndex,
    edits: list[Edit],
    depth: int,
    upgrades: Sequence[Upgraded] = (),
) -> Dependents:
    walk = _Walk(base, head, edits)
    first = [walk.first_steps(edit) for edit in edits]
    rows: dict[str, Affected] = {}
    # The change's own code goes first, so that a framework's many users do not crowd it out.
    stops = [
        _follow(walk, [step for steps in first for step in steps], rows, depth),
        _follow(walk, list(walk.upgrade_steps(upgrades)), rows, depth),
    ]
    notes = [note for note in stops if note][:1]
    return Dependents(sorted(rows.values(), key=_order), list(map(_callers, first)), notes)


def _follow(walk: "_Walk", level: list[_Step], rows: dict[str, Affected], depth: int) -> str:
    """Add these steps and what depends on them to `rows`. Returns a note if it stopped early."""
    for reached in range(1, depth + 1):
        onward = list(filter(_leads_on, _keep(level, rows)))
        if reached == depth or not onward:
            break
        if len(rows) > MOST_ROWS:
            return (
                f"Dependents were followed for {count(reached, 'step')} only, since there are"
                f" {len(rows):,} by then. Test selection has no such limit."
            )
        level = [after for step in onward for after in walk.next_steps(step)]
    return ""


class _Walk:
    def __init__(self, base: CodeIndex, head: CodeIndex, edits: list[Edit]) -> None:
        self._base, self._head = base, head
        self._documents = Documents(head)
        pairs = (pair for edit in edits if edit.row.change != "docs" for pair in edit.pairs)
        self._touched = {symbol.key for pair in pairs for symbol in pair if symbol}

    def first_steps(self, edit: Edit) -> list[_Step]:
        row = edit.row
        if row.change == "docs":
            return []
        via, origin = [f"{row.path}::{row.name}"], f"{row.path}:{edit.line}"
        steps = []
        for reference in filter(self._counts, self._direct(edit)):
            steps.append(_step(reference, _as_written(edit, reference, via), "resolved", origin))
        return steps

    def upgrade_steps(self, upgrades: Sequence[Upgraded]) -> Iterator[_Step]:
        """The code that uses an upgraded package, or one that depends on it."""
        routes = [(each, route) for each in upgrades for route in each.routes]
        seen = set()
        for upgraded, (chain, uses) in sorted(routes, key=lambda pair: len(pair[1].chain)):
            path = upgraded.row.path
            if (path, chain[0]) in seen:
                continue
            seen.add((path, chain[0]))
            via = [f"{path}::{package}" for package in chain]
            evidence: Evidence = "resolved" if len(chain) == 1 else "inferred"
            origin = f"{path}:{upgraded.line}"
            for user, line, kind in uses:
                if self._is_listed(user):
                    name = user.definition.name
                    yield _Step(
                        user, Affected(name, user.path, line, 1, evidence, via, kind, origin)
                    )

    def next_steps(self, step: _Step) -> Iterator[_Step]:
        via = [step.symbol.key, *step.row.via]
        for reference in self._head.references_to(step.symbol):
            if self._counts(reference) and reference.kind not in _DEAD_ENDS:
                yield _step(reference, via, step.row.evidence, step.row.origin, step.row.depth + 1)

    def _direct(self, edit: Edit) -> Iterator[Reference]:
        row = edit.row
        if row.kind in ("import", "export"):
            yield from self._head.outline_references.to_binding(row.path, row.name)
            return
        for before, after in edit.pairs:
            if after and (before or self._may_have_users(after)):
                yield from self._head.references_to(after)
            if before and (after is None or after.key != before.key):
                yield from self._left_behind(before)
        named = edit.before or edit.after
        if named is None or row.change == "added":
            return
        if row.was or named.definition.name == row.name:  # no document means a nested function
            yield from self._documents.mentions(named)

    def _may_have_users(self, added: Symbol) -> bool:
        """Whether unchanged code can use a new symbol: only by a name that the base mentions."""
        name = added.definition.short
        return name == MODULE or is_constructor(added) or bool(self._base.mentions.using(name))

    def _left_behind(self, gone: Symbol) -> Iterator[Reference]:
        """The users of a symbol in the base that are still there."""
        for reference in self._base.references_to(gone, graph=False):
            path, old = reference.source
            if twins := self._head.names(path).named(old.name):
                now = next((each for each in twins if each.body_hash == old.body_hash), twins[0])
                source = Symbol(path, now._replace(kind=old.kind))
                yield reference._replace(source=source, line=reference.line - old.line + now.line)
        if self._head.needs_graph(gone.path):
            yield from self._head.graph.references_to(gone)

    def _counts(self, reference: Reference) -> bool:
        return self._is_listed(reference.source)

    def _is_listed(self, user: Symbol) -> bool:
        return user.key not in self._touched and not self._head.is_test_code(user)


def _as_written(edit: Edit, reference: Reference, via: list[str]) -> list[str]:
    """The chain of a direct use. A line that still has the old name must not read as updated."""
    was = edit.row.was
    if not was or was.partition("::")[2] == edit.row.name:
        return via
    current = {after.key for _, after in edit.pairs if after}
    return via if reference.target.key in current else [was]


def _keep(level: list[_Step], rows: dict[str, Affected]) -> list[_Step]:
    """Add each new symbol to `rows`, by its strongest chain, and return those steps."""
    new = []
    for step in sorted(level, key=lambda s: (s.row.relation in _DEAD_ENDS, _order(s.row))):
        if step.symbol.key not in rows:
            rows[step.symbol.key] = step.row
            new.append(step)
    return new


def _callers(steps: list[_Step]) -> list[str]:
    ordered = sorted(steps, key=lambda step: _order(step.row))
    return list(dict.fromkeys(s.symbol.key for s in ordered if s.row.relation not in _DEAD_ENDS))


def _step(
    reference: Reference, via: list[str], so_far: Evidence, origin: str, depth: int = 1
) -> _Step:
    own: Evidence = "name" if reference.confidence == "guess" else reference.confidence
    evidence = max(own, so_far, key=_STRENGTH.index)
    path, definition = reference.source
    row = Affected(
        definition.name, path, reference.line, depth, evidence, via, reference.kind, origin
    )
    return _Step(reference.source, row)


def _leads_on(step: _Step) -> bool:
    """A statement in the body of a class or module is no part of what its users get."""
    is_body = step.symbol.definition.kind in ("class", "module") and step.row.relation != "inherits"
    return step.row.relation not in _DEAD_ENDS and not is_body


def _order(row: Affected) -> tuple[object, ...]:
    is_document = row.relation == "mentions"
    return row.depth, is_document, _STRENGTH.index(row.evidence), row.path, row.line, row.name

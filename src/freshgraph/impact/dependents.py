"""The dependents of a change, nearest first, each with its chain back to a changed line."""

from collections.abc import Iterator
from typing import NamedTuple

from freshgraph.impact.changes.rows import Edit
from freshgraph.impact.model import Affected, Evidence
from freshgraph.index.documents import Documents
from freshgraph.index.graph_edges import Graph
from freshgraph.index.references import Link, Links, is_constructor
from freshgraph.languages.program import Symbol
from freshgraph.outline import MODULE
from freshgraph.text import count

# Nobody reads further than this, and each step costs more than the last.
MOST_ROWS = 200

_STRENGTH: list[Evidence] = ["resolved", "inferred", "name"]
_DEAD_ENDS = ("names", "mentions", "overrides", "imports", "sets", "stores")


class _Step(NamedTuple):
    symbol: Symbol
    row: Affected


class Dependents:
    def __init__(self, base: Links, head: Links, graph: Graph, edits: list[Edit]) -> None:
        self._base, self._head, self._graph = base, head, graph
        self._project = head.project
        self._documents = Documents(self._project)
        self._edits = [edit for edit in edits if edit.row.change != "docs"]
        pairs = (pair for edit in self._edits for pair in (edit[1:3], *edit.inner))
        self._touched = {symbol.key for pair in pairs for symbol in pair if symbol}
        self._callers: dict[int, list[str]] = {}
        self.notes: list[str] = []

    def walk(self, depth: int) -> list[Affected]:
        rows: dict[str, Affected] = {}
        level = [step for edit in self._edits for step in self._first_steps(edit)]
        for reached in range(1, depth + 1):
            new = self._keep(level, rows)
            onward = [step for step in new if _leads_on(step)]
            if reached == depth or not onward:
                break
            if len(rows) > MOST_ROWS:
                self.notes.append(
                    f"Dependents were followed for {count(reached, 'step')} only, since there are"
                    f" {len(rows):,} by then. Test selection has no such limit."
                )
                break
            level = [after for step in onward for after in self._next_steps(step)]
        return sorted(rows.values(), key=_order)

    def callers_of(self, edit: Edit) -> list[str]:
        """After `walk`: the direct users that the change did not touch."""
        return self._callers.get(id(edit), [])

    def _keep(self, level: list[_Step], rows: dict[str, Affected]) -> list[_Step]:
        """Each symbol once, by its strongest chain."""
        new = []
        for step in sorted(level, key=lambda s: (s.row.relation in _DEAD_ENDS, _order(s.row))):
            if step.symbol.key not in rows:
                rows[step.symbol.key] = step.row
                new.append(step)
        return new

    def _first_steps(self, edit: Edit) -> list[_Step]:
        row, origin = edit.row, f"{edit.row.path}:{edit.line}"
        via = [f"{row.path}::{row.name}"]
        steps = [
            _step(link, via, "resolved", origin)
            for link in self._direct(edit)
            if self._counts(link)
        ]
        code = (
            s
            for s in sorted(steps, key=lambda s: _order(s.row))
            if s.row.relation not in _DEAD_ENDS
        )
        self._callers[id(edit)] = list(dict.fromkeys(step.symbol.key for step in code))
        return steps

    def _direct(self, edit: Edit) -> Iterator[Link]:
        row = edit.row
        if row.kind in ("import", "export"):
            yield from self._head.of_import(row.path, row.name)
            return
        for before, after in (edit[1:3], *edit.inner):
            if after and (before or self._was_named(after)):
                yield from self._users(after)
                yield from self._head.overrides(after)
            if before and (after is None or after.key != before.key):
                old = (*self._base.users(before), *self._base.overrides(before))
                yield from filter(None, map(self._in_head, old))
                yield from self._graph.users(before)
        named = edit.before or edit.after
        nested = named and not row.was and named.definition.name != row.name
        if named and not nested and row.change != "added":
            yield from self._documents.mentions(named)

    def _was_named(self, added: Symbol) -> bool:
        """Code that the change left alone can only use a new symbol by a name that it had."""
        name = added.definition.short
        return (
            name == MODULE
            or is_constructor(added.definition)
            or bool(self._base.project.mentions.using(name))
        )

    def _users(self, symbol: Symbol) -> Iterator[Link]:
        own = f"{symbol.path}::{symbol.definition.parent}"
        yield from (link for link in self._head.users(symbol) if link.user.key != own)
        yield from self._graph.users(symbol)

    def _in_head(self, link: Link) -> Link | None:
        """A user in the base, if it is still there."""
        path, old = link.user
        if path not in self._project.tree.files:
            return None
        found = self._project.program.outline(path).named(old.name)
        if not found:
            return None
        now = next((each for each in found if each.body_hash == old.body_hash), found[0])
        return link._replace(user=Symbol(path, now), line=link.line - old.line + now.line)

    def _next_steps(self, step: _Step) -> Iterator[_Step]:
        via = [step.symbol.key, *step.row.via]
        for link in self._users(step.symbol):
            # What only names a type is hurt by a change to that type, not to what the type uses.
            if self._counts(link) and link.relation not in _DEAD_ENDS:
                yield _step(link, via, step.row.evidence, step.row.origin)

    def _counts(self, link: Link) -> bool:
        untouched = link.user.key not in self._touched
        return untouched and link.sureness != "guess" and not self._project.is_test_code(link.user)


def _step(link: Link, via: list[str], so_far: Evidence, origin: str) -> _Step:
    own: Evidence = "name" if link.sureness == "guess" else link.sureness
    evidence = max(own, so_far, key=_STRENGTH.index)
    path, definition = link.user
    row = Affected(definition.name, path, link.line, len(via), evidence, via, link.relation, origin)
    return _Step(link.user, row)


def _leads_on(step: _Step) -> bool:
    """A statement in the body of a class or module is no part of what its users get."""
    is_body = step.symbol.definition.kind in ("class", "module") and step.row.relation != "inherits"
    return step.row.relation not in _DEAD_ENDS and not is_body


def _order(row: Affected) -> tuple[object, ...]:
    is_document = row.relation == "mentions"
    return row.depth, is_document, _STRENGTH.index(row.evidence), row.path, row.line, row.name

"""The dependents of a change, nearest first, each with its chain back to a changed line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from freshgraph.impact.changes.edits import Edit
from freshgraph.impact.dispatch import Condition, Dispatch
from freshgraph.impact.model import Affected, Evidence
from freshgraph.impact.upgrades import Upgraded
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.references import is_constructor
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.text import count

# Nobody reads further than this, and each step costs more than the last.
MOST_ROWS = 200

_STRENGTH: list[Evidence] = ["resolved", "inferred", "name"]
# These users are hurt by a change to the symbol itself, but not by one to what it uses.
_DEAD_ENDS = ("names", "mentions", "overrides", "imports", "sets", "stores")


class Step(NamedTuple):
    symbol: Symbol
    row: Affected
    condition: Condition | None = None  # what its own callers must meet to be affected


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
    clients: Sequence[Step] = (),
) -> Dependents:
    walk = Walk(base, head, edits)
    first = [walk.first_steps(edit) for edit in edits]
    rows: dict[str, Affected] = {}
    # The change's own code goes first, so that a framework's many users do not crowd it out.
    stops = [
        _follow(walk, [step for steps in first for step in steps], rows, depth),
        _follow(walk, list(walk.upgrade_steps(upgrades)), rows, depth),
    ]
    for level in range(1, depth + 1):
        _follow(
            walk, [step for step in clients if step.row.depth == level], rows, depth - level + 1
        )
    notes = [note for note in stops if note][:1]
    return Dependents(sorted(rows.values(), key=_order), list(map(_callers, first)), notes)


def _follow(walk: "Walk", level: list[Step], rows: dict[str, Affected], depth: int) -> str:
    """Add these steps and what depends on them to `rows`. Returns a note if it stopped early."""
    followed: set[tuple[str, Condition | None]] = {(key, None) for key in rows}
    for reached in range(1, depth + 1):
        onward = _keep(level, rows, followed)
        if reached == depth or not onward:
            break
        if len(rows) > MOST_ROWS:
            return (
                f"Dependents were followed for {count(reached, 'step')} only, since there are"
                f" {len(rows):,} by then. Test selection has no such limit."
            )
        level = [after for step in onward for after in walk.next_steps(step)]
    return ""


class Walk:
    """The steps from a change to its users. The code of `edits` is never one of those."""

    def __init__(self, base: CodeIndex, head: CodeIndex, edits: list[Edit]) -> None:
        self._base, self._head = base, head
        self._dispatch = Dispatch(head)
        pairs = (pair for edit in edits if edit.row.change != "docs" for pair in edit.pairs)
        self._touched = {symbol.key for pair in pairs for symbol in pair if symbol}

    def first_steps(self, edit: Edit) -> list[Step]:
        row = edit.row
        if row.change == "docs":
            return []
        via, origin = [f"{row.path}::{row.name}"], f"{row.path}:{edit.line}"
        steps = []
        for reference in filter(self._counts, self._direct(edit)):
            step = _step(reference, _as_written(edit, reference, via), "resolved", origin)
            steps.append(step._replace(condition=self._dispatch.condition_of(reference)))
        return steps

    def upgrade_steps(self, upgrades: Sequence[Upgraded]) -> Iterator[Step]:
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
                    yield Step(
                        user, Affected(name, user.path, line, 1, evidence, via, kind, origin)
                    )

    def next_steps(self, step: Step) -> Iterator[Step]:
        row, dispatch = step.row, self._dispatch
        via = [step.symbol.key, *row.via]
        for reference in self._head.references_to(step.symbol):
            # A type that stops fitting its interface hurts whoever only names it, too.
            is_hurt = reference.kind not in _DEAD_ENDS or row.relation == "implements"
            if not (is_hurt and self._counts(reference)):
                continue
            if step.condition and not dispatch.passes(step.condition, reference):
                continue
            inherited = step.condition and dispatch.handed_on(step.condition, reference)
            after = _step(reference, via, row.evidence, row.origin, row.depth + 1)
            yield after._replace(condition=inherited or dispatch.condition_of(reference))

    def _direct(self, edit: Edit) -> Iterator[Reference]:
        row = edit.row
        if row.kind in ("import", "export"):
            yield from self._head.outline_references.to_binding(row.path, row.name)
            return
        if edit.before is None and edit.after:
            yield from self._implementers(edit.after)
        for before, after in edit.pairs:
            if after and (before or self._may_have_users(after)):
                yield from self._head.references_to(after)
            if before and (after is None or after.key != before.key):
                yield from self._left_behind(before)
        named = edit.before or edit.after
        if named is None or row.change == "added":
            return
        if row.was or named.definition.name == row.name:  # no document means a nested function
            yield from self._head.documents.mentions(named)

    def _may_have_users(self, added: Symbol) -> bool:
        """Whether unchanged code can use a new symbol: only by a name that the base mentions."""
        path, name = added.path, added.definition.short
        if name != MODULE:
            return is_constructor(added) or bool(self._base.mentions.using(name))
        return _concerns_importers(self._head, path)

    def _implementers(self, added: Symbol) -> Iterator[Reference]:
        """The types that have to supply a new member of an interface or an abstract class."""
        head, member = self._head, added.definition
        owner = head.owner(added) if member.parent else None
        if owner is None:
            return
        is_declared_only = owner.definition.kind == "interface" and not member.body_hash
        if not (is_declared_only or member.has("abstract")):
            return
        for heir in (*head.descendants(owner), *self._fitting_before(owner)):
            provided = head.member(heir, member.short).symbols
            if heir.definition.kind != "interface" and all(s.key == added.key for s in provided):
                yield Reference(heir, added, heir.definition.line, "implements", "resolved")

    def _fitting_before(self, interface: Symbol) -> Iterator[Symbol]:
        """The types that fitted an interface in the base without naming it."""
        base, (path, definition) = self._base, interface
        for member in base.names(path).members(definition.name)[:1]:
            for method in base.outline_references.implementing(Symbol(path, member)):
                if owner := base.owner(method):
                    yield from self._head.symbols(owner.path, owner.definition.name)

    def _left_behind(self, gone: Symbol) -> Iterator[Reference]:
        """The users of a symbol in the base that are still there."""
        if gone.definition.name == MODULE and not _concerns_importers(self._base, gone.path):
            return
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


def _concerns_importers(index: CodeIndex, path: str) -> bool:
    """Where an import names a folder, one file more or less only matters if it runs on loading."""
    is_in_package = index.language(path).folder_is_module
    return not is_in_package or index.selection_rules(path).joins_folder(path)


def _as_written(edit: Edit, reference: Reference, via: list[str]) -> list[str]:
    """The chain of a direct use. A line that still has the old name must not read as updated."""
    was = edit.row.was
    if not was or was.partition("::")[2] == edit.row.name:
        return via
    current = {after.key for _, after in edit.pairs if after}
    return via if reference.target.key in current else [was]


def _keep(
    level: list[Step], rows: dict[str, Affected], followed: set[tuple[str, Condition | None]]
) -> list[Step]:
    """Add each new symbol to `rows`, by its strongest chain, and return the steps to follow.

    A symbol is followed once for each condition under which it is reached.
    """
    onward = []
    for step in sorted(level, key=lambda s: (s.row.relation in _DEAD_ENDS, _order(s.row))):
        key = step.symbol.key
        rows.setdefault(key, step.row)
        if leads_on(step) and followed.isdisjoint([(key, None), (key, step.condition)]):
            followed.add((key, step.condition))
            onward.append(step)
    return onward


def _callers(steps: list[Step]) -> list[str]:
    ordered = sorted(steps, key=lambda step: _order(step.row))
    return list(dict.fromkeys(s.symbol.key for s in ordered if s.row.relation not in _DEAD_ENDS))


def _step(
    reference: Reference, via: list[str], so_far: Evidence, origin: str, depth: int = 1
) -> Step:
    own: Evidence = "name" if reference.confidence == "guess" else reference.confidence
    evidence = max(own, so_far, key=_STRENGTH.index)
    path, definition = reference.source
    row = Affected(
        definition.name, path, reference.line, depth, evidence, via, reference.kind, origin
    )
    return Step(reference.source, row)


def leads_on(step: Step) -> bool:
    """A statement in the body of a class or module is no part of what its users get."""
    is_body = step.symbol.definition.kind in ("class", "module")
    if is_body:
        return step.row.relation in ("inherits", "implements", "includes", "runs")
    return step.row.relation not in _DEAD_ENDS


def _order(row: Affected) -> tuple[object, ...]:
    is_document = row.relation == "mentions"
    return row.depth, is_document, _STRENGTH.index(row.evidence), row.path, row.line, row.name

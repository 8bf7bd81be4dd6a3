"""Putting the safe set in order, and choosing the short list from it."""

from typing import NamedTuple

from freshgraph.impact import likely
from freshgraph.impact.changes import Edit
from freshgraph.impact.likely import Candidate, Ranking
from freshgraph.impact.links import Links
from freshgraph.impact.model import SelectedTest
from freshgraph.impact.safety.selection import Selector

_FOR_EACH_SYMBOL = 3
_ALL_STEPS = 1200  # of searching, shared among the changed symbols
_MOST_MEMBERS = 20


class Picked(NamedTuple):
    tests: list[SelectedTest]
    all_tests: str | None
    notes: list[str]
    by_edit: dict[int, list[str]]

    def of(self, edit: Edit) -> list[str]:
        return self.by_edit.get(id(edit), [])


def pick(selector: Selector, links: tuple[Links, Links], edits: list[Edit]) -> Picked:
    reasons = dict(selector.reasons)
    if selector.all_tests:
        reasons = dict.fromkeys(links[1].project.tests, "every test is selected") | reasons
    scores = dict.fromkeys(selector.own, 2.0)
    short, by_edit, best = set(selector.own), {}, dict.fromkeys(selector.own, 2.0)
    edits = [edit for edit in edits if edit.row.change != "docs" and reasons]
    rankings = Ranking(links[0]), Ranking(links[1])
    steps = max(1, min(likely.STEPS, _ALL_STEPS // max(1, len(edits))))
    for edit in edits:
        ranked = _ranked(selector, rankings, edit, steps, reasons)
        chosen = likely.short_list(ranked, _FOR_EACH_SYMBOL)
        by_edit[id(edit)] = [each.path for each in chosen]
        short.update(each.path for each in chosen[: 1 if len(edits) > _FOR_EACH_SYMBOL else None])
        for each in ranked:
            share = each.score / ranked[0].score
            scores[each.path] = scores.get(each.path, 0.0) + share
            if each.reaches and share > best.get(each.path, 0.0):
                best[each.path], reasons[each.path] = share, each.why
    order = sorted(reasons, key=lambda path: (path not in short, -scores.get(path, 0.0), path))
    short = short or set(order[:_FOR_EACH_SYMBOL] if not selector.all_tests else ())
    tests = [SelectedTest(path, path in short, reasons[path]) for path in order]
    return Picked(tests, selector.all_tests, list(dict.fromkeys(selector.notes)), by_edit)


def _ranked(
    selector: Selector,
    rankings: tuple[Ranking, Ranking],
    edit: Edit,
    steps: int,
    chosen: dict[str, str],
) -> list[Candidate]:
    """The selected tests that may reach one changed symbol, best first."""
    found: dict[str, Candidate] = {}
    pairs = [edit[1:3], *edit.inner[:_MOST_MEMBERS]]
    for before, after in pairs:
        sides = [(1, after), (0, before if after is None or edit.row.was else None)]
        for side, symbol in sides:
            for each in rankings[side].of(symbol, max(1, steps // len(pairs))) if symbol else ():
                if each.path not in found or each.score > found[each.path].score:
                    found[each.path] = each
    before = edit.before if edit.row.kind not in ("import", "export") else None
    name = before.definition.name if before and edit.row.was else edit.row.name
    safe = selector.of_symbol(before.path, name) if before else None
    if before and safe is not None:
        for path in safe:
            found.setdefault(path, Candidate(path, 1e-6, "", False))
        for path in selector.ran(before.path, name):
            score = found[path].score if path in found else 0.0
            found[path] = Candidate(path, score + 10, f"ran `{name}` when it was observed", True)
    allowed = set(safe or ())
    usable = (
        c
        for c in found.values()
        if c.path in allowed or (c.reaches and (safe is None or c.path in selector.own))
    )
    return sorted((c for c in usable if c.path in chosen), key=lambda c: (-c.score, c.path))

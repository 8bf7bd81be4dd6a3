"""Putting the safe set in order, and choosing the short list from it."""

from collections.abc import Iterator
from typing import NamedTuple

from freshgraph.impact.changes.edits import Edit
from freshgraph.impact.model import Affected, Blind, SelectedTest
from freshgraph.index.code_index import CodeIndex
from freshgraph.outline import MODULE
from freshgraph.selection.likeness import is_named_after, likeness
from freshgraph.selection.ranking import STEPS, Candidate, Ranking, best_of, short_list
from freshgraph.selection.selector import Selector

EVERY_TEST = "every test is selected"

_FOR_EACH_SYMBOL = 3
_ALL_STEPS = 1200  # of searching, shared among the changed symbols
_MOST_EDITS = 400
_JUST_BELOW = 0.999
# The least score of a test in the safe set, and of one that starts the program, which runs more
# of it. A chain of references scores about 1, and a recorded run outweighs any number of those.
_MAY_REACH, _STARTS_PROGRAM, _OBSERVED = 1e-6, 1e-2, 10.0


class Picked(NamedTuple):
    tests: list[SelectedTest]
    all_tests: str | None
    notes: list[str]
    by_edit: dict[tuple[str, str, str], list[str]]  # only for edits that some test may reach
    observed: list[Affected]  # likely tests that ran a changed function by a way that no use shows
    blind: list[Blind]

    def of(self, edit: Edit) -> list[str]:
        whole = edit.row.path, edit.row.name, ""  # the key of a file that is not code
        return self.by_edit.get(_key(edit)) or self.by_edit.get(whole, [])

    def may_reach(self, edit: Edit) -> bool:
        # These are put to work through their class or file, by code that need not name them.
        is_indirect = edit.row.kind in ("attribute", "export", "import", "module")
        return _key(edit) in self.by_edit or bool(self.tests and (is_indirect or self.all_tests))


def pick(selector: Selector, sides: tuple[CodeIndex, CodeIndex], edits: list[Edit]) -> Picked:
    everything = sides[1].tests if selector.all_tests else []
    reasons = dict.fromkeys(everything, EVERY_TEST) | selector.reasons
    edits = [
        edit
        for edit in edits
        if edit.row.change != "docs" and (reasons or edit.before is edit.after)
    ]
    picker = _Picker(selector, sides, set(reasons), len(edits))
    scores = dict.fromkeys(selector.own, 2.0)
    short, strongest, by_edit = set(scores), dict(scores), {}
    observed: dict[str, Affected] = {}
    for number, edit in enumerate(edits):
        ranked = picker.ranked(edit, search=number < _MOST_EDITS)
        best = [each.path for each in short_list(ranked, _FOR_EACH_SYMBOL)]
        if ranked:
            by_edit[_key(edit)] = [e.path for e in ranked[: len(best)] if _is_telling(e, edit)]
        reasons = {each.path: each.why for each in ranked} | reasons
        short.update(best[:2] if len(edits) > _FOR_EACH_SYMBOL else best)
        share = 1.0
        for each in ranked:
            if each.path in best and each.observed and not each.sure:
                observed.setdefault(each.path, _observed_row(each.path, edit))
            # Shares fall along the list, so that a single edit's tests keep their order.
            share = min(share * _JUST_BELOW, each.score / ranked[0].score)
            scores[each.path] = scores.get(each.path, 0.0) + share
            if each.why and share > strongest.get(each.path, 0.0):
                strongest[each.path], reasons[each.path] = share, each.why
    for path, ranked in picker.ranked_files():
        best = by_edit[path, MODULE, ""] = [c.path for c in short_list(ranked, _FOR_EACH_SYMBOL)]
        short.update(best)
        for each in ranked:
            scores[each.path] = scores.get(each.path, 0.0) + each.score / ranked[0].score
    order = sorted(reasons, key=lambda path: (path not in short, -scores.get(path, 0.0), path))
    short = short or set(() if selector.all_tests else order[:_FOR_EACH_SYMBOL])
    tests = [
        SelectedTest(path, path in short, reasons[path], ids=selector.ids(path)) for path in order
    ]
    notes = list(dict.fromkeys(selector.notes))
    blind = [Blind(spot.path, spot.line, spot.reason) for spot in selector.blind]
    return Picked(tests, selector.all_tests, notes, by_edit, list(observed.values()), blind)


def _is_telling(test: Candidate, edit: Edit) -> bool:
    """Whether there is more reason to name a test beside a symbol than that it is selected."""
    if edit.row.change == "added":
        return test.sure
    is_namesake = is_named_after(test.path, edit.row.name) or likeness(test.path, edit.row.path) > 0
    return bool(test.why) or is_namesake


def _key(edit: Edit) -> tuple[str, str, str]:
    return edit.row.path, edit.row.name, edit.row.change


def _observed_row(test: str, edit: Edit) -> Affected:
    path, name = edit.row.path, edit.row.name
    return Affected(
        MODULE, test, 1, 1, "observed", [f"{path}::{name}"], "ran", f"{path}:{edit.line}"
    )


class _Picker:
    def __init__(
        self, selector: Selector, sides: tuple[CodeIndex, CodeIndex], chosen: set[str], edits: int
    ) -> None:
        self._selector, self._chosen, self._own = selector, chosen, set(selector.own)
        self._old, self._new = map(Ranking, sides)
        self._steps = max(1, min(STEPS, _ALL_STEPS // max(1, edits)))

    def ranked(self, edit: Edit, search: bool) -> list[Candidate]:
        """The selected tests that may reach one changed symbol, best first."""
        found = self._within_reach(edit, self._searched(edit) if search else {})
        # A test that changes together with code that it leads to is most likely written for it.
        top = max((each.score for each in found), default=0.0)
        ranked = (
            each._replace(score=each.score + top) if self._is_partner(each) else each
            for each in found
            if each.path in self._chosen
        )
        first = self._for_target(edit, top or 1.0) if search else ()
        return best_of([*first, *ranked])

    def ranked_files(self) -> Iterator[tuple[str, list[Candidate]]]:
        """For each changed file that is not code, the tests of the code that opens it."""
        opening = list(self._selector.opening.items())[:_MOST_EDITS]
        steps = max(1, min(self._steps, _ALL_STEPS // max(1, len(opening))))
        for path, symbols in opening:
            yield path, [each for each in self._old.of(symbols, steps) if each.path in self._chosen]

    def _is_partner(self, test: Candidate) -> bool:
        return test.path in self._own and test.score > _MAY_REACH

    def _searched(self, edit: Edit) -> dict[str, Candidate]:
        now = [after for _, after in edit.pairs if after]
        then = [before for before, after in edit.pairs if before and (not after or edit.row.was)]
        candidates = [*self._new.of(now, self._steps), *self._old.of(then, self._steps)]
        return {each.path: each for each in best_of(candidates)}

    def _for_target(self, edit: Edit, top: float) -> Iterator[Candidate]:
        """If the user named it as a target, the tests that `explain` gives, scored first."""
        if edit.after is None or edit.after is not edit.before:
            return
        if self._selector.ran(edit.row.path, edit.row.name):  # a recorded run knows better
            return
        for rank, test in enumerate(self._new.likeliest(edit.after, _FOR_EACH_SYMBOL), 1):
            yield test._replace(score=top + top / rank)

    def _within_reach(self, edit: Edit, found: dict[str, Candidate]) -> list[Candidate]:
        """The candidates that the safe set confirms, and the rest of that set with a low score."""
        row, before = edit.row, edit.before
        name = before.definition.name if before and row.was else row.name
        known = before is not None and row.kind not in ("import", "export")
        safe = self._selector.of_symbol(before.path, name) if before and known else None
        if before is None or safe is None:
            vouched = self._own if self._selector.all_tests else self._chosen
            return [
                each for each in found.values() if each.sure or (each.why and each.path in vouched)
            ]
        outside = set(self._selector.from_outside())
        # The base knows nothing of a changed test, or of who uses a symbol in its new place.
        news = (
            each for each in found.values() if each.path in self._own or (row.was and each.sure)
        )
        kept = {each.path: each for each in news if each.why}
        for path in safe:
            floor = _STARTS_PROGRAM if path in outside else _MAY_REACH
            each = found.get(path) or Candidate(path, floor)
            kept[path] = each._replace(score=max(each.score, floor))
        for path in self._selector.ran(before.path, name):
            why = f"ran `{name}` when it was observed"
            kept[path] = kept[path]._replace(
                score=kept[path].score + _OBSERVED, why=why, observed=True
            )
        return list(kept.values())

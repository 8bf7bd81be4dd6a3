"""The shortest chain between two subjects."""

from collections.abc import Iterator

from freshgraph.query.atlas import Atlas, Subject
from freshgraph.query.relations import Step, steps_from, steps_into

_Key = tuple[str, str]
# Finding a subject's users reads every file that names it; what it uses is in its own.
_BACKWARD_COST = 4


class _Side:
    """A breadth-first search from one end."""

    def __init__(self, start: Subject, *, forward: bool, backward: bool) -> None:
        self.forward, self.backward = forward, backward
        self.edge = [start]
        self.came: dict[_Key, tuple[Step, _Key] | None] = {start.key: None}

    def advance(self, atlas: Atlas) -> Iterator[_Key]:
        """Go one level further, yielding each subject as it is first reached."""
        level, self.edge = self.edge, []
        for subject in level:
            for step, reached in self._around(atlas, subject):
                if reached.key not in self.came:
                    self.came[reached.key] = step, subject.key
                    self.edge.append(reached)
                    yield reached.key

    def back_from(self, key: _Key) -> Iterator[Step]:
        while came := self.came[key]:
            step, key = came
            yield step

    def _around(self, atlas: Atlas, subject: Subject) -> list[tuple[Step, Subject]]:
        out = steps_from(atlas, subject) if self.forward else []
        into = steps_into(atlas, subject) if self.backward else []
        around = [*((step, step.target) for step in out), *((step, step.source) for step in into)]
        # Of chains that are equally short, one of calls tells most.
        return sorted(around, key=lambda pair: pair[0].relation != "calls")


def shortest(atlas: Atlas, start: Subject, end: Subject, *, directed: bool) -> list[Step] | None:
    """Its steps from start to end, each with its own direction; None when there is no chain."""
    if start.key == end.key:
        return []
    ahead = _Side(start, forward=True, backward=not directed)
    behind = _Side(end, forward=not directed, backward=True)
    cost = _BACKWARD_COST if directed else 1
    while ahead.edge and behind.edge:
        cheaper = len(ahead.edge) <= len(behind.edge) * cost
        side, other = (ahead, behind) if cheaper else (behind, ahead)
        # Sides take whole levels in turn, so the first meeting is a shortest one.
        if met := next((key for key in side.advance(atlas) if key in other.came), None):
            return [*reversed([*ahead.back_from(met)]), *behind.back_from(met)]
    return None

"""The shortest chain between two symbols, by breadth-first search from both ends."""

from collections.abc import Iterator, Sequence
from itertools import product

from freshgraph.languages.registry import language_of
from freshgraph.languages.target import Symbol
from freshgraph.query import explanation
from freshgraph.query.graph_view import GraphView, Step

# Finding a symbol's users reads every file that names it, while its uses are in its own file.
_BACKWARD_COST = 4


def first_chain(
    view: GraphView, starts: Sequence[Symbol], ends: Sequence[Symbol], *, directed: bool
) -> tuple[Symbol, Symbol, list[Step] | None]:
    """The likeliest start and end that a chain joins, and that chain. Each list is best first."""
    places = product(range(len(starts)), range(len(ends)))
    for first, last in sorted(places, key=sum):
        start, end = starts[first], ends[last]
        if steps := shortest_path(view, start, end, directed=directed):
            return start, end, steps
    return starts[0], ends[0], [] if starts[0].key == ends[0].key else None


def shortest_path(
    view: GraphView, start: Symbol, end: Symbol, *, directed: bool
) -> list[Step] | None:
    """The steps from start to end, each with its own direction; None when there is no chain."""
    if start.key == end.key:
        return []
    if step := _single_step(view, start, end):
        return [step]
    ahead = _Search(view, start, forward=True, backward=not directed)
    behind = _Search(view, end, forward=not directed, backward=True)
    cost = _BACKWARD_COST if directed else 1
    while ahead.frontier and behind.frontier:
        side, other = behind, ahead
        if len(ahead.frontier) <= len(behind.frontier) * cost:
            side, other = ahead, behind
        # The sides take whole levels in turn, so they first meet on a shortest chain.
        for key in side.advance():
            if key in other.came_by:
                return [*reversed(ahead.steps_back(key)), *behind.steps_back(key)]
    return None


def _single_step(view: GraphView, start: Symbol, end: Symbol) -> Step | None:
    """An override or a mention. No longer chain goes through one, since neither runs its target."""
    steps = []
    if language_of(start.path).is_document:
        steps = explanation.documents(view, end)
    elif start.definition.short == end.definition.short:
        steps = view.steps_from(start)
    return next((step for step in steps if step.ends == (start.key, end.key)), None)


def neighbours(
    view: GraphView, symbol: Symbol, *, forward: bool, backward: bool
) -> list[tuple[Step, Symbol]]:
    """Each step that a chain can take from a symbol, with where it leads."""
    steps = []
    if forward:
        steps += [(step, step.target) for step in view.steps_from(symbol, overrides=False)]
        steps += [(_containment(symbol, member), member) for member in view.members(symbol)]
    if backward:
        into = view.steps_into(symbol)
        steps += [(s, s.source) for s in into if forward or s.relation != "overrides"]
        if holder := view.holder(symbol):
            steps.append((_containment(holder, symbol), holder))
    # Of chains that are equally short, one of sure calls tells most.
    return sorted(
        steps, key=lambda pair: (pair[0].relation != "calls", pair[0].evidence != "resolved")
    )


def _containment(holder: Symbol, member: Symbol) -> Step:
    relation = "method" if member.definition.kind == "method" else "contains"
    line = member.definition.line if member.path == holder.path else holder.definition.line
    return Step(holder, member, line, relation, "resolved")


class _Search:
    def __init__(self, view: GraphView, start: Symbol, *, forward: bool, backward: bool) -> None:
        self._view, self._forward, self._backward = view, forward, backward
        self.frontier = [start]
        self.came_by: dict[str, tuple[Step, str] | None] = {start.key: None}

    def advance(self) -> Iterator[str]:
        """Go one level further, yielding the key of each symbol as it is first reached."""
        level, self.frontier = self.frontier, []
        for symbol in level:
            around = neighbours(self._view, symbol, forward=self._forward, backward=self._backward)
            for step, reached in around:
                if reached.key not in self.came_by:
                    self.came_by[reached.key] = step, symbol.key
                    self.frontier.append(reached)
                    yield reached.key

    def steps_back(self, key: str) -> list[Step]:
        steps = []
        while came_by := self.came_by[key]:
            step, key = came_by
            steps.append(step)
        return steps

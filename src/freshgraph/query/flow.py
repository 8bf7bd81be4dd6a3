"""Chains of references that answer a question about flow."""

from collections.abc import Container

from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.query.graph_view import IMPORTS, GraphView, Step
from freshgraph.query.search import Hit, Search

_MOST_CHAINS = 4
_STARTS, _ENDS = 10, 8  # the best matches of each end that a chain may join
_LONGEST = 5  # steps from a match onward
_MOST_VISITED = 60  # symbols, in the search from one match
_CALLERS = 2  # steps back from a match, to show how it is reached
_NOT_FLOW = (*IMPORTS, "overrides", "inherits")

Chain = list[Step]


class Flows:
    def __init__(self, view: GraphView, search: Search) -> None:
        self._view, self._search = view, search
        self._onward: dict[str, list[Step]] = {}

    def chains(self, hits: list[Hit]) -> list[Chain]:
        """A few chains through the best matches, the most telling first."""
        if ends := self._search.question.ends:
            starts, goals = map(self._search.hits_of, ends)
            if chains := self._between(starts[:_STARTS], goals[:_ENDS]):
                return chains
        return self._distinct([self._through(hit.symbol) for hit in hits[:_MOST_CHAINS]])

    def _between(self, starts: list[Hit], goals: list[Hit]) -> list[Chain]:
        """From matches of a question's start to matches of its end."""
        worth = {hit.symbol.key: hit.score / goals[0].score for hit in goals}
        scored = []
        for hit in starts:
            chains = self._reaching(hit.symbol, worth)
            if best := max(chains, key=lambda c: _worth_of(c, worth), default=None):
                scored.append((hit.score / starts[0].score + _worth_of(best, worth), best))
        scored.sort(key=lambda pair: -pair[0])
        return self._distinct([chain for _, chain in scored])

    def _reaching(self, start: Symbol, goals: Container[str]) -> list[Chain]:
        """The shortest chain to each goal that lies near."""
        chains: dict[str, Chain] = {start.key: []}
        queue = [start]
        for visited, symbol in enumerate(queue):  # it grows
            if visited == _MOST_VISITED or len(chains[symbol.key]) == _LONGEST:
                break
            for step in self._steps_from(symbol):
                if step.target.key not in chains:
                    chains[step.target.key] = [*chains[symbol.key], step]
                    queue.append(step.target)
        return [chain for key, chain in chains.items() if chain and key in goals]

    def _through(self, symbol: Symbol) -> Chain:
        """Its most relevant callers, and then what it calls for as long as that is relevant."""
        relevance = self._search.relevance
        chain: Chain = []
        seen, first, last = {symbol.key}, symbol, symbol
        for _ in range(_CALLERS):
            steps = [s for s in self._view.steps_into(first) if self._is_flow(s, s.source)]
            steps = [step for step in steps if step.source.key not in seen]
            if not steps:
                break
            chain.insert(0, max(steps, key=lambda s: (relevance(s.source), s.relation == "calls")))
            first = chain[0].source
            seen.add(first.key)
        while len(chain) < _LONGEST:
            steps = [s for s in self._steps_from(last) if s.relation == "calls"]
            steps = [s for s in steps if s.target.key not in seen and relevance(s.target)]
            if not steps:
                break
            chain.append(max(steps, key=lambda step: relevance(step.target)))
            last = chain[-1].target
            seen.add(last.key)
        return chain

    def _steps_from(self, symbol: Symbol) -> list[Step]:
        if symbol.key not in self._onward:
            steps = self._view.steps_from(symbol, overrides=False)
            self._onward[symbol.key] = [step for step in steps if self._is_flow(step, step.target)]
        return self._onward[symbol.key]

    def _is_flow(self, step: Step, other: Symbol) -> bool:
        """Whether a step to or from `other` can carry control or data in shipped code."""
        if step.relation in _NOT_FLOW or other.definition.name == MODULE:
            return False
        if step.relation == "references" and step.target.definition.kind != "variable":
            return False  # an annotation with a type; a variable there may inject something
        return self._view.index.is_shipped(other.path) and not other.definition.test

    def _distinct(self, chains: list[Chain]) -> list[Chain]:
        """Without those that are part of another, or that start and end like an earlier one."""
        kept: list[Chain] = []
        for chain in filter(None, chains):
            own = {step.ends for step in chain}
            if any(own <= {step.ends for step in other} for other in kept):
                continue
            kept = [other for other in kept if not {step.ends for step in other} <= own] + [chain]
        return kept[:_MOST_CHAINS]


def _worth_of(chain: Chain, worth: dict[str, float]) -> float:
    """How well it ends, and how much else on the way fits the question's end."""
    passed = sum(worth.get(step.target.key, 0.0) for step in chain[:-1])
    return worth[chain[-1].target.key] + passed / 2 - len(chain) / 20

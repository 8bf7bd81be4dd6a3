"""Chains of references that answer a question about flow."""

from collections.abc import Container

from freshgraph.languages.registry import language_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.query.graph_view import IMPORTS, GraphView, Step
from freshgraph.query.search import Hit, Search

_MOST_CHAINS = 4
_STARTS, _ENDS = 15, 10  # the best matches of each end that a chain may join
_FAR_STARTS = 3  # on another platform than the ends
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
        chains = []
        if ends := self._search.question.ends:
            starts, goals = (self._shipped(self._search.hits_of(terms)) for terms in ends)
            chains = self._between(starts, goals[:_ENDS], hits)
        for hit in hits[:_MOST_CHAINS]:
            passed = {key for chain in chains for step in chain for key in step.ends}
            if hit.symbol.key not in passed:
                chains.append(self._through(hit.symbol))
        return _without_repeats(self._distinct(chains))

    def _shipped(self, hits: list[Hit]) -> list[Hit]:
        return [hit for hit in hits if self._is_shipped_code(hit.symbol)]

    def _between(self, starts: list[Hit], goals: list[Hit], whole: list[Hit]) -> list[Chain]:
        """From matches of a question's start to matches of its end."""
        # Of a client's chains to its server one is enough, since all pass the same routes.
        platforms = {language_of(hit.symbol.path).platform for hit in goals}
        near = [hit for hit in starts if language_of(hit.symbol.path).platform in platforms]
        far = [hit for hit in starts if hit not in near]
        across = self._best_chains(far[:_FAR_STARTS], goals, whole)[:1]
        return (
            self._best_chains(near[:_STARTS], goals, whole)[: _MOST_CHAINS - len(across)] + across
        )

    def _best_chains(self, starts: list[Hit], goals: list[Hit], whole: list[Hit]) -> list[Chain]:
        worth, overall = _shares(goals), _shares(whole)
        scored = []
        for hit in starts:
            chains = self._reaching(hit.symbol, worth)
            if best := max(chains, key=lambda c: _worth_of(c, worth), default=None):
                fit = hit.score / starts[0].score + overall.get(hit.symbol.key, 0.0)
                scored.append((fit + _worth_of(best, worth), best))
        # Functions of one file tend to take the same way, so each file gives only its best chain.
        by_file: dict[str, Chain] = {}
        for _, chain in sorted(scored, key=lambda pair: -pair[0]):
            by_file.setdefault(chain[0].source.path, chain)
        return [self._with_caller(chain) for chain in self._distinct([*by_file.values()])]

    def _with_caller(self, chain: Chain) -> Chain:
        """The chain with the most relevant call that leads to it, if there is one."""
        first, inside = chain[0].source, {step.target.key for step in chain}
        steps = self._view.steps_into(first)
        calls = (s for s in steps if s.relation == "calls" and s.evidence == "resolved")
        calls = (s for s in calls if self._is_flow(s, s.source) and s.source.key not in inside)
        best = max(calls, key=lambda step: self._search.relevance(step.source), default=None)
        return [best, *chain] if best else chain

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
        if step.relation in _NOT_FLOW:
            return False
        if step.relation == "references" and step.target.definition.kind != "variable":
            return False  # an annotation with a type; a variable there may inject something
        return self._is_shipped_code(other)

    def _is_shipped_code(self, symbol: Symbol) -> bool:
        path, definition = symbol
        return (
            self._view.index.is_shipped(path) and definition.name != MODULE and not definition.test
        )

    def _distinct(self, chains: list[Chain]) -> list[Chain]:
        """Without those that are part of another."""
        kept: list[Chain] = []
        for chain in filter(None, chains):
            own = {step.ends for step in chain}
            if any(own <= {step.ends for step in other} for other in kept):
                continue
            kept = [other for other in kept if not {step.ends for step in other} <= own] + [chain]
        return kept[:_MOST_CHAINS]


def _without_repeats(chains: list[Chain]) -> list[Chain]:
    """End each chain where it joins an earlier one, unless it leads to that one's start."""
    shown: set[tuple[str, str]] = set()
    kept: list[Chain] = []
    for chain in chains:
        own = list(chain)
        while own and own[-1].ends in shown:
            own.pop()
        shown.update(step.ends for step in own)
        if not own:
            continue
        following = next((c for c in kept if c[0].source.key == own[-1].target.key), None)
        if following is None:
            kept.append(own)
        else:
            following[:0] = own
    return kept


def _shares(hits: list[Hit]) -> dict[str, float]:
    return {hit.symbol.key: hit.score / hits[0].score for hit in hits}


def _worth_of(chain: Chain, worth: dict[str, float]) -> float:
    """How well it ends, and how much else on the way fits the question's end."""
    passed = sum(worth.get(step.target.key, 0.0) for step in chain[:-1])
    return worth[chain[-1].target.key] + passed / 2 - len(chain) / 20

"""The part of the graph that answers a question, within a budget."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.query import render
from freshgraph.query.explanation import used, users
from freshgraph.query.flow import Chain, Flows
from freshgraph.query.graph_view import GraphView, Step
from freshgraph.query.model import Link, SymbolRow
from freshgraph.query.search import BEST, Hit, Search
from freshgraph.query.source import source_of
from freshgraph.text import some

T = TypeVar("T")

# Shares of the budget. Links get what is left.
_FOR_CHAINS, _FOR_MATCHES, _FOR_MATCHES_BESIDE_SOURCE, _FOR_LINKS_BESIDE_SOURCE = 0.3, 0.7, 0.3, 0.1
_NEAR_THE_BEST = 0.35  # a match with less of the best score is noise
_MOST_MATCHES = 15
_PER_FILE = 3  # further down, one more file tells more than one more symbol of the same file
_FEWEST_FOLDED = 4  # fewer namesakes are more likely different things
_SEEDS, _PER_SEED = 3, 5
_MOST_SOURCES = 5


class Subgraph(NamedTuple):
    matches: list[SymbolRow]  # best first
    links: list[Link]
    more: bool  # the budget left matches out
    chains: list[list[Link]]
    weak: str  # why the best match may be the wrong one, or ""


def subgraph(view: GraphView, text: str, tokens: int, folder: str, source: bool) -> Subgraph:
    """`folder` may also be a file, or "" for everywhere."""
    search = Search(view, text, folder)
    hits = search.hits()
    if not hits:
        return Subgraph([], [], False, [], "")
    weak = _weakness(search, hits)
    room = whole = tokens * render.CHARACTERS_PER_TOKEN - render.OVERHEAD - len(weak)

    chains = Flows(view, search).chains(hits) if search.question.is_flow and not weak else []
    shown_chains = [list(map(view.link, chain)) for chain in chains]
    shown_chains = _fitting(shown_chains, render.chain, whole * _FOR_CHAINS)
    room -= sum(len(render.chain(chain)) + 1 for chain in shown_chains)

    is_literal = hits[0].coverage > 0.999 and search.question.text in search.question.literals
    chosen = _chosen(view, _with_chains(hits, chains[: len(shown_chains)]), is_literal)
    share = _FOR_MATCHES_BESIDE_SOURCE if source else _FOR_MATCHES
    rows = _fitting(list(chosen.values()), render.match, room * share) or [*chosen.values()][:1]
    hits = list(chosen)[: len(rows)]
    room -= sum(len(render.match(row)) + 1 for row in rows)
    if source:
        room -= _add_source(view, hits, rows, room - whole * _FOR_LINKS_BESIDE_SOURCE)

    in_chains = {step.ends for chain in chains[: len(shown_chains)] for step in chain}
    steps = _steps(view, [hit.symbol for hit in hits])
    links = [view.link(step) for step in steps if step.ends not in in_chains]
    links = _fitting(links, render.link, room)
    return Subgraph(rows, links, len(rows) < len(chosen), shown_chains, weak)


def _fitting(items: list[T], write: Callable[[T], str], room: float) -> list[T]:
    """The first items, as many as fit."""
    for number, item in enumerate(items):
        room -= len(write(item)) + 1
        if room < 0:
            return items[:number]
    return items


def _with_chains(hits: list[Hit], chains: list[Chain]) -> list[Hit]:
    """The best matches, then the functions that the chains pass, then the other matches."""
    passed = (each for chain in chains for step in chain for each in (step.source, step.target))
    functions = [each for each in passed if each.definition.kind in ("function", "method")]
    best = hits[:BEST]
    ordered: dict[str, Hit] = {}
    for hit in *best, *(Hit(each, best[-1].score, 0.0) for each in functions), *hits:
        ordered.setdefault(hit.symbol.key, hit)
    return list(ordered.values())


def _weakness(search: Search, hits: list[Hit]) -> str:
    if not all(hit.is_weak for hit in hits[:3]):
        return ""
    if absent := search.scores.absent:
        return f"Weak match: no code has {some([repr(word[:40]) for word in absent], 3)}."
    return "Weak match: no symbol has most of these words."


def _chosen(view: GraphView, hits: list[Hit], is_literal: bool) -> dict[Hit, SymbolRow]:
    """The hits worth showing, with many of one name folded into the best."""
    # One literal in a question can raise one match far above others that are as good.
    kept = 1 if is_literal else BEST
    floor = hits[0].score * _NEAR_THE_BEST
    hits = [*hits[:kept], *(hit for hit in hits[kept:] if hit.score >= floor)]
    by_name: dict[str, list[Hit]] = {}
    for hit in hits:
        by_name.setdefault(view.place(hit.symbol).name, []).append(hit)
    chosen: dict[Hit, SymbolRow] = {}
    per_file: Counter[str] = Counter()
    for hit in hits:
        best, *others = by_name[view.place(hit.symbol).name]
        if len(others) + 1 < _FEWEST_FOLDED:
            others = []
        elif hit is not best:
            continue
        per_file[hit.symbol.path] += 1
        is_room = len(chosen) < BEST or per_file[hit.symbol.path] <= _PER_FILE
        if is_room and len(chosen) < _MOST_MATCHES:
            chosen[hit] = _row(view, hit, others)
    return chosen


def _row(view: GraphView, hit: Hit, namesakes: Iterable[Hit]) -> SymbolRow:
    row = view.row(hit.symbol)
    purpose = render.summary(row.purpose)
    if hit.symbol.definition.name == MODULE and not purpose:
        names = [member.definition.name for member in view.members(hit.symbol)]
        purpose = f"Defines {some(names, 4)}." if names else ""
    return row._replace(
        signature=render.clipped(row.signature, 140),
        purpose=purpose,
        excerpt=hit.excerpt,
        entry_points=view.routes.labels_of(hit.symbol),
        namesakes=tuple(view.place(each.symbol) for each in namesakes),
    )


def _add_source(view: GraphView, hits: list[Hit], rows: list[SymbolRow], room: float) -> int:
    """Give the best rows their code, and return how many characters that adds."""
    added = 0
    for number, hit in enumerate(hits[:_MOST_SOURCES]):
        if hit.symbol.definition.name == MODULE and not hit.excerpt:
            continue
        # Each may take half of what is left, so that one long class leaves room for the next.
        share = (room - added) / (1 if number == len(hits) - 1 else 2)
        code = source_of(view, hit.symbol, share, hit.excerpt.line if hit.excerpt else 0)
        before = len(render.match(rows[number]))
        rows[number] = rows[number]._replace(source=code)
        added += len(render.match(rows[number])) - before
    return added


def _steps(view: GraphView, matches: list[Symbol]) -> list[Step]:
    """Links between matches, then the neighbours of the best, taking those in turn."""
    shown = {match.key for match in matches}
    steps = _in_turn([_neighbours(view, seed, shown) for seed in matches[:_SEEDS]])
    distinct = {step.ends: step for step in steps}
    return sorted(distinct.values(), key=lambda step: not shown.issuperset(step.ends))


def _neighbours(view: GraphView, seed: Symbol, shown: set[str]) -> list[Step]:
    steps = _in_turn([users(view, seed), used(view, seed, overrides=False)])
    steps.sort(
        key=lambda s: (not shown.issuperset(s.ends), not view.index.is_shipped(s.source.path))
    )
    return steps[:_PER_SEED]


def _in_turn(lists: list[list[Step]]) -> list[Step]:
    return [step for row in zip_longest(*lists) for step in row if step]

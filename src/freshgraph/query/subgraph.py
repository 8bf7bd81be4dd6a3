"""The part of the graph that answers a question, within a budget."""

from itertools import islice, zip_longest
from typing import NamedTuple

from freshgraph.languages.target import Symbol
from freshgraph.query import render
from freshgraph.query.explanation import used, users
from freshgraph.query.graph_view import GraphView, Step
from freshgraph.query.model import Link, SymbolRow
from freshgraph.query.search import Hit, search

CHARACTERS_PER_TOKEN = 3.5  # paths and code take more tokens than prose

_FOR_MATCHES = 0.7  # of the budget; links get what is left
_NEAR_THE_BEST = 0.3  # a file with less of the best score is noise
_MOST_FILES = 200
_SEEDS = 5
_PER_SEED = 6


class Subgraph(NamedTuple):
    matches: list[SymbolRow]  # best first, with those of a file together
    links: list[Link]
    more: bool  # the budget left matches out


def subgraph(view: GraphView, text: str, tokens: int, within: str = "") -> Subgraph:
    """`within` is a file or a folder; "" for everywhere."""
    room = tokens * CHARACTERS_PER_TOKEN - render.OVERHEAD
    hits, spent, more = _matches(view, text, room * _FOR_MATCHES, within)
    links = []
    for step in _steps(view, hits):
        spent += len(render.link(view.link(step))) + 1
        if spent > room:
            break
        links.append(view.link(step))
    return Subgraph([_brief(view, entry) for hit in hits for entry in hit.entries], links, more)


def _matches(view: GraphView, text: str, room: float, within: str) -> tuple[list[Hit], int, bool]:
    hits: list[Hit] = []
    spent = 0
    for hit in islice(search(view, text, within), _MOST_FILES):
        if hits and hit.score < hits[0].score * _NEAR_THE_BEST:
            break
        # Further down, one more file tells more than one more symbol of the same file.
        kept = hit.entries if len(hits) < 2 else hit.entries[:2]
        sizes = [len(render.match(_brief(view, entry))) + 1 for entry in kept]
        while len(kept) > 1 and sum(sizes[: len(kept)]) > min(room - spent, room / 3):
            kept = kept[:-1]
        if hits and spent + sizes[0] > room:
            return hits, spent, True
        spent += sum(sizes[: len(kept)])
        hits.append(hit._replace(entries=kept))
    return hits, spent, False


def _steps(view: GraphView, hits: list[Hit]) -> list[Step]:
    """Links between matches, then the neighbours of the best, taking those in turn."""
    shown = {entry.key for hit in hits for entry in hit.entries}
    seeds = [entry for hit in hits for entry in hit.entries[:2]][:_SEEDS]
    steps = _in_turn([_neighbours(view, seed, shown) for seed in seeds])
    distinct = {step.ends: step for step in steps}
    return [distinct[ends] for ends in sorted(distinct, key=lambda ends: not shown >= set(ends))]


def _neighbours(view: GraphView, seed: Symbol, shown: set[str]) -> list[Step]:
    steps = _in_turn([users(view, seed), used(view, seed)])
    steps.sort(key=lambda s: (not set(s.ends) <= shown, not view.index.is_shipped(s.source.path)))
    return steps[:_PER_SEED]


def _in_turn(lists: list[list[Step]]) -> list[Step]:
    return [step for row in zip_longest(*lists) for step in row if step]


def _brief(view: GraphView, entry: Symbol) -> SymbolRow:
    row = view.row(entry)
    return row._replace(
        signature=render.clipped(row.signature, 140), purpose=render.summary(row.purpose)
    )

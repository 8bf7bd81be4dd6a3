"""BM25 over fields, at two sizes: each entry alone, and each file as a whole."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from freshgraph.query.asides import is_aside
from freshgraph.query.index import Found

K = TypeVar("K", bound=Hashable)

_WEIGHTS = {"name": 4.0, "holder": 1.0, "path": 6.0, "prose": 1.0, "code": 0.6}
_SATURATION = 1.6  # BM25's k1
_BY_LENGTH = 0.5  # BM25's b
_BEST_ENTRY = 0.6  # how much a file gains from holding the words in one place
_ASIDE = 0.4  # what is left of the score of a test, an example or a document, unless asked for


class Ranked(NamedTuple):
    path: str
    score: float
    entries: list[tuple[float, int]]  # the score and place of each that matches, best first


def rank(found: Found, asked: Iterable[str]) -> list[Ranked]:
    """Every file that matches, best first."""
    by_entry: list[Mapping[tuple[str, int], float]] = []
    by_file: list[Mapping[str, float]] = []
    for postings in found.postings:
        entries: dict[tuple[str, int], float] = defaultdict(float)
        files: dict[str, float] = defaultdict(float)
        for path, place, field, times in postings:
            entries[path, place] += _WEIGHTS[field] * times
            files[path] += _WEIGHTS[field] * times * (field != "holder")
        by_entry.append(entries)
        by_file.append(files)
    lengths = {(p, i): n for p, each in found.lengths.items() for i, n in enumerate(each)}
    inside = defaultdict(list)
    for (path, place), score in _bm25(by_entry, lengths).items():
        inside[path].append((score, place))
    ranked, words = [], set(asked)
    totals = {path: sum(each) for path, each in found.lengths.items()}
    for path, score in _bm25(by_file, totals).items():
        best = sorted(inside[path], key=lambda entry: (-entry[0], entry[1]))
        prior = _ASIDE if is_aside(path, words) else 1.0
        ranked.append(Ranked(path, (score + _BEST_ENTRY * best[0][0]) * prior, best))
    return sorted(ranked, key=lambda file: (-file.score, file.path))


def _bm25(terms: Iterable[Mapping[K, float]], lengths: Mapping[K, int]) -> dict[K, float]:
    usual = max(sum(lengths.values()) / max(len(lengths), 1), 1)
    scores: dict[K, float] = defaultdict(float)
    for weights in terms:
        rarity = math.log(1 + (len(lengths) - len(weights) + 0.5) / (len(weights) + 0.5))
        for key, weight in weights.items():
            half = _SATURATION * (1 - _BY_LENGTH + _BY_LENGTH * lengths[key] / usual)
            scores[key] += rarity * weight / (weight + half)
    return scores

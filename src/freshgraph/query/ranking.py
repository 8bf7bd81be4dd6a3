"""BM25 over fields, at two sizes: each entry alone, and each file as a whole."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from freshgraph.index.file_kinds import kind_of
from freshgraph.query.text_index import Found

K = TypeVar("K", bound=Hashable)

_WEIGHTS = {"name": 4.0, "holder": 1.0, "path": 6.0, "prose": 1.0, "code": 0.6}
_K1, _B = 1.6, 0.5
_BEST_ENTRY = 0.6  # how much a file gains from holding the words in one place
_NOT_SOURCE = 0.4  # what is left of the score of a file of another kind, unless asked for
_ASKING_WORDS = {
    "test": {"test", "tests", "tested", "testing", "spec", "fixture", "fixtures"},
    "example": {"example", "examples", "sample", "demo", "benchmark", "benchmarks"},
    "document": {"docs", "documentation", "documented", "readme", "guide", "changelog"},
}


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
        kind = kind_of(path)
        prior = 1.0 if kind == "source" or words & _ASKING_WORDS.get(kind, set()) else _NOT_SOURCE
        ranked.append(Ranked(path, (score + _BEST_ENTRY * best[0][0]) * prior, best))
    return sorted(ranked, key=lambda file: (-file.score, file.path))


def _bm25(terms: Iterable[Mapping[K, float]], lengths: Mapping[K, int]) -> dict[K, float]:
    mean_length = max(sum(lengths.values()) / max(len(lengths), 1), 1)
    scores: dict[K, float] = defaultdict(float)
    for weights in terms:
        idf = math.log(1 + (len(lengths) - len(weights) + 0.5) / (len(weights) + 0.5))
        for key, weight in weights.items():
            half = _K1 * (1 - _B + _B * lengths[key] / mean_length)
            scores[key] += idf * weight / (weight + half)
    return scores

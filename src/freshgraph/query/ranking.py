"""BM25F at two sizes: each entry alone, and each file as a whole."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from freshgraph.query.question import Term
from freshgraph.query.text_index import Found, Posting

_WEIGHTS = {"name": 4.0, "holder": 1.0, "path": 4.0, "prose": 0.7, "code": 0.6}
_K1, _B = 1.0, 0.45
_BODY = ("prose", "code")  # a long body does not make a match in the name count less
_FORM_POWER = 0.5
_FILE_SHARE = 0.4  # how much of its file's score an entry gains

Entry = tuple[str, int]  # a path, and a place among that file's entries


class Scores(NamedTuple):
    entries: dict[Entry, float]
    coverage: dict[Entry, float]  # the share of the question that it holds, weighted by idf
    absent: list[str]  # the words that nothing holds


def score(found: Found, terms: Sequence[Term], prior: Callable[[str], float]) -> Scores:
    """`prior` weighs all the entries of a file."""
    lengths = found.lengths
    totals = {path: sum(each) for path, each in lengths.items()}
    entry_count, words = sum(map(len, lengths.values())), max(1, sum(totals.values()))
    by_entry: dict[Entry, float] = defaultdict(float)
    by_file: dict[str, float] = defaultdict(float)
    covered: dict[Entry, float] = defaultdict(float)
    absent, whole = [], 0.0
    for term in terms:
        in_entries: dict[Entry, float] = defaultdict(float)
        in_files: dict[str, float] = defaultdict(float)
        best_form: dict[Entry, float] = {}
        for weight, (path, place, field, times) in _postings(found, term.forms):
            in_entry = in_file = weight * _WEIGHTS[field] * times
            if field in _BODY:
                in_entry /= 1 - _B + _B * lengths[path][place] * entry_count / words
            if field != "path":
                in_file /= 1 - _B + _B * totals[path] * len(lengths) / words
            in_entries[path, place] += in_entry
            in_files[path] += 0 if field == "holder" else in_file
            best_form[path, place] = weight
        idf = _idf(sum(best_form.values()), entry_count)
        whole += idf if term.word else 0
        for entry, frequency in in_entries.items():
            # No number of synonyms is worth as much as the word itself.
            by_entry[entry] += idf * _saturated(frequency) * best_form[entry] ** _FORM_POWER
            covered[entry] += idf * best_form[entry] if term.word else 0
        file_idf = _idf(len(in_files), len(lengths))
        for path, frequency in in_files.items():
            by_file[path] += file_idf * _saturated(frequency)
        if term.word and not in_entries:
            absent.append(term.word)
    priors = {path: prior(path) for path in by_file}
    entries = {
        entry: (own + _FILE_SHARE * by_file[entry[0]]) * priors[entry[0]]
        for entry, own in by_entry.items()
    }
    return Scores(entries, {entry: each / (whole or 1) for entry, each in covered.items()}, absent)


def _postings(found: Found, forms: Mapping[str, float]) -> Iterator[tuple[float, Posting]]:
    """The postings of a term's forms, each with its form's weight. The best form comes last."""
    weights: dict[str, float] = {}
    for form, weight in forms.items():
        for stem in found.stems[form]:
            weights[stem] = max(weight, weights.get(stem, 0.0))
    for stem in sorted(weights, key=lambda stem: (weights[stem], stem)):
        for posting in found.postings[stem]:
            yield weights[stem], posting


def _idf(holding: float, count: int) -> float:
    return math.log(1 + (count - holding + 0.5) / (holding + 0.5))


def _saturated(frequency: float) -> float:
    return frequency / (frequency + _K1)

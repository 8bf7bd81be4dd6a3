"""From plain words to the symbols that they are about.

BM25 gives the candidates. Their text and their links then decide the order.
"""

import heapq
import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from freshgraph.index.file_kinds import is_fixture
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.paths import within
from freshgraph.query import entries, ranking, text_index
from freshgraph.query.graph_view import GraphView
from freshgraph.query.model import Excerpt
from freshgraph.query.question import Question, Term, parse
from freshgraph.query.ranking import Entry, Scores
from freshgraph.selection.likeness import name_words

_CANDIDATES = 60
_LINKED = 12  # the best candidates, whose references to the others count
_LINK_SHARE = 0.15  # of the score of its best neighbour
# What is left of a score in a file of each kind, unless the question asks for that kind.
_FILE_PRIORS = {"test": 0.35, "example": 0.35, "document": 0.35, "generated": 0.2, "vendored": 0.2}
_FIXTURE_PRIOR = 0.2
_ASKING_WORDS = {
    "test": {"test", "tests", "tested", "testing", "spec", "fixture", "fixtures"},
    "example": {"example", "examples", "sample", "demo", "benchmark", "benchmarks"},
    "document": {"docs", "documentation", "documented", "readme", "guide", "changelog"},
    "generated": {"generated"},
    "vendored": {"vendor", "vendored"},
}
# Questions are mostly about behaviour, so what only holds or describes a value counts less.
_KIND_PRIORS = {"class": 0.9, "variable": 0.85, "attribute": 0.65, "interface": 0.65, "type": 0.6}
_FILE_ENTRY_PRIOR, _NESTED_PRIOR = 0.6, 0.7
# What a score is multiplied by for a literal that is its name, starts a string, or is elsewhere.
_AS_NAME, _AS_STRING, _AS_TEXT = 4.0, 3.0, 1.5
_EXCERPT_CHARACTERS = 140
_NAMED, _SIZE_POWER, _USERS_POWER = 0.15, 0.06, 0.04
_ENOUGH_LINES, _ENOUGH_USERS = 60, 10
_WEAK = 0.3  # of the question


class Hit(NamedTuple):
    symbol: Symbol
    score: float
    coverage: float  # the share of the question that it holds, from 0 to 1
    excerpt: Excerpt | None = None  # the line with the question's literal text

    @property
    def is_weak(self) -> bool:
        return self.coverage < _WEAK and self.excerpt is None


class FileHit(NamedTuple):
    path: str
    names: list[str]


def ranked_files(view: GraphView, text: str, limit: int = 10) -> list[FileHit]:
    """The files that a text is about, best first, each with its best symbols."""
    files: dict[str, list[str]] = {}
    for hit in Search(view, text).hits():
        if hit.symbol.path in view.tree.files:
            names = files.setdefault(hit.symbol.path, [])
            if hit.symbol.definition.name != MODULE:
                names.append(view.place(hit.symbol).name)
    return [FileHit(path, names[:4]) for path, names in files.items()][:limit]


class Search:
    def __init__(self, view: GraphView, text: str, folder: str = "") -> None:
        self._view, self._folder = view, folder
        self.question: Question = parse(text)
        self._lines: dict[str, dict[str, entries.Lines]] = {}
        self._look_up()
        best = max(self.scores.entries, key=self.scores.entries.__getitem__, default=("", 0))[0]
        if best in view.graph_only_files and view.wait_for([best]):
            self._look_up()

    def _look_up(self) -> None:
        view = self._view
        terms = [*self.question.terms, *(term for end in self.question.ends or () for term in end)]
        forms = sorted({form for term in terms for form in term.forms})
        read = partial(entries.read, view)
        self._found = text_index.look_up(view.ws.store.derived, entries.keys(view), read, forms)
        self._symbols: dict[str, list[Symbol]] = {}
        self.scores = ranking.score(self._found, self.question.terms, self._file_prior)

    def hits(self) -> list[Hit]:
        """The matches of the whole question, best first."""
        hits = self._with_literals(self._candidates(self.scores))
        return _best_first(self._with_links(_best_first(hits)))

    def hits_of(self, terms: Sequence[Term]) -> list[Hit]:
        """The matches of a part of the question, best first."""
        return _best_first(self._candidates(ranking.score(self._found, terms, self._file_prior)))

    def relevance(self, symbol: Symbol) -> float:
        """The score of any symbol for the whole question; 0 if it has none of the words."""
        return self._scores_in(symbol.path).get(symbol.key, 0.0)

    def _scores_in(self, path: str) -> dict[str, float]:
        numbered = enumerate(self._symbols_in(path))
        scores = ((each.key, self.scores.entries.get((path, place))) for place, each in numbered)
        return {key: score for key, score in scores if score}

    def _symbols_in(self, path: str) -> list[Symbol]:
        if path not in self._symbols:
            self._symbols[path] = entries.symbols(self._view, self._view.index, path)
        return self._symbols[path]

    def _file_prior(self, path: str) -> float:
        kind = self._view.index.kind(path)
        if self._words & _ASKING_WORDS.get(kind, set()):
            return 1.0
        return _FIXTURE_PRIOR if is_fixture(path) else _FILE_PRIORS.get(kind, 1.0)

    @cached_property
    def _words(self) -> set[str]:
        return {term.word for term in self.question.terms}

    def _candidates(self, scores: Scores) -> list[Hit]:
        inside = sorted(entry for entry in scores.entries if within(entry[0], self._folder))
        chosen = heapq.nlargest(_CANDIDATES, inside, key=scores.entries.__getitem__)
        if self.question.literals:
            # BM25 favours short entries, but a literal may as well lie in a long one.
            whole = (entry for entry in inside if scores.coverage[entry] > 0.999)
            chosen += heapq.nlargest(_CANDIDATES, whole, key=scores.entries.__getitem__)
        self._view.index.load({path for path, _ in chosen})
        hits: dict[str, Hit] = {}
        for entry in chosen:
            hit = self._hit(entry, scores)
            hits.setdefault(hit.symbol.key, hit)  # overloads share a key
        return list(hits.values())

    def _hit(self, entry: Entry, scores: Scores) -> Hit:
        symbol = self._symbols_in(entry[0])[entry[1]]
        definition, view = symbol.definition, self._view
        prior = _KIND_PRIORS.get(definition.kind, 1.0)
        if definition.name == MODULE:
            prior = _FILE_ENTRY_PRIOR
        elif definition.local:
            prior = _NESTED_PRIOR
        elif definition.test and view.index.kind(symbol.path) != "test":
            prior = 1.0 if self._words & _ASKING_WORDS["test"] else _FILE_PRIORS["test"]
        if not definition.local and not view.concepts.of(symbol):
            same_name = view.index.names(symbol.path).named(definition.name) or [definition]
            symbol = Symbol(symbol.path, max(same_name, key=lambda each: each.end - each.line))
        if definition.name != MODULE:
            prior *= self._prominence(symbol)
        return Hit(symbol, scores.entries[entry] * prior, scores.coverage[entry])

    def _prominence(self, symbol: Symbol) -> float:
        """A factor that favours a name made of the question's words, much code and many users."""
        definition, mentions = symbol.definition, self._view.index.mentions
        parts = name_words(definition.short)
        named = len(parts & self._name_words) / max(1, len(parts))
        lines = min(definition.end - definition.line + 1, _ENOUGH_LINES)
        # Files that use the name are shared among those that define it.
        users = len(mentions.using(definition.short))
        users = min(users // max(1, len(mentions.defining(definition.short))), _ENOUGH_USERS)
        return (
            (1 + _NAMED * named) * math.pow(lines, _SIZE_POWER) * math.pow(1 + users, _USERS_POWER)
        )

    @cached_property
    def _name_words(self) -> frozenset[str]:
        forms = (
            form
            for term in self.question.terms
            for form, weight in term.forms.items()
            if weight > 0.5
        )
        return name_words(" ".join(forms))

    # Literals

    def _with_literals(self, hits: list[Hit]) -> list[Hit]:
        if not self.question.literals:
            return hits
        index = self._view.index
        index.texts({hit.symbol.path for hit in hits} & index.files.keys())
        for number, hit in enumerate(hits):
            finds = (find for each in self.question.literals for find in self._find(hit, each))
            factor, excerpt = max(finds, key=lambda find: find[0], default=(1.0, None))
            hits[number] = hit._replace(score=hit.score * factor, excerpt=excerpt)
        return hits

    def _find(self, hit: Hit, literal: str) -> Iterator[tuple[float, Excerpt | None]]:
        """Each place where a hit holds a literal, with the factor for its score."""
        path, definition = hit.symbol
        # A literal counts for as much of the question as it makes up.
        share = (len(literal) / len(self.question.text)) ** 0.5
        is_word = literal.isalpha() and not literal.isupper()
        if literal in (definition.short, definition.name):
            yield 1 + (_AS_NAME - 1) * share, None
            return
        if path not in self._lines:
            self._lines[path] = entries.own_lines(self._view.index, path)
        pattern = _pattern(literal)
        for number, line in self._lines[path].get(definition.name, ()):
            if not (match := pattern.search(line)):
                continue
            before, after = line[: match.start()], line[match.end() :]
            in_string = any(before.count(quote) % 2 for quote in "\"'")
            if is_word and not (in_string and after[:1] == before[-1:]):
                continue  # BM25 has counted it, and only a whole string says more
            factor = _AS_STRING if in_string and not is_word else _AS_TEXT
            start = max(0, match.end() - _EXCERPT_CHARACTERS)
            text = line[min(start, match.start()) :].strip()[:_EXCERPT_CHARACTERS]
            yield 1 + (factor - 1) * share, Excerpt(number, text)

    # Links

    def _with_links(self, hits: list[Hit]) -> list[Hit]:
        """Raise the hits that use or are used by other hits, since those work together."""
        scores = {hit.symbol.key: hit.score for hit in hits}
        neighbour: dict[str, float] = {}
        for hit in hits[:_LINKED]:
            for used in self._view.named_by(hit.symbol):
                if used.key in scores and used.key != hit.symbol.key:
                    for one, other in (used, hit.symbol), (hit.symbol, used):
                        gain = min(scores[other.key], 2 * scores[one.key])
                        neighbour[one.key] = max(gain, neighbour.get(one.key, 0.0))
        gains = (_LINK_SHARE * neighbour.get(hit.symbol.key, 0.0) for hit in hits)
        return [hit._replace(score=hit.score + gain) for hit, gain in zip(hits, gains, strict=True)]


def _pattern(literal: str) -> re.Pattern[str]:
    """Case matters only in a single word, and a literal never matches part of a word."""
    start = r"(?<![\w-])" if re.match(r"[\w-]", literal) else ""
    end = r"(?![\w-])" if literal[-1].isalnum() else ""
    return re.compile(start + re.escape(literal) + end, re.IGNORECASE if " " in literal else 0)


def _best_first(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.symbol.key))

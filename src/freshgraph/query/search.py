"""From plain words to the symbols that they are about.

BM25 gives the candidates. Their text and their links then decide the order.
"""

import heapq
import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from freshgraph.index.file_kinds import is_fixture
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.paths import within
from freshgraph.query import entries, ranking, text_index
from freshgraph.query.graph_view import GraphView
from freshgraph.query.literals import Literals
from freshgraph.query.model import Excerpt
from freshgraph.query.question import Question, Term, parse
from freshgraph.query.ranking import Entry, Scores
from freshgraph.selection.likeness import name_words

BEST = 5  # the matches that nearly every answer has room for, and that nothing displaces

_CANDIDATES = 60
_LINKED = 25  # the best candidates, whose references to the others count
_BEST_USER, _FURTHER_LINK = 0.4, 0.25  # the weights of a hit's links to other hits
# What is left of a score in a file of each kind, unless the question asks for that kind.
_FILE_PRIORS = {"test": 0.35, "example": 0.35, "document": 0.35, "generated": 0.2, "vendored": 0.2}
_FIXTURE_PRIOR = 0.2
_WANTED_PRIOR = 1.5  # for "which test ..." and "the example that ..."
_ASKING_WORDS = {
    "test": {"test", "tests", "tested", "testing", "spec", "fixture", "fixtures"},
    "example": {"example", "examples", "sample", "demo", "benchmark", "benchmarks"},
    "document": {"docs", "documentation", "documented", "readme", "guide", "changelog"},
    "generated": {"generated"},
    "vendored": {"vendor", "vendored"},
}
# Questions are mostly about behaviour, so what only holds or describes a value counts less.
_KIND_PRIORS = {"class": 1.0, "variable": 1.0, "attribute": 0.9, "interface": 0.8, "type": 0.8}
_FILE_ENTRY_PRIOR, _NESTED_PRIOR = 0.8, 0.8
_TEMPLATE_PRIOR = 0.6
_RENDERER, _MOST_RENDERERS = 0.95, 2  # the share of a template's score that its users get
_NAMED = 0.15  # the gain of a name that is made of the question's words
_SIZE_POWER, _ENOUGH_LINES = 0.15, 60
_ROUTE = 1.5  # times the best other score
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
        hits = self._with_links(_best_first(self._candidates(self.scores)))
        hits = _best_first(self._with_literals(self._with_priors(hits)))
        return _best_first(self._with_routes(self._with_renderers(hits)))

    def hits_of(self, terms: Sequence[Term]) -> list[Hit]:
        """The matches of a part of the question, best first."""
        scores = ranking.score(self._found, terms, self._file_prior)
        return _best_first(self._with_priors(self._candidates(scores)))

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
        asking = _ASKING_WORDS.get(kind, set())
        if self._words & asking:
            return _WANTED_PRIOR if self.question.subject in asking else 1.0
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
        if not definition.local and not view.concepts.of(symbol):
            same_name = view.index.names(symbol.path).named(definition.name) or [definition]
            symbol = Symbol(symbol.path, max(same_name, key=lambda each: each.end - each.line))
        return Hit(symbol, scores.entries[entry], scores.coverage[entry])

    def _with_priors(self, hits: list[Hit]) -> list[Hit]:
        return [hit._replace(score=hit.score * self._prior(hit.symbol)) for hit in hits]

    def _prior(self, symbol: Symbol) -> float:
        """How likely such a definition is to be what a question is about."""
        path, definition = symbol
        if definition.name == MODULE:
            return _TEMPLATE_PRIOR if entries.is_page(path) else _FILE_ENTRY_PRIOR
        prior = _NESTED_PRIOR if definition.local else _KIND_PRIORS.get(definition.kind, 1.0)
        is_inline_test = definition.test and self._view.index.kind(path) != "test"
        if is_inline_test and not self._words & _ASKING_WORDS["test"]:
            prior *= _FILE_PRIORS["test"]
        if definition.kind in ("function", "method"):
            # BM25 favours short entries, but the work is done in the longer functions.
            lines = min(definition.end - definition.line + 1, _ENOUGH_LINES)
            prior *= math.pow(lines, _SIZE_POWER)
        parts = name_words(definition.short)
        return prior * (1 + _NAMED * len(parts & self._name_words) / max(1, len(parts)))

    @cached_property
    def _name_words(self) -> frozenset[str]:
        """The question's words and their other spellings, without synonyms."""
        forms = (each for term in self.question.terms for each in term.forms.items())
        return name_words(" ".join(form for form, weight in forms if weight > 0.5))

    def _with_literals(self, hits: list[Hit]) -> list[Hit]:
        if not self.question.literals:
            return hits
        index = self._view.index
        index.texts({hit.symbol.path for hit in hits} & index.files.keys())
        literals = Literals(index, self.question)
        for number, hit in enumerate(hits):
            factor, excerpt = literals.best_in(hit.symbol)
            hits[number] = hit._replace(score=hit.score * factor, excerpt=excerpt)
        return hits

    def _with_links(self, hits: list[Hit]) -> list[Hit]:
        """Raise a hit that good hits use, and one that brings several of them together."""
        if not hits:
            return []
        shares = {hit.symbol.key: hit.score / hits[0].score for hit in hits}
        users: dict[str, list[float]] = {key: [] for key in shares}
        used: dict[str, list[float]] = {key: [] for key in shares}
        for hit in hits[:_LINKED]:
            if self._words & _ASKING_WORDS.get(self._view.index.kind(hit.symbol.path), set()):
                continue  # a test that is asked for must not lose its place to what it tests
            user = hit.symbol.key
            for key in {each.key for each in self._view.named_by(hit.symbol)} - {user}:
                if key in shares:
                    users[key].append(shares[user])
                    used[user].append(shares[key])

        def factor(key: str) -> float:
            best_users, best_used = heapq.nlargest(3, users[key]), heapq.nlargest(3, used[key])
            # To use one good hit says little: any wrapper does.
            gain = _BEST_USER * sum(best_users[:1])
            return math.exp(gain + _FURTHER_LINK * sum(best_users[1:] + best_used[1:]))

        return [hit._replace(score=hit.score * factor(hit.symbol.key)) for hit in hits]

    def _with_renderers(self, hits: list[Hit]) -> list[Hit]:
        """Put beside the best template the code that renders it, unless much code does."""
        page = next((hit for hit in hits[:BEST] if entries.is_page(hit.symbol.path)), None)
        steps = self._view.steps_into(page.symbol) if page else []
        users = [step.source for step in steps if step.source.definition.name != MODULE]
        users = [each for each in users if self._view.index.is_shipped(each.path)]
        if page is None or len(users) > _MOST_RENDERERS:
            return hits
        by_key = {hit.symbol.key: hit for hit in hits}
        for user in (each for each in users if within(each.path, self._folder)):
            own = by_key.get(user.key, Hit(user, 0.0, page.coverage))
            by_key[user.key] = own._replace(score=max(own.score, page.score * _RENDERER))
        return list(by_key.values())

    def _with_routes(self, hits: list[Hit]) -> list[Hit]:
        """Put first the handlers of the routes and commands that the question names."""
        best = max((hit.score for hit in hits), default=1.0)
        handlers: dict[str, Hit] = {}
        for route in self._view.routes.named_in(self.question.text):
            if not (self._view.is_searched(route.path) and within(route.path, self._folder)):
                continue
            for definition in self._view.index.outline(route.path).named(route.name):
                symbol, excerpt = Symbol(route.path, definition), Excerpt(route.line, route.label)
                handlers.setdefault(symbol.key, Hit(symbol, _ROUTE * best, 1.0, excerpt))
        return [*handlers.values(), *(hit for hit in hits if hit.symbol.key not in handlers)]


def _best_first(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.symbol.key))

"""The test files that are likeliest to run a symbol or a file. Every answer takes them from here.

For a symbol, a best-first search goes backward along its references. For a file, the tests that
depend on it are ordered. Neither gives a safe set: the selector does that.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import sample_of
from freshgraph.index.file_references import FileReferences, Users
from freshgraph.index.references import is_constructor
from freshgraph.languages.registry import language_of
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.outline.name_index import words_of
from freshgraph.paths import base_name, distance, folder_of, stem_of, within
from freshgraph.selection.likeness import is_named_after, likeness, name_words, subject

STEPS = 40  # the symbols whose users one search looks up

_MOST_MEMBERS = 20  # of a class, searched beside the class itself
_ENOUGH_TESTS = 12  # the search is best-first, so later finds seldom reach the short list
_SHORT_LIST_SHARE = 1 / 3  # of the best score

# The chance that running a user runs what it refers to. Even a sure reference may lie on a branch
# that is not taken, so each step of a chain lowers its score.
_CHANCE = {"resolved": 0.7, "inferred": 0.5, "name": 0.5, "guess": 0.4}
_TYPE_ONLY = 0.25  # an annotation runs nothing, though it hints that such a value is at hand
# Code that makes an object may run a method that it never names, through a protocol or a computed
# name. That is the likely way if nothing names the method, and otherwise a last resort.
_UNNAMED_METHOD, _NAMED_METHOD = 0.5, 0.05
# Each sign of a shared topic (file name, word, string) adds up to this many times a chain's score.
_SIGN = 2.0
_NO_CHAIN = 0.02  # stands in for the score of a chain, so that signs alone can order tests
_MOST_STRINGS = 10

# From a file with no test of its own, the search goes on through this many of its heaviest users
# at each level, and takes this many tests of each. Otherwise every file behind a hub would get all
# of the hub's tests, at a cost of files times tests.
_FILE_LEVELS, _MOST_FOLLOWED, _MOST_INHERITED = 3, 10, 100


class Candidate(NamedTuple):
    path: str
    score: float
    why: str = ""  # empty unless a chain of references leads from it to the symbol
    sure: bool = False  # no link of that chain is a guess
    observed: bool = False


def best_first(candidate: Candidate) -> tuple[bool, float, str]:
    """The sort key: tests with a chain come before those with only a likeness of names."""
    return not candidate.why, -candidate.score, candidate.path


def short_list(ranked: list[Candidate], most: int) -> list[Candidate]:
    return [each for each in ranked[:most] if each.score >= ranked[0].score * _SHORT_LIST_SHARE]


class Ranking:
    def __init__(self, index: CodeIndex, users_of: Callable[[str], Users] | None = None) -> None:
        self._index = index
        self._users_of = users_of or FileReferences(index).users
        self._known_topics: dict[str, dict[str, float]] = {}
        self._known_users: dict[str, tuple[dict[str, int], list[str]]] = {}

    def likeliest(self, symbol: Symbol, most: int = 3) -> list[Candidate]:
        """The few test files to run first for a definition, or for a whole file."""
        path, definition = symbol
        if not self._index.tests:
            return []
        if definition.name == MODULE:
            why = f"depends on `{base_name(path)}`"
            return [Candidate(test, 1.0, why, True) for test in self.of_file(path)[:most]]
        outline = self._index.outline(path)
        members = (each for each in outline.code() if each.name.startswith(f"{definition.name}."))
        ranked = self.of([Symbol(path, each) for each in (outline.holder(definition), *members)])
        return [each for each in short_list(ranked, most) if each.why]

    def _concerned(self, tests: Iterable[str], path: str) -> list[str]:
        """The tests without those of a separate project, such as a sample, that lacks the file."""
        rules = self._index.selection_rules
        return [test for test in tests if within(path, rules(test).isolated_folder(test))]

    # Symbols

    def of(self, symbols: Sequence[Symbol], steps: int = STEPS) -> list[Candidate]:
        """Every test file with a sign that it runs a symbol or one of its members, best first."""
        symbols = symbols[: 1 + _MOST_MEMBERS]
        candidates = []
        for symbol in symbols:
            chains, signs = self._search(symbol, max(1, steps // len(symbols))), self._signs(symbol)
            for test in self._concerned({*chains, *signs}, symbol.path):
                chain = chains.get(test) or Candidate(test, 0.0)
                bonus = (chain.score + _NO_CHAIN) * _SIGN * signs.get(test, 0)
                candidates.append(chain._replace(score=chain.score + bonus))
        return best_of(candidates)

    def _search(self, start: Symbol, steps: int) -> dict[str, Candidate]:
        chains: dict[str, list[Candidate]] = {}
        queue, seen = [(-1.0, start.key, True, start)], {start.key}
        if self._is_in_test(start):
            chains[start.path] = [Candidate(start.path, 1.0, f"holds `{_label(start)}`", True)]
        for _ in range(steps):
            if not queue or len(chains) >= _ENOUGH_TESTS:
                break
            negative, _, sure, symbol = heapq.heappop(queue)
            for user, chance, certain in self._callers(symbol):
                if user.key in seen:
                    continue
                seen.add(user.key)
                if self._is_in_test(user):
                    why = _why(symbol, start, certain)
                    chain = Candidate(user.path, -negative * chance, why, sure and certain)
                    chains.setdefault(user.path, []).append(chain)
                else:
                    heapq.heappush(queue, (negative * chance, user.key, sure and certain, user))
        return {test: _combined(each) for test, each in chains.items()}

    def _is_in_test(self, symbol: Symbol) -> bool:
        return self._index.is_test(symbol.path) and self._index.is_test_code(symbol)

    def _callers(self, symbol: Symbol) -> list[tuple[Symbol, float, bool]]:
        """Each user, the chance that running it runs the symbol, and whether the use is certain."""
        guesses = self._is_guessable(symbol)
        callers = [
            (each.source, self._chance(each), each.confidence != "guess")
            for each in self._index.references_to(symbol, guesses=guesses, graph=False)
            if each.kind != "overrides"
        ]
        for user in self._fixture_users(symbol):
            callers.append((user, _CHANCE["resolved"], True))
        owner = self._index.owner(symbol) if symbol.definition.parent else None
        if owner and owner != symbol and not is_constructor(symbol):
            if not callers:
                callers.append((owner, _UNNAMED_METHOD, False))
            elif self._index.selection_rules(owner.path).comes_with_class(owner, symbol.definition):
                callers.append((owner, _NAMED_METHOD, False))
        return sorted(callers, key=lambda caller: -caller[1])

    def _is_guessable(self, symbol: Symbol) -> bool:
        """False where a mere match of names means nothing: a type's field, or unshipped code."""
        owner = self._index.owner(symbol) if symbol.definition.kind == "attribute" else None
        if symbol.definition.kind == "attribute" and (
            not owner or owner.definition.kind != "class"
        ):
            return False
        return self._index.kind(symbol.path) not in ("example", "document")

    def _fixture_users(self, symbol: Symbol) -> Iterator[Symbol]:
        """If it is a fixture, the functions in or below its folder that ask for it."""
        name = self._index.selection_rules(symbol.path).fixture_name(symbol.definition)
        if not name:
            return
        for path in self._index.mentioning([name], symbol.path):
            if within(path, folder_of(symbol.path)):
                for each in self._index.outline(path).code():
                    if any(parameter.name == name for parameter in each.parameters):
                        yield Symbol(path, each)

    def _chance(self, reference: Reference) -> float:
        chance, used = _CHANCE[reference.confidence], reference.target
        if reference.confidence == "guess":
            chance /= 1 + self._index.outline_references.namesakes(used)
        if reference.kind == "names" and used.definition.kind not in ("type", "interface"):
            chance *= _TYPE_ONLY
        return chance

    def _signs(self, symbol: Symbol) -> dict[str, float]:
        """How alike each test is in its names and strings. Tests that share a word split it."""
        path, definition = symbol
        tests = self._tests_by_platform.get(language_of(path).platform, [])
        signs = {test: alike for test in tests if (alike := likeness(path, test))}
        shared = [{test: 1.0 for test in tests if is_named_after(test, definition.name)}]
        for word in sorted(set(words_of(" ".join(definition.strings))))[:_MOST_STRINGS]:
            using = filter(self._index.is_test, self._index.mentions.using(word))
            shared.append(dict.fromkeys(using, 1.0))
        for word in sorted(name_words(definition.name.removeprefix(MODULE))):
            shared.append({test: n for test in tests if (n := self._topics(test).get(word))})
        for strengths in shared:
            total = sum(strengths.values())
            for test, strength in strengths.items():
                signs[test] = signs.get(test, 0.0) + strength / total
        return signs

    def _topics(self, test: str) -> dict[str, float]:
        """The words in a test file's names, each with how much of the file is about it."""
        if test not in self._known_topics:
            names = [stem_of(test), *self._index.mentions.defined(test).split()]
            counts = Counter(word for name in names for word in name_words(name))
            self._known_topics[test] = {word: n / len(names) ** 0.5 for word, n in counts.items()}
        return self._known_topics[test]

    @cached_property
    def _tests_by_platform(self) -> dict[str, list[str]]:
        tests: dict[str, list[str]] = {}
        for test in self._index.tests:
            tests.setdefault(language_of(test).platform, []).append(test)
        return tests

    # Files

    def of_file(self, path: str) -> list[str]:
        """The tests that depend on a file or, failing those, on its users. Best first."""
        strength = self._tests_near(path)
        if len(strength) > 1:
            strength.update(user for user in self._method_users(path) if user in strength)

        def order(test: str) -> tuple[bool, float, int, int, str]:
            is_foreign = sample_of(test) != sample_of(path)
            alike = likeness(test, path)
            if alike == 1:
                return is_foreign, -alike, distance(test, path), -strength[test], test
            return is_foreign, -alike, -strength[test], distance(test, path), test

        own = [path] if self._index.is_test(path) else []
        return own + sorted(self._concerned(strength, path), key=order)

    def _tests_near(self, path: str) -> Counter[str]:
        """Each test, with how many names it uses of the file that leads it here."""
        tests, level = self._users(path)
        strength, seen = Counter(tests), {path}
        namesakes = self._tests_by_subject.get(subject(path), set())
        for _ in range(1, _FILE_LEVELS):
            if strength and (not namesakes or not namesakes.isdisjoint(strength)):
                break
            followed = [each for each in dict.fromkeys(level) if each not in seen][:_MOST_FOLLOWED]
            seen.update(followed)
            further: Counter[str] = Counter()
            level = []
            for tests, others in map(self._users, followed):
                # Once there are some tests, one further off counts only if it is a namesake.
                names = namesakes & tests.keys()
                if not strength:
                    names.update(islice(tests, _MOST_INHERITED))
                further.update({test: tests[test] for test in names})
                level += others[:_MOST_FOLLOWED]
            strength.update(further)
        del strength[path]
        if not strength:
            # Tests of a route go through a client, so no import leads from them to its file.
            strength.update(test for test in namesakes if _mirrors(test, path))
        return strength

    def _users(self, path: str) -> tuple[dict[str, int], list[str]]:
        """Its tests with how many names each uses, and its other users. The heaviest are first."""
        if path not in self._known_users:
            users = self._users_of(path)
            tests, others = self._known_users[path] = {}, []
            for user in sorted(users, key=lambda user: (-len(users[user]), user)):
                if self._index.is_test(user) and self._index.kind(user) == "test":
                    tests[user] = len(users[user])
                else:
                    others.append(user)
        return self._known_users[path]

    def _method_users(self, path: str) -> list[str]:
        """Each file, once for each method that it names and that only `path` defines."""
        mentions, users = self._index.mentions, []
        for name in {
            each.short for each in self._index.outline(path).code() if each.kind == "method"
        }:
            if len(name_words(name)) > 1 and mentions.defining(name) == [path]:
                users += mentions.using(name)
        return users

    @cached_property
    def _tests_by_subject(self) -> dict[frozenset[str], set[str]]:
        tests: dict[frozenset[str], set[str]] = {}
        for test in filter(subject, self._index.tests):
            tests.setdefault(subject(test), set()).add(test)
        return tests


def _mirrors(test: str, path: str) -> bool:
    """Whether a test lies in a folder of the same name as the file's, and in its language."""
    one, other = folder_of(test), folder_of(path)
    return (
        one != other
        and base_name(one) == base_name(other)
        and language_of(test) is language_of(path)
    )


def best_of(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The best candidate for each test file, best first."""
    best: dict[str, Candidate] = {}
    for each in sorted(candidates, key=best_first):
        best.setdefault(each.path, each)
    return list(best.values())


def _combined(chains: list[Candidate]) -> Candidate:
    """The best chain, with half of the second's score added, a third of the third's, and so on."""
    ordered = sorted(chains, key=lambda chain: -chain.score)
    total = sum(chain.score / rank for rank, chain in enumerate(ordered, 1))
    return next((chain for chain in ordered if chain.sure), ordered[0])._replace(score=total)


def _label(symbol: Symbol) -> str:
    name = symbol.definition.name
    return base_name(symbol.path) if name == MODULE else name


def _why(used: Symbol, start: Symbol, certain: bool) -> str:
    verb = "uses" if certain else "may use"
    if used.definition.name == MODULE:
        verb = "imports"
    direct = f"{verb} `{_label(used)}`"
    return direct if used.key == start.key else f"{direct}, which can lead to `{_label(start)}`"

"""The test files that are likeliest to run a symbol or a file.

The search goes backward from the symbol along the surest uses first, and stops after a fixed
amount of work. Shared names and strings break ties, and stand in where no use leads to a test.
"""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import sample_of
from freshgraph.index.references import is_constructor
from freshgraph.languages.registry import family_of
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.outline.name_index import words_of
from freshgraph.paths import folder_of, stem_of

STEPS = 40

_UNLINKED = 0.02  # the chance of a test that no chain was found to
_FEW_FILES = 20

_CHANCE = {"resolved": 0.7, "inferred": 0.5, "name": 0.6, "guess": 0.4}
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_TEST_AFFIX = re.compile(r"^tests?_?|[._-]?(?:tests?|spec)$", re.IGNORECASE)
_FOLDER_FILES = ("__init__", "index", "mod", "lib")


class Candidate(NamedTuple):
    path: str
    score: float
    why: str = ""  # empty unless a chain of uses leads from it to the symbol
    sure: bool = False  # no link of that chain is a guess
    observed: bool = False


def for_symbol(project: CodeIndex, path: str, name: str, most: int = 3) -> list[str]:
    """Best first. `name` is qualified in its file."""
    if not project.tests:
        return []
    ranking = Ranking(project, hasty=True)
    found = (
        each
        for symbol in project.symbols(path, name)[:1]
        for each in ranking.of(symbol, STEPS // 2)
    )
    return [each.path for each in short_list([each for each in found if each.why], most)]


def for_files(project: CodeIndex, paths: Iterable[str], most: int = 3) -> dict[str, list[str]]:
    """For each file, the tests that use most of it or are named after it, best first."""
    program, paths = project, list(paths)
    tests = project.tests if len(paths) > _FEW_FILES else _tests_naming(project, paths)
    program.load(tests)
    uses: dict[str, Counter[str]] = {}
    for test in tests:
        found = program.outline(test)
        used = [other for each in found.imports for other in program.import_files(test, each)]
        for definition in found.code():
            if project.is_test_code(Symbol(test, definition)):
                targets = (program.resolve(test, definition, use) for use in definition.uses)
                used += {symbol.path for target in targets for symbol in target.symbols}
        for other in used:
            uses.setdefault(other, Counter())[test] += 1
    return {path: _best_for_file(project, path, uses.get(path, Counter()), most) for path in paths}


def _tests_naming(project: CodeIndex, paths: list[str]) -> list[str]:
    mentions = project.mentions
    text = " ".join(f"{_subject(path)} {mentions.defined(path)}" for path in paths)
    near = {folder_of(path) for path in paths}  # they may import it by a dot alone
    words = set(words_of(text))
    return [t for t in project.tests if folder_of(t) in near or mentions.uses_any(t, words)]


def _best_for_file(project: CodeIndex, path: str, uses: Counter[str], most: int) -> list[str]:
    inline = family_of(path) == "rust"
    tests = [t for t in uses if (inline or t != path) and sample_of(t) in ("", sample_of(path))]
    return sorted(tests, key=lambda test: (-_kinship(path, test), -uses[test], test))[:most]


def short_list(ranked: list[Candidate], most: int) -> list[Candidate]:
    return [each for each in ranked[:most] if each.score >= ranked[0].score / 3]


class Ranking:
    def __init__(self, index: CodeIndex, hasty: bool = False) -> None:
        self._hasty = hasty  # stop at the nearest tests
        self._project = self._program = index
        self._known_topics: dict[str, dict[str, float]] = {}

    def of(self, symbol: Symbol, steps: int = STEPS) -> list[Candidate]:
        """Every test file with a sign that it runs the symbol, best first."""
        reached, hints = self._search(symbol, steps), self._hints(symbol)
        found = []
        for test in {*reached, *hints}:
            chain = reached.get(test) or Candidate(test, 0.0)
            found.append(
                chain._replace(
                    score=(chain.score + _UNLINKED) * (1 + hints.get(test, 0)) - _UNLINKED
                )
            )
        return sorted(found, key=lambda each: (-each.score, each.path))

    def _search(self, start: Symbol, steps: int) -> dict[str, Candidate]:
        chains: dict[str, list[Candidate]] = {}
        queue, seen = [(-1.0, start.key, True, start)], {start.key}
        if self._is_in_test(start):
            chains[start.path] = [Candidate(start.path, 1.0, f"holds `{_label(start)}`", True)]
        for _ in range(steps):
            if not queue or (self._hasty and chains):
                break
            negative, _, sure, symbol = heapq.heappop(queue)
            for user, share, certain in self._callers(symbol):
                if user.key in seen:
                    continue
                seen.add(user.key)
                if self._is_in_test(user):
                    why = _why(symbol, start, certain)
                    chain = Candidate(user.path, -negative * share, why, sure and certain)
                    chains.setdefault(user.path, []).append(chain)
                else:
                    heapq.heappush(queue, (negative * share, user.key, sure and certain, user))
        return {test: _combined(found) for test, found in chains.items()}

    def _is_in_test(self, symbol: Symbol) -> bool:
        return self._project.is_test(symbol.path) and self._project.is_test_code(symbol)

    def _callers(self, symbol: Symbol) -> list[tuple[Symbol, float, bool]]:
        """Each with the chance that running it runs the symbol, and whether the use is certain."""
        links = self._project.references_to(symbol, guesses=True, graph=False)
        found = [
            (each.source, self._share(symbol, each), each.confidence != "guess")
            for each in links
            if each.kind != "overrides"
        ]
        found += ((user, _CHANCE["resolved"], True) for user in self._asking_for(symbol))
        if symbol.definition.parent and not is_constructor(symbol):
            # What nothing names is called for its class, by a protocol or a computed name.
            owner = self._program.owner(symbol)
            found += [(owner, 0.05 if found else 0.5, False)] if owner and owner != symbol else []
        return sorted(found, key=lambda each: -each[1])

    def _share(self, symbol: Symbol, link: Reference) -> float:
        share = _CHANCE[link.confidence]
        if link.confidence == "guess":
            share /= 1 + self._project.outline_references.namesakes(symbol)
        if link.kind == "names" and symbol.definition.kind not in ("type", "interface"):
            share /= 4
        return share

    def _asking_for(self, symbol: Symbol) -> Iterator[Symbol]:
        name = self._project.selection_rules(symbol.path).fixture_name(symbol.definition)
        for path in self._project.mentions.using(name) if name else ():
            if path.startswith(folder_of(symbol.path)) and family_of(path) == "python":
                for each in self._program.outline(path).code():
                    if any(parameter.name == name for parameter in each.parameters):
                        yield Symbol(path, each)

    def _hints(self, symbol: Symbol) -> dict[str, float]:
        """Likeness of names and strings. What few tests share counts for more."""
        path, definition = symbol
        mentions, tests = self._project.mentions, self._tests_by_family.get(family_of(path), [])
        scores = {test: 2.0 * kin for test in tests if (kin := _kinship(path, test))}
        signs = [
            (2.0, dict.fromkeys(filter(self._project.is_test, mentions.using(word)), 1.0))
            for word in sorted(set(words_of(" ".join(definition.strings))))[:10]
        ]
        title = definition.name.replace(MODULE, "") + " async" * definition.has("async")
        for part in sorted(_parts(title)):
            signs.append((3.0, {t: n for t in tests if (n := self._topics(t).get(part))}))
        for weight, sharing in signs:
            total = sum(sharing.values())
            for test, strength in sharing.items():
                scores[test] = scores.get(test, 0.0) + weight * strength / total
        return scores

    def _topics(self, test: str) -> dict[str, float]:
        """The words in a test file's names, each with how much of the file is about it."""
        if test not in self._known_topics:
            names = [stem_of(test), *self._project.mentions.defined(test).split()]
            counts = Counter(part for name in names for part in _parts(name))
            self._known_topics[test] = {part: n / len(names) ** 0.5 for part, n in counts.items()}
        return self._known_topics[test]

    @cached_property
    def _tests_by_family(self) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        for test in self._project.tests:
            found.setdefault(family_of(test), []).append(test)
        return found


def _parts(text: str) -> frozenset[str]:
    return frozenset(part.lower().removesuffix("s") for part in _PART.findall(text) if part[2:])


def _kinship(path: str, test: str) -> float:
    """How far a test is named after a file: 1 if exactly and beside it."""
    if test == path:
        return 1.0
    own, other = _subject(path), _TEST_AFFIX.sub("", _subject(test)) or _subject(folder_of(test))
    if own.lower().strip("_") == other.lower().strip("_"):
        return 1.0 if folder_of(path) == folder_of(test) else 0.8
    return 0.3 if _parts(own) & _parts(other) else 0.0


def _subject(path: str) -> str:
    stem = stem_of(path)
    return stem_of(folder_of(path)) if stem in _FOLDER_FILES else stem


def _combined(chains: list[Candidate]) -> Candidate:
    """The best chain, with less and less added for each further one."""
    ordered = sorted(chains, key=lambda chain: -chain.score)
    total = sum(chain.score / rank for rank, chain in enumerate(ordered, 1))
    return next((chain for chain in ordered if chain.sure), ordered[0])._replace(score=total)


def _label(symbol: Symbol) -> str:
    name = symbol.definition.name
    return symbol.path.rpartition("/")[2] if name == MODULE else name


def _why(used: Symbol, start: Symbol, certain: bool) -> str:
    verb = "imports" if used.definition.name == MODULE else "uses" if certain else "may use"
    direct = f"{verb} `{_label(used)}`"
    return direct if used.key == start.key else f"{direct}, which can lead to `{_label(start)}`"

"""Text that a question quotes, found letter by letter in a definition's lines."""

import re
from collections.abc import Iterator
from itertools import pairwise

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.target import Symbol
from freshgraph.query import entries
from freshgraph.query.model import Excerpt
from freshgraph.query.question import Question

# What a score is multiplied by for a literal that is its name, lies in a string, or is elsewhere.
_AS_NAME, _AS_STRING, _AS_TEXT = 4.0, 3.0, 1.5
_WHOLE_QUESTION = 3.0  # a further factor, since nothing else was asked for
_EXCERPT_CHARACTERS = 140

Find = tuple[float, Excerpt | None]  # the factor for a score, and the line that earns it


class Literals:
    def __init__(self, index: CodeIndex, question: Question) -> None:
        self._index, self._question = index, question
        self._lines: dict[str, dict[str, entries.Lines]] = {}
        self._folded: dict[str, str] = {}
        self._patterns = {literal: _pattern(literal) for literal in question.literals}

    def best_in(self, symbol: Symbol) -> Find:
        finds = (find for literal in self._patterns for find in self._find(symbol, literal))
        return max(finds, key=lambda find: find[0], default=(1.0, None))

    def _find(self, symbol: Symbol, literal: str) -> Iterator[Find]:
        path, definition = symbol
        is_word = literal.isalpha() and not literal.isupper()
        if literal in (definition.short, definition.name):
            yield self._weighed(_AS_NAME, literal, is_word), None
            return
        if not self._may_hold(path, literal):
            return
        pattern = self._patterns[literal]
        if path not in self._lines:
            self._lines[path] = entries.own_lines(self._index, path)
        lines, is_page = self._lines[path].get(definition.name, []), entries.is_page(path)
        for number, line in _unwrapped(lines) if is_page else lines:
            if not (match := pattern.search(line)):
                continue
            before, after = line[: match.start()], line[match.end() :]
            in_string = is_page or any(before.count(quote) % 2 for quote in "\"'`")
            if is_word and not (in_string and after[:1] == before[-1:]):
                continue  # BM25 has counted it, and only a whole string says more
            factor = _AS_STRING if in_string and not is_word else _AS_TEXT
            start = max(0, match.end() - _EXCERPT_CHARACTERS)
            text = line[min(start, match.start()) :].strip()[:_EXCERPT_CHARACTERS]
            yield self._weighed(factor, literal, is_word), Excerpt(number, text)

    def _may_hold(self, path: str, literal: str) -> bool:
        """False if the file surely lacks it. Far quicker than a search of each line."""
        if entries.is_page(path):
            return True  # it may wrap
        if path not in self._folded:
            self._folded[path] = self._index.text(path).casefold()
        return literal.casefold() in self._folded[path]

    def _weighed(self, factor: float, literal: str, is_word: bool) -> float:
        """A literal counts for as much of the question as it makes up."""
        if literal == self._question.text:
            return factor if is_word else factor * _WHOLE_QUESTION
        share: float = (len(literal) / len(self._question.text)) ** 0.5
        return 1 + (factor - 1) * share


def _unwrapped(lines: entries.Lines) -> Iterator[tuple[int, str]]:
    """Each line, then each with the next one, since a template's sentences wrap anywhere."""
    yield from lines
    for (number, line), (_, following) in pairwise(lines):
        yield number, f"{line.rstrip()} {following.lstrip()}"


def _pattern(literal: str) -> re.Pattern[str]:
    """Case matters only in a single word, and a literal never matches part of a word."""
    start = r"(?<![\w-])" if re.match(r"[\w-]", literal) else ""
    end = r"(?![\w-])" if literal[-1].isalnum() else ""
    return re.compile(start + re.escape(literal) + end, re.IGNORECASE if " " in literal else 0)

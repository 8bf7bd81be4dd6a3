"""Which files define or use a name: a few words for each blob, so that few outlines are decoded."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from freshgraph.paths import folder_of

_WORD = re.compile(r"[\w$#]+")
# One search of every file costs a hundredth of turning the whole index around.
_MOST_SEARCHES = 100


class Row(NamedTuple):
    defined: str  # words, with a space before and after each
    used: str
    test_signs: str  # see `Language.test_signs`


class NameIndex:
    """With the index of a `similar` tree, a word is searched for only in the files that differ."""

    def __init__(self, rows: Mapping[str, Row], similar: "NameIndex | None" = None) -> None:
        self._rows = rows
        defined = {path: row.defined for path, row in rows.items()}
        used = {path: row.used for path, row in rows.items()}
        self._defined: _Search = _Search(defined, similar._defined if similar else None)
        self._used: _Search = _Search(used, similar._used if similar else None)

    def defining(self, name: str) -> list[str]:
        """The files with a definition of this unqualified name."""
        return self._defined.find(name)

    def using(self, word: str) -> list[str]:
        """The files with this word in a use, an import, a parameter or a name-like string."""
        return self._used.find(word)

    def folders_using(self, word: str) -> list[str]:
        return sorted(set(map(folder_of, self.using(word))))

    def is_used(self, word: str) -> bool:
        return bool(self.using(word))

    def uses(self, path: str, word: str) -> bool:
        return path in self._rows and f" {word} " in self._rows[path].used

    def row(self, path: str) -> Row | None:
        return self._rows.get(path)

    def defined(self, path: str) -> str:
        """The unqualified names that a file defines, with spaces between."""
        return self._rows[path].defined if path in self._rows else ""

    def names(self) -> set[str]:
        """Every unqualified name that is defined."""
        return {name for row in self._rows.values() for name in row.defined.split()}

    def spellings(self, name: str) -> list[str]:
        """The defined names that equal this one but for case."""
        return self._by_lower_case.get(name.lower(), [])

    @cached_property
    def _by_lower_case(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in sorted(self.names()):
            spellings.setdefault(name.lower(), []).append(name)
        return spellings

    def holds_tests(self, path: str) -> bool:
        return path in self._rows and self._rows[path].test_signs == "tests"

    def may_generate_tests(self, path: str) -> bool:
        return path in self._rows and self._rows[path].test_signs == "maybe"


class _Search:
    def __init__(self, texts: Mapping[str, str], similar: "_Search | None") -> None:
        self._texts, self._similar = texts, similar
        known = similar._texts if similar else {}
        self._new = {path: text for path, text in texts.items() if known.get(path) != text}
        self._found: dict[str, list[str]] = {}
        self._complete = False

    def find(self, word: str) -> list[str]:
        if word not in self._found and not self._complete:
            if len(self._found) < _MOST_SEARCHES:
                self._found[word] = self._search(word)
            else:
                self._invert()
        return self._found.get(word, [])

    def _search(self, word: str) -> list[str]:
        padded = f" {word} "
        # Looking for the bare word first is quicker, since a search stops at each space otherwise.
        paths = [path for path, text in self._new.items() if word in text and padded in text]
        if self._similar is None:
            return paths
        same = (p for p in self._similar.find(word) if p in self._texts and p not in self._new)
        return sorted([*paths, *same])

    def _invert(self) -> None:
        self._found, self._complete = defaultdict(list), True
        for path, text in self._texts.items():
            for word in text.split():
                self._found[word].append(path)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def longest_word(text: str) -> str:
    """The word to search the index for, given a name that may have several."""
    return max(words_of(text), key=len, default="")

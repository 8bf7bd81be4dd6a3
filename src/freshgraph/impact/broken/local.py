"""A program for the pre-commit check, which may neither fetch nor parse a whole repository."""

import re
from collections.abc import Iterable
from functools import cached_property

from freshgraph.git.partial_clone import absent_blobs
from freshgraph.index.name_index import longest_word, words_of
from freshgraph.languages.program import Program
from freshgraph.outline import family_of, level_of
from freshgraph.text import decode

# It uses the name `default` without saying it.
_DEFAULT_IMPORT = re.compile(r"\bimport\s+(?:type\s+)?[\w$]+\s*(?:,|from\b)")


class LocalProgram(Program):
    @cached_property
    def absent(self) -> set[str]:
        blobs = absent_blobs(self.tree.repo, self.tree.files.values())
        return {path for path, blob in self.tree.files.items() if blob in blobs}

    @cached_property
    def _searched(self) -> dict[str, list[str]]:
        return {}

    def mentioning(self, names: Iterable[str], family: str | None = None) -> list[str]:
        # A build outlines every file, so after one the index costs little.
        if self.ws.state.published().key and not self.absent:
            return super().mentioning(names, family)
        words = {longest_word(name) for name in names} - {""}
        if new := words - self._searched.keys():
            self._search(new)
        found = {path for word in words for path in self._searched[word]}
        paths = sorted(path for path in found if family in (None, family_of(path)))
        self.load(paths)
        return paths

    def _search(self, words: set[str]) -> None:
        self._searched.update((word, []) for word in words)
        code = (path for path in self.ws.scoped(self.tree).files if level_of(path) == "full")
        for path, data in self.tree.read(p for p in code if p not in self.absent):
            text = decode(data or b"")
            if family_of(path) == "script" and _DEFAULT_IMPORT.search(text):
                text += " default"
            if any(word in text for word in words):
                for word in words.intersection(words_of(text)):
                    self._searched[word].append(path)

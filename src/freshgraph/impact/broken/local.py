"""An index for the commit check, which may neither fetch nor parse a whole repository."""

from functools import cached_property

from freshgraph.git.partial_clone import absent_blobs
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import language_of, level_of
from freshgraph.outline.name_index import words_of


class LocalIndex(CodeIndex):
    @cached_property
    def absent(self) -> set[str]:
        blobs = absent_blobs(self.tree.repo, self.tree.files.values())
        return {path for path, blob in self.tree.files.items() if blob in blobs}

    @cached_property
    def _searched(self) -> dict[str, list[str]]:
        return {}

    def _holding(self, words: set[str]) -> set[str]:
        # A build outlines every file, so after one the index of names costs little.
        if self.ws.state.published().key and not self.absent:
            return super()._holding(words)
        if new := words - self._searched.keys():
            self._search(new)
        return {path for word in words for path in self._searched[word]}

    def _search(self, words: set[str]) -> None:
        self._searched.update((word, []) for word in words)
        code = [path for path in self.visible.files if level_of(path) == "full"]
        for path, text in self._read_texts(code):
            text += " ".join(["", *language_of(path).implied_words(text)])
            if any(word in text for word in words):
                for word in words.intersection(words_of(text)):
                    self._searched[word].append(path)

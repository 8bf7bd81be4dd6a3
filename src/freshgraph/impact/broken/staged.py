"""The commit check, which may neither fetch nor parse a whole repository."""

from functools import cached_property

from freshgraph.git.partial_clone import absent_blobs
from freshgraph.git.tree import completed, differences, of_staged_change
from freshgraph.impact.broken.check import Breaks, find_breaks
from freshgraph.impact.broken.model import Unknown
from freshgraph.impact.broken.scope import Scope
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import language_of, level_of
from freshgraph.outline.name_index import words_of
from freshgraph.workspace import Workspace


def check_staged(ws: Workspace, parent: str = "HEAD") -> tuple[Breaks, list[Unknown]]:
    """What committing the index would break, and the changed files that could not be checked."""
    before, after = of_staged_change(ws.repo, parent)
    paths = differences(before.files, after.files)
    base, head = LocalIndex.pair(ws, before, after)
    breaks = Breaks([], [])
    # For a commit that names nothing new and takes nothing away, the tree is not even listed.
    scope, unchecked = Scope(base, head, paths), []
    if scope.may_break():
        base, head = (LocalIndex(ws, tree, base) for tree in completed(before, after))
        breaks = find_breaks(base, head, paths)
        if scope.lost_names():
            unchecked += [Unknown(*row) for row in head.unreadable_settings(paths).items()]
    for path in filter(ws.settings.in_scope, after.files):
        if level_of(path) == "full" and (problem := head.outline(path).problem):
            unchecked.append(Unknown(path, problem))
    if absent := sum(level_of(path) == "full" for path in head.absent):
        unchecked.append(Unknown(".", f"this partial clone lacks {absent:,} of the source files"))
    return breaks, unchecked


class LocalIndex(CodeIndex):
    @cached_property
    def absent(self) -> set[str]:
        blobs = absent_blobs(self.tree.repo, self.tree.files.values())
        if not blobs:
            return set()
        return {path for path, blob in self.tree.files.items() if blob in blobs}

    @cached_property
    def _searched(self) -> dict[str, list[str]]:
        return {}

    @cached_property
    def _is_outlined(self) -> bool:
        """A build outlines every file, so after one the index of names costs little."""
        return bool(self.ws.state.published().key) and not self.absent

    @cached_property
    def _indexes_every_file(self) -> bool:
        return self._is_outlined and super()._indexes_every_file

    def _holding(self, words: set[str]) -> set[str]:
        if self._is_outlined:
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

"""The table of reach, with the tests that it cannot follow put in."""

from collections.abc import Iterable
from functools import cached_property

from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.base import Language
from freshgraph.outline.name_index import longest_word
from freshgraph.selection.reach import Reach
from freshgraph.selection.roots import reach_of


class StaticReach:
    """Answers are masks over the tree's test files."""

    def __init__(self, index: CodeIndex) -> None:
        self.index = index
        self._unfollowed: dict[Language, int] = {}

    @cached_property
    def reach(self) -> Reach:
        return reach_of(self.index)

    def of(self, path: str, name: str) -> int:
        return self.widened(path, self.reach.of(path, name) | self.spawning(path, name))

    def spawning(self, path: str, name: str) -> int:
        """The tests that may run a definition in another process."""
        return self.reach.event("spawns") if self.reach.of(path, name) & self.reach.spawned else 0

    def widened(self, path: str, mask: int) -> int:
        """Add the tests that cannot be followed, and leave out sample projects that stand apart."""
        language = self.index.language(path)
        if language not in self._unfollowed:
            spawning = self.reach.paths(self.reach.event("spawns"))
            if self.index.selection_rules(path).FOLLOWS_PROCESSES:
                spawning = [test for test in spawning if self.index.language(test) is not language]
            self._unfollowed[language] = self.reach.event("blind") | self.bits(spawning)
        apart = sum(bits for folder, bits in self._isolated.items() if not path.startswith(folder))
        return (mask | self._unfollowed[language]) & ~apart & self.reach.everything

    def naming(self, path: str) -> int:
        """The tests that reach code which names a file, such as a document that it reads."""
        mask = 0
        word = longest_word(path.rpartition("/")[2])
        for other in filter(file_kinds.is_code, self.index.mentions.using(word)):
            for each in self.index.outline(other).code():
                if any(f"/{path}".endswith("/" + text.lstrip("./")) for text in each.strings):
                    mask |= self.of(other, each.name)
        return mask

    def bits(self, tests: Iterable[str]) -> int:
        return sum(self._bits.get(test, 0) for test in set(tests))

    @cached_property
    def _bits(self) -> dict[str, int]:
        return {test: 1 << bit for bit, test in enumerate(self.reach.tests)}

    @cached_property
    def _isolated(self) -> dict[str, int]:
        """Folders whose tests no change outside them concerns, with those tests."""
        folders: dict[str, int] = {}
        for test, bit in self._bits.items():
            if folder := self.index.selection_rules(test).isolated_folder(test):
                folders[folder] = folders.get(folder, 0) | bit
        return folders

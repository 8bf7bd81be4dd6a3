"""The table of reach, with the tests that it cannot follow put in."""

from collections.abc import Iterable
from functools import cached_property

from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import sample_of
from freshgraph.languages.python.pytest_settings import pytest_options
from freshgraph.languages.registry import family_of
from freshgraph.outline.name_index import longest_word
from freshgraph.selection.reach import Reach, reach_of


class Static:
    """Answers are masks over the project's test files."""

    def __init__(self, project: CodeIndex) -> None:
        self.project = project
        self._unfollowed: dict[str | None, int] = {}

    @cached_property
    def reach(self) -> Reach:
        return reach_of(self.project)

    def of(self, path: str, name: str) -> int:
        return self.widened(path, self.reach.of(path, name) | self.spawning(path, name))

    def spawning(self, path: str, name: str) -> int:
        """The tests that may run a definition in another Python process."""
        return self.reach.event("spawns") if self.reach.of(path, name) & self.reach.spawned else 0

    def widened(self, path: str, mask: int) -> int:
        """Add the tests that cannot be followed, and leave out sample projects that stand apart."""
        family = family_of(path)
        if family not in self._unfollowed:
            spawning = self.reach.paths(self.reach.event("spawns"))
            foreign = (test for test in spawning if not family == family_of(test) == "python")
            self._unfollowed[family] = self.reach.event("blind") | self.bits(foreign)
        apart = sum(bits for sample, bits in self._samples.items() if not path.startswith(sample))
        return (mask | self._unfollowed[family]) & ~apart & self.reach.everything

    def naming(self, path: str) -> int:
        """The tests that reach code which names a file, such as a document that it reads."""
        mask = 0
        word = longest_word(path.rpartition("/")[2])
        for other in filter(file_kinds.is_code, self.project.mentions.using(word)):
            for each in self.project.outline(other).code():
                if any(f"/{path}".endswith("/" + text.lstrip("./")) for text in each.strings):
                    mask |= self.of(other, each.name)
        return mask

    def bits(self, tests: Iterable[str]) -> int:
        return sum(self._bits.get(test, 0) for test in set(tests))

    @cached_property
    def _bits(self) -> dict[str, int]:
        return {test: 1 << bit for bit, test in enumerate(self.reach.tests)}

    @cached_property
    def _samples(self) -> dict[str, int]:
        """Sample projects that pytest's `testpaths` leaves out, with their tests."""
        found: dict[str, int] = {}
        for test, bit in self._bits.items():
            if test.endswith(".py") and (sample := sample_of(test)):
                found[sample] = found.get(sample, 0) | bit
        roots = pytest_options(self.project).get("testpaths", []) if found else []
        tops = {root.lstrip("./").partition("/")[0] for root in roots}
        narrows = tops and all(top and "*" not in top for top in tops)
        return {s: bits for s, bits in found.items() if narrows and s.partition("/")[0] not in tops}

"""The table of reach, with the tests that it cannot follow put in."""

from collections.abc import Iterable
from functools import cached_property, reduce
from operator import or_

from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.base import Language
from freshgraph.languages.nodes import DOC, BlindSpot, node_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.paths import folder_of, within
from freshgraph.selection.path_mentions import PathMentions
from freshgraph.selection.projects import Projects
from freshgraph.selection.reach import Reach
from freshgraph.selection.roots import reach_of


class StaticReach:
    """Answers are masks over the tree's test files."""

    def __init__(self, index: CodeIndex) -> None:
        self.index = index
        self.projects = Projects(index)
        self.blind: set[BlindSpot] = set()  # those that have widened an answer
        self._unfollowed_masks: dict[tuple[Language, bool, int], int] = {}
        self._unread_masks: dict[str, int] = {}
        self._platforms: dict[str, int] = {}
        self._inside: dict[str, int] = {}
        self._projects: dict[str, int] = {}

    @cached_property
    def reach(self) -> Reach:
        return reach_of(self.index)

    def of(self, path: str, name: str) -> int:
        mask = self.reach.of(path, name) | self.spawning(path, name)
        if self.index.language(path).inline_tests:
            symbols = self.index.symbols(path, name)
            if symbols and symbols[0].definition.test:
                return mask & self.reach.everything
        return self.widened(path, mask)

    def of_doc(self, path: str, name: str) -> int:
        """The tests that may read the documentation of a definition, or run its examples."""
        reach = self.reach
        readers = reach.of(path, DOC + name) | (reach.of(path, name) & self._reading_docs)
        if readers & reach.spawned:
            readers |= reach.event("spawns")
        return (readers | reach.event("runs docs")) & reach.everything

    @cached_property
    def _reading_docs(self) -> int:
        return int(self.reach.masks[self.reach.events["reads docs"]], 16)

    def spawning(self, path: str, name: str) -> int:
        """The tests that may run a definition in another process."""
        return self.reach.event("spawns") if self.reach.of(path, name) & self.reach.spawned else 0

    def widened(self, path: str, mask: int) -> int:
        """Add the tests that cannot be followed, and leave out sample projects that stand apart."""
        apart = sum(bits for folder, bits in self._isolated.items() if not path.startswith(folder))
        return (mask | self._unfollowed(path)) & ~apart & self.reach.everything

    def _unfollowed(self, path: str) -> int:
        """The tests that may get to a file by a way that the table does not show."""
        index, language = self.index, self.index.language(path)
        is_helper = index.looks_like_test(path)
        if is_helper and index.is_test(path):
            return 0
        apart = self.unread_tests & ~self.unread(path)
        if (language, is_helper, apart) not in self._unfollowed_masks:
            spawning = self.reach.paths(self.reach.event("spawns"))
            if index.selection_rules(path).FOLLOWS_PROCESSES:
                spawning = [test for test in spawning if index.language(test) is not language]
            mask = self.bits(spawning)
            if is_helper:  # tests in another language have helpers of their own
                mask &= self.on_platform(language.platform)
            for spot, meeting in self.reach.blind_spots():
                is_near = index.language(spot.path).platform == language.platform
                if is_near or (spot.extent != "process" and not is_helper):
                    mask |= self._met(spot, meeting & ~apart)
            self._unfollowed_masks[language, is_helper, apart] = mask
        return self._unfollowed_masks[language, is_helper, apart]

    def _met(self, spot: BlindSpot, meeting: int) -> int:
        """The tests that meet a blind spot, which is noted as a cause of the selection."""
        if meeting & self.reach.everything:
            self.blind.add(spot)
        return meeting

    def on_platform(self, platform: str) -> int:
        if platform not in self._platforms:
            tests = (t for t in self.reach.tests if self.index.language(t).platform == platform)
            self._platforms[platform] = self.bits(tests)
        return self._platforms[platform]

    # Files that are not followed as code

    def naming(self, path: str) -> int:
        """The tests that reach code which may open a file, such as a document that it reads."""
        return self.of_readers(path, self.paths.readers(path).symbols)

    def of_readers(self, path: str, readers: Iterable[Symbol]) -> int:
        mask = 0
        for other, definition in readers:
            tests = self.of(other, definition.name)
            # A script that maintains a document is no part of what a browser is served.
            if file_kinds.is_inert(path) and file_kinds.is_script(other):
                tests &= ~self.browsing | self.reach.of(other, definition.name)
            mask |= tests
        return mask

    def listing(self, path: str) -> int:
        """The tests that find a source file by listing folders."""
        sites = self.paths.listing(path)
        return union(self.reach.of(*node_of(site)) for site in sites) & self.reach.everything

    @cached_property
    def paths(self) -> PathMentions:
        return PathMentions(self.index)

    @cached_property
    def loading_environment(self) -> int:
        """The tests that load a library which reads `.env` files unasked."""
        index = self.index
        words = {word for each in index.all_selection_rules() for word in each.ENVIRONMENT_LOADERS}
        return union(self.of(path, MODULE) for word in words for path in index.mentions.using(word))

    # Groups of tests

    def inside(self, folder: str) -> int:
        if folder not in self._inside:
            self._inside[folder] = self.bits(t for t in self.reach.tests if within(t, folder))
        return self._inside[folder]

    def of_project(self, folder: str) -> int:
        """The tests in a folder, and those that load code of it."""
        if folder not in self._projects:
            loading = (self.reach.of(p, MODULE) for p in self.reach.files if within(p, folder))
            self._projects[folder] = (self.inside(folder) | union(loading)) & self.reach.everything
        return self._projects[folder]

    @cached_property
    def browsing(self) -> int:
        masks = (mask for spot, mask in self.reach.blind_spots() if spot.extent == "servers")
        return union(masks) & self.reach.everything

    def unread(self, path: str) -> int:
        """The tests in basic languages whose projects can get to a file."""
        folder = folder_of(path)
        if folder not in self._unread_masks:
            tests = self.reach.paths(self.unread_tests)
            reaching = (test for test in tests if self.projects.can_reach(test, path))
            self._unread_masks[folder] = self.bits(reaching)
        return self._unread_masks[folder]

    @cached_property
    def unread_tests(self) -> int:
        return self.bits(t for t in self.reach.tests if self.index.language(t).level != "full")

    def from_outside(self, path: str) -> int:
        """The tests that may get to a file's project without an import that is followed."""
        return self.browsing | self.unread(path) | self.reach.event("spawns")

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


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)

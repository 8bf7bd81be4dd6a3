"""Narrowing a static selection to the tests that were seen to run the code."""

from collections.abc import Iterator
from functools import cached_property

from freshgraph.git.tree import differences
from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import family_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.selection import implicit
from freshgraph.selection.fingerprints import HEADER, fingerprints
from freshgraph.selection.observed import Observation
from freshgraph.selection.static import Static


class Narrowing:
    def __init__(
        self, seen: Observation, static: Static, head: CodeIndex, notes: list[str]
    ) -> None:
        self.seen = seen
        self._static, self._base, self._head, self._notes = static, static.project, head, notes

    def of(self, holder: Symbol, name: str) -> int:
        """For a function, which is `holder` or nested in it."""
        path, static = holder.path, self._static
        whole = static.of(path, holder.definition.name)
        ran = self.seen.ran(path, name)
        if ran is None:
            return whole
        shared = static.reach.of(path, holder.definition.name) & static.reach.shared
        if (shared and self.seen.ran_in_setup(path, name)) or implicit.is_memoised(
            holder.definition
        ):
            return ran | whole  # one test ran it for all the others
        return ran | (whole & (self._outdated | static.spawning(path, holder.definition.name)))

    @cached_property
    def _outdated(self) -> int:
        """The tests whose record may not hold: it lacks them, or they meet code changed since.

        A record of either side serves, since both run alike up to the change itself.
        """
        side = min(self._base, self._head, key=lambda each: len(self.seen.drift(each.tree)))
        paths = self.seen.drift(side.tree)
        mask = self.seen.unseen | self._static.reach.event("forks") | self._static.bits(paths)
        for path in paths:
            for met in self._meeting(side, path):
                mask |= met
        return mask

    def _meeting(self, side: CodeIndex, path: str) -> Iterator[int]:
        if file_kinds.is_inert(path):
            yield self._static.naming(path)
        elif family_of(path) != "python" or file_kinds.is_configuration(path):
            self._notes.append(
                "The record of `freshgraph observe` was set aside, as a file that is not plain"
                " Python code has changed since. Run it again."
            )
            yield self._static.reach.everything
        else:
            now = fingerprints(side.outline(path))
            names = differences(self.seen.fingerprints(path), now)
            yield from (self._meeting_name(path, name) for name in names)

    def _meeting_name(self, path: str, name: str) -> int:
        if (ran := self.seen.ran(path, name)) is not None:
            return ran
        if path not in self._base.tree.files:
            return 0 if self._head.is_test(path) else self._static.reach.everything
        found = self._base.symbols(path, name.removeprefix(HEADER))
        if not found or found[0].definition.kind == "attribute":
            return self._static.of(path, MODULE)
        return self._static.of(path, found[0].definition.name)

"""Narrowing a static selection to the tests that were seen to run the code."""

from collections.abc import Iterator
from functools import cached_property

from freshgraph.git.tree import differences
from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.selection.fingerprints import HEADER, fingerprints
from freshgraph.selection.observed import Observation
from freshgraph.selection.static import StaticReach


class Narrowing:
    def __init__(
        self, seen: Observation, static: StaticReach, head: CodeIndex, notes: list[str]
    ) -> None:
        self.seen = seen
        self._static, self._base, self._head, self._notes = static, static.index, head, notes

    def of(self, holder: Symbol, name: str) -> int:
        """The tests to run for a changed function, which is `holder` or nested in it."""
        path, static = holder.path, self._static
        whole = static.of(path, holder.definition.name)
        ran = self.seen.ran(path, name)
        if ran is None:
            return whole
        shared = static.reach.of(path, holder.definition.name) & static.reach.shared
        is_memoised = self._base.selection_rules(path).is_memoised(holder.definition)
        if is_memoised or (shared and self.seen.ran_in_setup(path, name)):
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
        """Masks of the tests that meet what has changed in a file since the record."""
        runner = next(iter(side.language(path).runners(side)), None)
        if file_kinds.is_inert(path):
            yield self._static.naming(path)
        elif not (runner and runner.READS_COVERAGE) or file_kinds.is_configuration(path):
            self._notes.append(
                "The record of `freshgraph observe` was set aside, as a file that it does not"
                " cover has changed since. Run it again."
            )
            yield self._static.reach.everything
        else:
            now = fingerprints(side, path)
            names = differences(self.seen.fingerprints(path), now)
            yield from (self._meeting_name(path, name) for name in names)

    def _meeting_name(self, path: str, name: str) -> int:
        if (ran := self.seen.ran(path, name)) is not None:
            return ran
        if path not in self._base.tree.files:
            return 0 if self._head.is_test(path) else self._static.reach.everything
        symbols = self._base.symbols(path, name.removeprefix(HEADER))
        if not symbols or symbols[0].definition.kind == "attribute":
            return self._static.of(path, MODULE)
        return self._static.of(path, symbols[0].definition.name)

"""What a whole build records about its inputs, so that a later build can stop early."""

import json
from collections.abc import Collection
from typing import NamedTuple

FORMAT = 1  # raise it when a field, or a rule that rests on one, changes its meaning
ALL_LINES = 1 << 30


class Trace(NamedTuple):
    # Everything besides the tree that the record depends on.
    context: str
    # For each remembered step, the files that it ran for.
    steps: dict[str, list[str]]
    # Files whose content was read other than by their own steps.
    shared: list[str]
    # For a file, the last line that has to keep its number.
    pinned: dict[str, int]
    # For a file, the other files whose shards hold positions in it.
    elsewhere: dict[str, list[str]]
    # Notes may not move if the word before `_rationale_` in their id is here: a like id is in use.
    reserved_stems: list[str]
    # The name key of every node's label.
    names: list[str]
    # For a Python file, the name keys by which it could mean an imported module.
    modules: dict[str, str]
    # The Python module names that several files could have.
    ambiguous: list[str]
    # The size of the memo's records that the build used.
    memo_bytes: int

    def dumps(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    @classmethod
    def loads(cls, text: str, context: str) -> "Trace | None":
        """The trace, or None if it was recorded under another context."""
        fields = json.loads(text)
        if fields[0] != context:
            return None
        return cls(*fields)

    def shards_of(self, paths: Collection[str]) -> set[str]:
        """The shards that hold positions in these files."""
        return {shard for path in paths for shard in (path, *self.elsewhere.get(path, ()))}

    def reads_any(self, paths: Collection[str]) -> bool:
        """Whether the build read the content of any of these files."""
        wanted = set(paths)
        return not all(map(wanted.isdisjoint, (self.shared, *self.steps.values())))

"""Following a line of a file from one commit to another."""

import re

from freshgraph.git.repo import Repo

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", re.MULTILINE)
_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-color", "--text", "--inter-hunk-context=0")


class LineMap:
    def __init__(self, repo: Repo, source: str, target: str) -> None:
        """Between two blobs."""
        diff = repo.git("diff", *_PLAIN, "-U0", source, target, env={"GIT_DIFF_OPTS": "-u0"})
        self._hunks = [
            (int(start), int(removed or 1), int(added or 1))
            for start, removed, added in _HUNK.findall(diff)
        ]

    def follow(self, line: int) -> int | None:
        """The line's number in the target; None when it is not there."""
        shift = 0
        for start, removed, added in self._hunks:
            # A hunk that only adds names the line before it.
            if line < start + (not removed):
                break
            if line < start + removed:
                return None
            shift += added - removed
        return line + shift

"""Moving a report from the lines of GitHub's merge commit to those of the head commit.

The merge commit is what CI tests, but annotations and reviewers look at the head commit.
"""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from freshgraph.git.lines import LineMap
from freshgraph.git.tree import Tree
from freshgraph.github.event import Job, Sha
from freshgraph.impact.model import Affected, Broken, Report
from freshgraph.report.options import Links


class Context(BaseModel):
    """What the comment needs besides the report. It travels with it, as `context.json`."""

    format: Literal[1] = 1
    pull_request: int | None = None
    merge: Sha | None = None
    # Lines that came with the base branch keep the merge commit's numbers; 0 is a whole file.
    only_merged: set[tuple[str, int]] = set()

    def links(self, job: Job, report: Report) -> Links:
        def link(commit: str, path: str, line: int) -> str:
            merged = commit == report.head and (path, line) in self.only_merged
            return job.blob_url(self.merge if merged and self.merge else commit)

        return link


def place(report: Report, merge: Tree, head: Tree) -> tuple[Report, set[tuple[str, int]]]:
    """The report in the head's lines, and the lines that the head does not have."""
    follow = _Follower(merge, head)
    for test in report.tests:
        follow(test.path, 0)
    placed = replace(
        report,
        head=head.label,
        changed=[
            row if row.change == "removed" else replace(row, line=follow(row.path, row.line))
            for row in report.changed
        ],
        broken=[_broken(row, follow(row.path, row.line)) for row in report.broken],
        affected=[_affected(row, follow, report) for row in report.affected],
        dependencies=[replace(row, line=follow(row.path, row.line)) for row in report.dependencies],
    )
    if any((row.path, row.line) in follow.lost for row in placed.broken):
        note = "A broken use came with the base branch. Merge it or rebase to see that line."
        placed = replace(placed, notes=[*placed.notes, note])
    return placed, follow.lost


def _broken(row: Broken, line: int) -> Broken:
    reason = row.reason.replace(f"`{row.path}:{row.line}`", f"`{row.path}:{line}`")
    return replace(row, line=line, reason=reason)


def _affected(row: Affected, follow: "_Follower", report: Report) -> Affected:
    path, _, line = row.origin.rpartition(":")
    origin = row.origin
    if line.isdecimal() and follow.differs(path) and not _is_removal(report, path, int(line)):
        origin = f"{path}:{follow(path, int(line))}"
    return replace(row, line=follow(row.path, row.line), origin=origin)


def _is_removal(report: Report, path: str, line: int) -> bool:
    """A removed symbol's line is one of the base."""
    return any((r.change, r.path, r.line) == ("removed", path, line) for r in report.changed)


class _Follower:
    def __init__(self, merge: Tree, head: Tree) -> None:
        self.merge, self.head = merge, head
        self.lost: set[tuple[str, int]] = set()
        self._maps: dict[str, LineMap] = {}

    def differs(self, path: str) -> bool:
        return path in self.merge.files and self.merge.files[path] != self.head.files.get(path)

    def __call__(self, path: str, line: int) -> int:
        if not self.differs(path):
            return line
        if path in self.head.files and (found := line and self._map(path).follow(line)) is not None:
            return found
        self.lost.add((path, line))
        return line

    def _map(self, path: str) -> LineMap:
        if path not in self._maps:
            self._maps[path] = LineMap(
                self.head.repo, self.merge.files[path], self.head.files[path]
            )
        return self._maps[path]

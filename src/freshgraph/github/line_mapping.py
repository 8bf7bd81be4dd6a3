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
    """What the comment needs besides the report. It is uploaded with it, as `context.json`."""

    format: Literal[1] = 1
    pull_request: int | None = None
    merge: Sha | None = None
    # Lines that came with the base branch keep the merge commit's numbers; 0 is a whole file.
    only_merged: set[tuple[str, int]] = set()

    def links(self, job: Job, report: Report) -> Links:
        def link(commit: str, path: str, line: int) -> str:
            if self.merge and commit == report.head and (path, line) in self.only_merged:
                return job.blob_url(self.merge)
            return job.blob_url(commit)

        return link


def map_to_head(report: Report, merge: Tree, head: Tree) -> tuple[Report, set[tuple[str, int]]]:
    """Return the report with the head's line numbers, and the lines that only the merge has."""
    to_head = _LineMapper(merge, head)
    for test in report.tests:
        to_head(test.path, 0)
    mapped = replace(
        report,
        head=head.label,
        changed=[
            row if row.change == "removed" else replace(row, line=to_head(row.path, row.line))
            for row in report.changed
        ],
        broken=[_broken(row, to_head(row.path, row.line)) for row in report.broken],
        suspect=[_broken(row, to_head(row.path, row.line)) for row in report.suspect],
        entry_points=[
            row if row.change == "removed" else replace(row, line=to_head(row.path, row.line))
            for row in report.entry_points
        ],
        unused=[replace(row, line=to_head(row.path, row.line)) for row in report.unused],
        blind=[replace(row, line=to_head(row.path, row.line)) for row in report.blind],
        affected=[_affected(row, to_head, report) for row in report.affected],
        dependencies=[replace(d, line=to_head(d.path, d.line)) for d in report.dependencies],
    )
    breaks = [*mapped.broken, *mapped.suspect]
    if any((row.path, row.line) in to_head.only_merged for row in breaks):
        note = "A broken use came with the base branch. Merge it or rebase to see that line."
        mapped = replace(mapped, notes=[*mapped.notes, note])
    return mapped, to_head.only_merged


def _broken(row: Broken, line: int) -> Broken:
    reason = row.reason.replace(f"`{row.path}:{row.line}`", f"`{row.path}:{line}`")
    return replace(row, line=line, reason=reason)


def _affected(row: Affected, to_head: "_LineMapper", report: Report) -> Affected:
    path, _, line = row.origin.rpartition(":")
    origin = row.origin
    if line.isdecimal() and to_head.differs(path) and not _is_removal(report, path, int(line)):
        origin = f"{path}:{to_head(path, int(line))}"
    return replace(row, line=to_head(row.path, row.line), origin=origin)


def _is_removal(report: Report, path: str, line: int) -> bool:
    """Whether a removed symbol was at this line, which is then the base's and needs no mapping."""
    return any((r.change, r.path, r.line) == ("removed", path, line) for r in report.changed)


class _LineMapper:
    def __init__(self, merge: Tree, head: Tree) -> None:
        self.merge, self.head = merge, head
        self.only_merged: set[tuple[str, int]] = set()
        self._maps: dict[str, LineMap] = {}

    def differs(self, path: str) -> bool:
        return path in self.merge.files and self.merge.files[path] != self.head.files.get(path)

    def __call__(self, path: str, line: int) -> int:
        if not self.differs(path):
            return line
        if path in self.head.files:
            if line == 0:  # the whole file
                return 0
            if (moved := self._map(path).follow(line)) is not None:
                return moved
        self.only_merged.add((path, line))
        return line

    def _map(self, path: str) -> LineMap:
        if path not in self._maps:
            source, target = self.merge.files[path], self.head.files[path]
            self._maps[path] = LineMap(self.head.repo, source, target)
        return self._maps[path]

"""What the `hook` command does for git and for pre-commit."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from freshgraph.git.hooks import merged_commits, unstaged
from freshgraph.git.tracked import staged_under
from freshgraph.git.tree import OUTPUT_FOLDER
from freshgraph.operations.base import Result, recovering
from freshgraph.refresh import worker
from freshgraph.text import count, one_line, some
from freshgraph.workspace import Workspace

if TYPE_CHECKING:
    from freshgraph.impact.broken.model import Broken
    from freshgraph.report.gates import Finding

_MOST_SHOWN = 10


@dataclass(frozen=True)
class HookResult(Result):
    stops: bool
    lines: list[str]

    @property
    def exit_code(self) -> int:
        return int(self.stops)

    def text(self) -> str:
        return "\n".join(self.lines)


@recovering
def request_refresh(ws: Workspace) -> HookResult:
    """What the shell shim does, for pre-commit's post-* stages."""
    checkout = os.environ.get("PRE_COMMIT_CHECKOUT_TYPE")
    if checkout == "0":  # only files changed, not HEAD
        return HookResult(False, [])
    error = ws.state.last().error
    worker.request(ws)
    # pre-commit shows only what a failing hook says. Git ignores that, except after a checkout.
    if not error:
        return HookResult(False, [])
    return HookResult(checkout is None, [f"freshgraph: the last refresh failed. {error}"])


@recovering
def check_broken(ws: Workspace, *, block: bool) -> HookResult:
    """Look for what the staged change breaks. A probable break only warns. Never builds."""
    from freshgraph.impact.broken.staged import check_staged

    (broken, suspect), unknown = check_staged(ws)
    # What our side of a merge removed and theirs began to use shows only against their commit.
    for parent in merged_commits(ws.repo):
        against_parent, _ = check_staged(ws, parent)
        for rows, more in zip((broken, suspect), against_parent, strict=True):
            seen = {(row.path, row.line, row.name) for row in (*broken, *rows)}
            rows += [row for row in more if (row.path, row.line, row.name) not in seen]
    stops, lines = _judged(ws, broken, suspect, block) if broken or suspect else (False, [])
    if unchecked := [f"{row.path} ({row.reason})" for row in unknown]:
        lines += [f"freshgraph: not checked for breaks: {some(unchecked, 3)}"]
    return HookResult(stops, lines)


def _judged(
    ws: Workspace, broken: "list[Broken]", suspect: "list[Broken]", block: bool
) -> tuple[bool, list[str]]:
    """Whether the commit stops, and what to say. Most commits need not load this code."""
    from freshgraph.impact.model import Report
    from freshgraph.report.gates import judge

    verdict = judge(Report("", "staged", broken=broken), ["broken"], ws.settings.waive)
    doubts = judge(Report("", "staged", suspect=suspect), ["suspect"], ws.settings.waive)
    stops = block and verdict.tripped
    if stops:
        lines = [f"freshgraph: {verdict.text(flag=None)}"]
    else:
        lines = _warning(verdict.findings, "break")
    return stops, lines + _warning(doubts.findings, "probable break")


def _warning(findings: "list[Finding]", noun: str) -> list[str]:
    if not findings:
        return []
    lines = [f"freshgraph: warning: {count(len(findings), noun)} in this commit."]
    for finding in findings[:_MOST_SHOWN]:
        lines.append(one_line(f"  {finding.path}:{finding.line}  {finding.message}"))
    if len(findings) > _MOST_SHOWN:
        lines.append("  `freshgraph affected` lists all.")
    return lines


@recovering
def update_tracked(ws: Workspace) -> HookResult:
    """Rewrite the committed graph and hints from the index. Staging them is left to the user."""
    from freshgraph import hints
    from freshgraph.operations.core import sync_now
    from freshgraph.refresh.semantic_import import GRAPH_PATH

    behind = []
    if staged_under(ws.repo, GRAPH_PATH):
        sync_now(ws, "staged", write_tracked=True)
        behind += unstaged(ws.repo, GRAPH_PATH, f"{OUTPUT_FOLDER}/.graphify_labels*")
    behind += hints.update_tracked(ws, ws.staged())
    if not behind:
        return HookResult(False, [])
    them = "it" if len(behind) == 1 else "them"
    return HookResult(
        True, [f"freshgraph: updated {some(behind)}. `git add` {them} and commit again."]
    )

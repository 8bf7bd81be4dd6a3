"""What the `hook` command does for git and for pre-commit."""

import os
from dataclasses import dataclass

from freshgraph.git.hooks import merged_commits, unstaged
from freshgraph.git.tracked import staged_under
from freshgraph.git.tree import OUTPUT_FOLDER
from freshgraph.operations.base import Result, recovering
from freshgraph.refresh import worker
from freshgraph.text import count, one_line, some
from freshgraph.workspace import Workspace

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
    """Look for references that the staged change breaks. Never builds."""
    from freshgraph.impact.broken.staged import check_staged
    from freshgraph.impact.model import Report
    from freshgraph.report.gates import judge

    (broken, _), unknown = check_staged(ws)
    # What our side of a merge removed and theirs began to use shows only against their commit.
    for parent in merged_commits(ws.repo):
        seen = {(row.path, row.line, row.name) for row in broken}
        (against_parent, _), _ = check_staged(ws, parent)
        broken += [row for row in against_parent if (row.path, row.line, row.name) not in seen]
    verdict = judge(Report("", "staged", broken=broken), ["broken"], ws.settings.waive)
    lines = []
    if verdict.tripped and block:
        lines += [f"freshgraph: {verdict.text(flag=None)}"]
    elif found := verdict.findings:
        lines += [f"freshgraph: warning: {count(len(found), 'broken reference')} in this commit."]
        lines += [one_line(f"  {f.path}:{f.line}  {f.message}") for f in found[:_MOST_SHOWN]]
        lines += ["  `freshgraph affected` lists all."] if found[_MOST_SHOWN:] else []
    if unchecked := [f"{row.path} ({row.reason})" for row in unknown]:
        lines += [f"freshgraph: not checked for broken references: {some(unchecked, 3)}"]
    return HookResult(block and verdict.tripped, lines)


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

"""The check after an edit, for any coding agent."""

from dataclasses import dataclass, field
from typing import Annotated

from freshgraph.git.tree import differences
from freshgraph.impact.model import Broken
from freshgraph.operations.base import Result, operation, recovering
from freshgraph.pi import pre_edit_snapshots as snapshots
from freshgraph.workspace import Workspace


@dataclass(frozen=True)
class CheckedEdit(Result):
    changed: list[str]  # the files that were compared
    broken: list[Broken]
    note: str  # for the agent; empty if the change needs no care
    suspect: list[Broken] = field(default_factory=list)  # probable, so they do not fail the check

    @property
    def exit_code(self) -> int:
        return int(bool(self.broken))

    def text(self) -> str:
        if self.note:
            return self.note
        if self.changed:
            return "The change broke nothing that freshgraph can see."
        return "No new change to check. The option `all` covers all that is uncommitted."


@operation()
def check_edit(
    ws: Workspace,
    all: Annotated[bool, "Check all uncommitted changes, not only the new ones"] = False,
    session: Annotated[str, "Any name; agents that share a folder need one each"] = "",
) -> CheckedEdit:
    """Say what the edits since the last check broke, and which tests to run first."""
    tree = ws.worktree()
    earlier = snapshots.advance(ws, session, snapshots.mark(ws, tree))
    before = None
    if earlier and not all:
        before = snapshots.recall(ws, earlier, tree)
    if before is None:  # the first check, or the first since a commit or a checkout
        before = ws.head()
    changed = sorted(differences(before.files, tree.files))
    if not changed:
        return CheckedEdit([], [], "")
    if len(changed) > snapshots.MOST_FILES:
        too_many = f"Not checked: {len(changed):,} files changed. `freshgraph affected` covers them"
        return CheckedEdit(changed, [], f"[freshgraph] {too_many}.")
    from freshgraph.pi.edits import note

    found = note(ws, before, tree, "`freshgraph affected`")
    return CheckedEdit(changed, found.broken, found.text, found.suspect)


@recovering
def start_turn(ws: Workspace, session: str) -> None:
    """Count what has changed so far as the user's work, which the next check will not report."""
    snapshots.advance(ws, session, snapshots.mark(ws, ws.worktree()))

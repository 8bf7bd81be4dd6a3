"""Sharing snapshots through a git remote."""

from dataclasses import dataclass
from typing import Annotated

from freshgraph.git.history import common_ancestor, default_branch
from freshgraph.git.remote import Remote
from freshgraph.operations.base import Result, operation
from freshgraph.text import one_line
from freshgraph.workspace import Workspace

_RemoteName = Annotated[str | None, "A git remote; default: origin"]
_WORDS = {
    "imported": "Imported the snapshot of {commit} from {remote}.",
    "known": "The snapshot of {commit} is already here.",
    "absent": "{remote} has no snapshot of {commit}; it will be built when it is needed.",
    "incompatible": "{remote}'s snapshot of {commit} comes from other settings or another version"
    " of Graphify or a grammar. Compare `freshgraph version` on both sides.",
    "damaged": "Built the snapshot of {commit} here. `freshgraph share push --rev {commit}`"
    " replaces the damaged one on {remote}.",
}


@dataclass(frozen=True)
class Pushed(Result):
    remote: str
    commit: str
    pushed: bool  # False when the remote had it already
    record: bool = False  # the record of test runs went with it

    def text(self) -> str:
        remote, what = one_line(self.remote), f"the snapshot of {self.commit[:8]}"
        text = f"Pushed {what} to {remote}." if self.pushed else f"{remote} already has {what}."
        return f"{text}\nPushed the record of its test run." if self.record else text


@operation(writes=True, mcp=False, outside="network")
def share_push(
    ws: Workspace, rev: Annotated[str, "A revision"] = "HEAD", remote: _RemoteName = None
) -> Pushed:
    """Push the snapshot of a commit to the git remote, which must have that commit."""
    from freshgraph.share import record
    from freshgraph.share.exchange import send

    target, tree = Remote.find(ws.repo, remote), ws.tree(rev)
    pushed = send(ws, target, tree)  # it refuses a commit that the remote lacks
    return Pushed(target.name, tree.label, pushed, record.send(ws, target, tree))


@dataclass(frozen=True)
class Pulled(Result):
    remote: str
    snapshots: dict[str, str]  # commit: imported, known, absent, incompatible or damaged
    record: bool = False  # the record of test runs was imported

    def text(self) -> str:
        lines = [
            _WORDS[outcome].format(commit=commit[:8], remote=one_line(self.remote))
            for commit, outcome in self.snapshots.items()
        ]
        if self.record:
            lines.append(f"Imported the record of test runs from {one_line(self.remote)}.")
        return "\n".join(lines)


@operation(writes=True, mcp=False, outside="network")
def share_pull(
    ws: Workspace,
    rev: Annotated[str | None, "A revision; default: HEAD and its merge base"] = None,
    remote: _RemoteName = None,
) -> Pulled:
    """Import snapshots from the git remote, so that questions need no build."""
    from freshgraph.share import record
    from freshgraph.share.exchange import receive
    from freshgraph.share.snapshot_ref import SnapshotRef

    source = Remote.find(ws.repo, remote)
    commits = [ws.repo.commit(rev)] if rev else _usual_commits(ws)
    shared = SnapshotRef.fetch(source)
    if shared.damaged:
        ws.progress(f"warning: The index on {source.name} is damaged; `share push` replaces it.")
    snapshots: dict[str, str] = {it: receive(ws, shared, ws.tree(it)) for it in commits}
    return Pulled(source.name, snapshots, record.receive(ws, source))


def _usual_commits(ws: Workspace) -> list[str]:
    """What the next questions will ask about: HEAD, and the base of `affected`."""
    head = ws.repo.commit("HEAD")
    tip = ws.repo.resolve(ws.settings.base or default_branch(ws.repo) or head)
    base = tip and common_ancestor(ws.repo, tip, head)
    return [head, base] if base and base != head else [head]

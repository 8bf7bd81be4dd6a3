"""Which two trees `affected` and `tests` compare."""

from typing import NamedTuple

from freshgraph.errors import FreshgraphError
from freshgraph.git.history import common_ancestor, default_branch, merge_base
from freshgraph.git.tree import Tree
from freshgraph.workspace import Workspace


class Comparison(NamedTuple):
    base: Tree
    head: Tree
    notes: list[str]


def head_of(ws: Workspace, head: str | None, staged: bool) -> Tree:
    if head and staged:
        raise FreshgraphError("--head and --staged name two trees.", "Give one of them.")
    return ws.tree(head) if head else ws.staged() if staged else ws.worktree()


def choose(ws: Workspace, base: str | None, head: str | None, staged: bool) -> Comparison:
    new = head_of(ws, head, staged)
    if not base and not head and (staged or ws.repo.resolve("HEAD") is None):
        return Comparison(ws.head(), new, [])
    branch = base or ws.settings.base or default_branch(ws.repo)
    if branch:
        return Comparison(ws.tree(_fork_point(ws, branch, new.commit)), new, [])
    if head:
        raise FreshgraphError("There is no default branch to compare with.", "Pass --base.")
    note = "No default branch was found, so the base is `HEAD`. The option `base` names another."
    return Comparison(ws.head(), new, [note])


def _fork_point(ws: Workspace, branch: str, head: str | None) -> str:
    # What a merge in progress brings in from the base branch is no change of ours.
    merging = head is None and (ws.repo.git_dir / "MERGE_HEAD").exists()
    if merging and (fork := common_ancestor(ws.repo, ws.repo.commit(branch), "HEAD", "MERGE_HEAD")):
        return fork
    return merge_base(ws.repo, branch, head or "HEAD")

"""Choosing the commit that a branch is compared with."""

from freshgraph.errors import FreshgraphError
from freshgraph.git.repo import Repo

_USUAL_NAMES = ("main", "master", "trunk", "develop")


def default_branch(repo: Repo) -> str | None:
    """The remote's default branch, else a usual name, remote before local."""
    usual = [f"refs/{at}/{name}" for at in ("remotes/origin", "heads") for name in _USUAL_NAMES]
    refs = ["refs/remotes/origin/HEAD", *usual]
    present = (repo.ask("for-each-ref", "--format=%(refname)", *refs) or "").split("\n")
    return next((ref for ref in refs if ref in present), None)


def current_branch(repo: Repo) -> str | None:
    """Return the name of the branch that is checked out, or None on a detached HEAD."""
    return repo.ask("symbolic-ref", "--quiet", "--short", "HEAD")


def common_ancestor(repo: Repo, *commits: str) -> str | None:
    """Return what `git merge-base` finds, or None when the commits share no history."""
    return repo.ask("merge-base", *commits)


def merge_base(repo: Repo, base: str, head: str = "HEAD") -> str:
    ours, theirs = repo.commit(base), repo.commit(head)
    found = ours if ours == theirs else common_ancestor(repo, ours, theirs)
    if found:
        return found
    shallow = (repo.common_dir / "shallow").exists()
    mend = "Run `git fetch --unshallow`." if shallow else "Name another base with --base."
    raise FreshgraphError(f"{base} and {head} share no commit in this clone.", mend)

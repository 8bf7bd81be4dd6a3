"""Installing and removing, by whichever way suits the repository."""

from freshgraph.files import lock
from freshgraph.git.hooks import worktrees
from freshgraph.git.repo import Repo
from freshgraph.hooks import chain, lefthook, relay, scripts
from freshgraph.hooks.health import layout


def install(repo: Repo) -> list[str]:
    """Install or mend the hooks of all worktrees. Returns what the user should know."""
    with lock(repo.common_dir / "freshgraph" / "hooks.lock"):
        where = layout(repo)
        scripts.install(repo)
        if where.private:
            return relay.remove(repo) + chain.install(repo) + lefthook.install(repo)
        return relay.install(repo, where.theirs) + chain.remove(repo)


def uninstall(repo: Repo) -> list[str]:
    """Put back what was there. Returns what the user should know."""
    with lock(repo.common_dir / "freshgraph" / "hooks.lock"):
        notes = relay.remove(repo) + chain.remove(repo)
        for worktree in worktrees(repo):
            lefthook.remove(worktree)
        scripts.remove(repo)
    if not notes and scripts.kept_folder(repo).exists():
        return [f"Hooks that others have since replaced are in {scripts.kept_folder(repo)}."]
    return notes

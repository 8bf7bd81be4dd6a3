"""What git knows about hook folders, worktrees and unstaged edits."""

from contextlib import suppress
from pathlib import Path

from freshgraph.errors import FreshgraphError
from freshgraph.git.repo import Repo, decode_path


def hooks_paths(repo: Repo) -> list[str]:
    """Every value of core.hooksPath; the last one wins."""
    return _fields(repo.run("config", "-z", "--path", "--get-all", "core.hooksPath").stdout)


def add_include(repo: Repo, path: str) -> None:
    repo.git("config", "--local", "--replace-all", "--fixed-value", "include.path", path, path)


def remove_include(repo: Repo, path: str) -> None:
    if path in _fields(repo.run("config", "-z", "--local", "--get-all", "include.path").stdout):
        repo.git("config", "--local", "--unset-all", "--fixed-value", "include.path", path)


def remove_section(repo: Repo, section: str) -> bool:
    """Take a section out of the repository's own settings. Says whether there was one."""
    return repo.run("config", "--local", "--remove-section", section).returncode == 0


def worktrees(repo: Repo) -> list[Repo]:
    """This worktree and the others of its repository that can still be reached."""
    found = {repo.git_dir: repo}
    for line in decode_path(repo.git("worktree", "list", "--porcelain")).split("\n"):
        if line.startswith("worktree "):
            with suppress(FreshgraphError):  # bare, or on a disk that is gone
                other = Repo.discover(Path(line.removeprefix("worktree ")))
                if other.common_dir == repo.common_dir:
                    found.setdefault(other.git_dir, other)
    return list(found.values())


def unstaged(repo: Repo, *patterns: str) -> list[str]:
    """The tracked files that match and that differ from the index."""
    command = ("ls-files", "-z", "--modified", "--deduplicate", "--", *patterns)
    return _fields(repo.git(*command, env=repo.filters_off))


def _fields(output: bytes) -> list[str]:
    return decode_path(output).split("\0")[:-1]

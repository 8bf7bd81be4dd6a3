"""What git knows about hooks, and about the repository in which one runs."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from freshgraph.errors import FreshgraphError
from freshgraph.git.repo import Repo, decode_path


class Setting(NamedTuple):
    scope: str  # system, global, local, worktree or command
    key: str  # with its section and its last part in lower case
    value: str


def version(repo: Repo) -> tuple[int, int]:
    """The major and minor version of the git on PATH."""
    major, minor = re.findall(rb"\d+", repo.git("version"))[:2]
    return int(major), int(minor)


def hooks_paths(repo: Repo) -> list[Setting]:
    """Every value of core.hooksPath; the last one wins."""
    return _settings(repo, "--path", "--get-regexp", r"^core\.hookspath$")


def hook_settings(repo: Repo) -> list[Setting]:
    """Every `hook.*` setting, in the order in which git reads them."""
    return _settings(repo, "--get-regexp", r"^hook\.")


def set_local(repo: Repo, key: str, value: str) -> None:
    repo.git("config", "--local", "--replace-all", key, value)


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


def is_ignored(repo: Repo, path: str) -> bool | None:
    """Whether git would ignore a new file there. None for a path inside a submodule."""
    code = repo.run("check-ignore", "--quiet", "--", f"./{path}").returncode
    return {0: True, 1: False}.get(code)


def merged_commits(repo: Repo) -> list[str]:
    """The parents besides HEAD of the commit that is being made."""
    merge_head = repo.git_dir / "MERGE_HEAD"
    if merge_head.exists():
        return merge_head.read_text("ascii").split()
    # Git runs pre-merge-commit before it writes that file, with a variable for each commit.
    variables = (re.fullmatch("GITHEAD_([0-9a-fA-F]{40,64})", name) for name in os.environ)
    commits = sorted(match[1].lower() for match in variables if match)
    return [commit for commit in commits if repo.resolve(commit)]


def remotes(repo: Repo) -> list[str]:
    return decode_path(repo.git("remote")).split()


def install_lfs_hooks(repo: Repo) -> None:
    """Have Git LFS write the hooks that it lacks. It overwrites none, and may not be installed."""
    repo.run("lfs", "update")


def _settings(repo: Repo, *query: str) -> list[Setting]:
    fields = _fields(repo.run("config", "-z", "--show-scope", *query).stdout)
    settings = []
    for scope, entry in zip(fields[::2], fields[1::2], strict=True):
        key, has_value, value = entry.partition("\n")
        settings.append(Setting(scope, key, value if has_value else "true"))
    return settings


def _fields(output: bytes) -> list[str]:
    return decode_path(output).split("\0")[:-1]

"""The folder from which git runs hook files, and who else would see a change to it."""

import os
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path, PurePosixPath

from freshgraph.git import hooks as git
from freshgraph.git.repo import Repo
from freshgraph.git.tracked import staged_under
from freshgraph.hooks.scripts import HEADER, content

RELAY = "freshgraph/hooks/relay"  # in the git folder; see `migration`


class Kind(Enum):
    DEFAULT = auto()  # .git/hooks
    PRIVATE = auto()  # elsewhere in .git, or ignored by git, as husky's is
    VISIBLE = auto()  # in a working tree, where its files are or may be committed
    SHARED = auto()  # outside the repository, where others may use it too
    NONE = auto()  # /dev/null, or any other path that cannot be a folder


@dataclass(frozen=True)
class HooksFolder:
    path: Path
    kind: Kind
    worktree: Repo | None = None  # the one that holds it

    def committed_scripts(self) -> dict[str, str]:
        """The blob id of each file here that is in the index, by name."""
        if self.worktree is None:
            return {}
        folder = PurePosixPath(self.path.relative_to(self.worktree.root.resolve()).as_posix())
        entries = staged_under(self.worktree, str(folder))
        paths = {PurePosixPath(entry.path): entry.blob for entry in entries}
        return {path.name: blob for path, blob in paths.items() if path.parent == folder}

    def untracked_elsewhere(self) -> set[str]:
        """The names of the user's untracked files in this folder of the other worktrees.

        All worktrees share info/exclude, so to ignore such a name here would hide their file.
        """
        if self.worktree is None or self.kind is not Kind.VISIBLE:
            return set()
        relative = self.path.relative_to(self.worktree.root.resolve())
        names = set()
        for other in git.worktrees(self.worktree):
            if other.git_dir == self.worktree.git_dir:
                continue
            twin = classify(other, other.root / relative)
            if twin.kind is Kind.VISIBLE:
                theirs = {path.name for path in twin.path.glob("*") if HEADER not in content(path)}
                names |= theirs - twin.committed_scripts().keys()
        return names


def current(repo: Repo) -> HooksFolder:
    """The folder that the user's own settings name for this worktree."""
    settings = [each for each in git.hooks_paths(repo) if not each.value.endswith(f"/{RELAY}")]
    if not settings:
        return default(repo)
    scope, _, value = settings[-1]
    path = repo.root / value
    if not value or not _can_be_folder(path):
        return HooksFolder(Path(os.devnull), Kind.NONE)
    # A home folder can be a repository, and hold the hooks of all the others.
    if scope in ("global", "system") and os.path.isabs(value):
        return HooksFolder(path.resolve(), Kind.SHARED)
    return classify(repo, path)


def default(repo: Repo) -> HooksFolder:
    """`.git/hooks`, or what that is a link to."""
    return classify(repo, repo.common_dir / "hooks")


def classify(repo: Repo, path: Path) -> HooksFolder:
    path = path.resolve()
    common_dir = repo.common_dir.resolve()
    if path == common_dir / "hooks":
        return HooksFolder(path, Kind.DEFAULT)
    if path.is_relative_to(common_dir):
        return HooksFolder(path, Kind.PRIVATE)

    # The innermost first: a linked worktree may lie inside the main one.
    worktrees = sorted(git.worktrees(repo), key=lambda each: len(each.root.parts), reverse=True)
    for worktree in worktrees:
        root = worktree.root.resolve()
        if not path.is_relative_to(root):
            continue
        # Not a hook's name, which our own lines in info/exclude may match.
        ignored = git.is_ignored(worktree, (path / "any-hook").relative_to(root).as_posix())
        if ignored is None:
            break
        return HooksFolder(path, Kind.PRIVATE if ignored else Kind.VISIBLE, worktree)
    return HooksFolder(path, Kind.SHARED)


def _can_be_folder(path: Path) -> bool:
    return all(os.path.isdir(part) for part in (path, *path.parents) if os.path.exists(part))

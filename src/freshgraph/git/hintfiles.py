"""Where git sees hint files. Trees leave them out, so they are listed here."""

from pathlib import Path

from freshgraph.git.blobs import read_blobs
from freshgraph.git.repo import Repo, decode_path
from freshgraph.git.tree import HINT_FILES

_ANYWHERE = tuple(f":(glob)**/{name}" for name in HINT_FILES)


def untracked(repo: Repo) -> list[str]:
    """Those on disk, though excluded; but none inside a folder that git ignores."""
    wanted = (f"--exclude=!{name}" for name in HINT_FILES)
    return _rows(repo, "ls-files", "-z", "--others", "--exclude-standard", *wanted, *_ANYWHERE)


def recorded(repo: Repo, commit: str | None = None) -> dict[str, str]:
    """Path to blob id, in a commit or else in the index."""
    command = ("ls-tree", "-r", "-z", commit) if commit else ("ls-files", "-sz", *_ANYWHERE)
    found = {}
    for row in _rows(repo, *command):
        about, _, path = row.partition("\t")
        if path.rpartition("/")[2] in HINT_FILES and not about.startswith("160000"):
            found[path] = about.split()[2 if commit else 1]
    return found


def contents(repo: Repo, blobs: dict[str, str]) -> dict[str, bytes]:
    found = read_blobs(repo, list(blobs.values()), None)
    return {path: data or b"" for path, data in zip(blobs, found, strict=True)}


def worktrees(repo: Repo) -> list[Path]:
    """The root of every worktree that is still there, this one first."""
    rows = decode_path(repo.git("worktree", "list", "--porcelain")).split("\n")
    roots = (Path(row.removeprefix("worktree ")) for row in rows if row.startswith("worktree "))
    return list(dict.fromkeys([repo.root, *(root for root in roots if (root / ".git").exists())]))


def _rows(repo: Repo, *command: str) -> list[str]:
    return decode_path(repo.git(*command)).split("\0")[:-1]

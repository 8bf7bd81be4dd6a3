"""What git ignores, and the installed packages that it has not been told to ignore."""

import os
from collections.abc import Iterable
from pathlib import Path

from freshgraph.git.repo import Repo, decode_path, encode_path

# Package managers and interpreters fill these. What is untracked in them is nobody's change.
INSTALLED_FOLDERS = ("node_modules", "site-packages", "__pycache__")
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")


def ignored_folders(repo: Repo) -> set[str]:
    """Folders that a pattern names and that hold no tracked file: nothing in them can count."""
    options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules", "--untracked-files=all")
    listing = repo.git("status", *options, "--ignored=matching", env=repo.filters_off)
    rows = decode_path(listing).split("\0")
    return {row[3:-1] for row in rows if row.startswith("!! ") and row.endswith("/")}


def untracked_installations(repo: Repo) -> set[str]:
    """Return the folders of installed packages that hold no tracked file, ignored or not."""
    patterns = [f"--exclude={name}" for name in INSTALLED_FOLDERS]
    listing = repo.git("ls-files", "-z", "--others", "--ignored", "--directory", *patterns)
    folders = (row.removesuffix("/") for row in decode_path(listing).split("\0"))
    return {folder for folder in folders if folder.rpartition("/")[2] in INSTALLED_FOLDERS}


def is_environment(folder: Path) -> bool:
    """Whether it is a virtual environment or a conda one, whatever its name."""
    return any(os.path.exists(folder / marker) for marker in _ENVIRONMENT_MARKERS)


def overruling_patterns(repo: Repo, paths: Iterable[str]) -> list[str]:
    """Return the `!` patterns that keep these untracked paths from being ignored."""
    names = encode_path("".join(f"{path}\0" for path in paths))
    listing = repo.run("check-ignore", "-z", "--verbose", "--stdin", input=names).stdout
    patterns = decode_path(listing).split("\0")[2::4]  # of source, line, pattern and path
    return [pattern for pattern in dict.fromkeys(patterns) if pattern.startswith("!")]

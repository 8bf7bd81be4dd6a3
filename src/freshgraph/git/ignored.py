"""What git ignores."""

from freshgraph.git.repo import Repo, decode_path


def ignored_folders(repo: Repo) -> set[str]:
    """Folders that a pattern names and that hold no tracked file: nothing in them can count."""
    options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules", "--untracked-files=all")
    listing = repo.git("status", *options, "--ignored=matching", env=repo.filters_off)
    rows = decode_path(listing).split("\0")
    return {row[3:-1] for row in rows if row.startswith("!! ") and row.endswith("/")}

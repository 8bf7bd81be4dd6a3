"""Giving git blobs to read that the repository does not hold."""

from collections.abc import Iterable
from pathlib import Path

from freshgraph.git.repo import Repo


def write_private(repo: Repo, blobs: Iterable[bytes]) -> Path:
    """Write them beside the working tree's uncommitted ones. Returns a Tree's `objects`."""
    env = {"GIT_OBJECT_DIRECTORY": str(repo.private_objects)}
    for data in blobs:
        repo.git("hash-object", "-w", "--no-filters", "--stdin", input=data, env=env)
    return repo.private_objects

"""A tree as a repository of its own, on disk."""

import os
from pathlib import Path

from freshgraph.git.repo import Repo, encode_path
from freshgraph.git.tree import Tree

NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


def write_out(tree: Tree, root: Path) -> None:
    """Every file is tracked there, as in a clone. One over the size limit is empty."""
    root.mkdir(parents=True)
    for path, data in tree.read(tree.files):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data or b"")
    scratch = Repo(root, root / ".git", root / ".git")
    scratch.git("init", "--quiet", "--template=", "--object-format=sha1", env=NO_SETTINGS)
    entries = encode_path("".join(f"100644 {_EMPTY_BLOB}\t{path}\0" for path in tree.files))
    scratch.git("update-index", "-z", "--index-info", input=entries, env=NO_SETTINGS)

"""Graphify's own hooks, which patch `graph.json` behind us and let it drift."""

import re
import stat
from pathlib import Path

from freshgraph.files import write_atomic
from freshgraph.git.hooks import remove_section
from freshgraph.git.repo import Repo
from freshgraph.git.tracked import staged_under, whole_blob
from freshgraph.hooks import folders, scripts

_HOOKS = ("post-commit", "post-checkout", "post-merge", "post-rewrite")
# Graphify puts an empty line between a user's script and its block.
_BLOCK = re.compile(
    rb"(?:^\r?\n)?^# graphify-((?:\w+-)?)hook-start\b.*?^# graphify-\1hook-end\b\r?\n?",
    re.DOTALL | re.MULTILINE,
)
_ATTRIBUTE = re.compile(rb"^\S*graph\.json merge=graphify\r?(\n|\Z)", re.MULTILINE)


def find(repo: Repo) -> list[Path]:
    """The scripts that git runs and that hold a block of Graphify's."""
    folder = folders.current(repo).path
    places = [folder, scripts.kept_folder(repo)]
    if folder.name == "_":  # husky, which runs the scripts in the folder above
        places.append(folder.parent)
    paths = (at / f"{name}{end}" for at in places for name in _HOOKS for end in ("", ".legacy"))
    return sorted({path.resolve() for path in paths if _BLOCK.search(scripts.content(path))})


def remove(repo: Repo) -> list[Path]:
    """Take out the blocks and the merge driver, whose union brings deleted symbols back."""
    found = find(repo)
    for path in found:
        rest = _BLOCK.sub(b"", path.read_bytes())
        if rest.strip() in (b"", b"#!/bin/sh"):
            path.unlink()
        elif rest.strip() == b"#!/bin/sh\n" + scripts.our_line().strip():
            scripts.write(path, scripts.shim("entry.sh"))  # which `uninstall` knows to delete
        else:
            scripts.write(path, rest, stat.S_IMODE(path.stat().st_mode))
    if remove_section(repo, "merge.graphify"):
        _remove_attribute(repo)
    return found


def _remove_attribute(repo: Repo) -> None:
    """A committed line stays: it is the team's, and does nothing without the driver."""
    path = repo.root / ".gitattributes"
    staged = [whole_blob(repo, entry.blob) for entry in staged_under(repo, path.name)]
    if not _ATTRIBUTE.search(scripts.content(path)) or any(map(_ATTRIBUTE.search, staged)):
        return
    if (rest := _ATTRIBUTE.sub(b"", path.read_bytes())) or staged:
        write_atomic(path, rest)
    else:
        path.unlink()

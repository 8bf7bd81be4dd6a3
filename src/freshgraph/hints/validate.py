"""Comparing hint files with what they should say."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from freshgraph.git import hintfiles
from freshgraph.git.tree import Tree
from freshgraph.hints import markers, update
from freshgraph.hints.disk import Disk
from freshgraph.hints.markers import INDEX, MAP
from freshgraph.paths import ancestors, folder_of
from freshgraph.text import decode, some
from freshgraph.workspace import Workspace

_FOREIGN = "freshgraph did not write it; delete or rename it"
_ENTRY = re.compile(r"^(?:- |### )`([^`]+)`(?:$|:| \()", re.MULTILINE)
_OTHER_LISTS = re.compile(r"^## (?:Entry points|To run a test file)\n(?:.+\n)*", re.MULTILINE)
_CONFLICT = re.compile(r"^(?:<{7}|>{7}) ", re.MULTILINE)


class Problem(NamedTuple):
    kind: str  # stale, missing, orphaned, broken or inconsistent
    path: str
    reason: str

    @classmethod
    def foreign(cls, path: str) -> "Problem":
        return cls("broken", path, _FOREIGN)

    @property
    def mendable(self) -> bool:
        return self.reason != _FOREIGN


def check(ws: Workspace, tree: Tree | None = None) -> list[Problem]:
    """The files on disk against the working tree, or those that a commit or the index holds."""
    if tree is None or tree.label == "worktree":
        return _check_disk(ws, tree) if update.mode(ws) != "off" else []
    blobs = hintfiles.recorded(ws.repo, tree.commit)
    found = {path: decode(data) for path, data in hintfiles.contents(ws.repo, blobs).items()}
    if not markers.is_ours(found.get(INDEX, "")):
        return []
    wanted = update.generate(ws, tree, markers.folders_of(found[INDEX]), tracked=True)
    return compare(tree, wanted, found)


def _check_disk(ws: Workspace, tree: Tree | None) -> list[Problem]:
    tree, disk = tree or ws.worktree(), Disk(ws.root)
    tracked = update.mode(ws) == "tracked"
    wanted = update.generate(ws, tree, update.chosen_folders(ws), tracked=tracked)
    wanted = {path: text for path, text in wanted.items() if disk.has_folder(folder_of(path))}
    texts = {path: disk.read(path) for path in {*wanted, *update.present(ws)}}
    return compare(tree, wanted, {path: text for path, text in texts.items() if text is not None})


def compare(tree: Tree, wanted: Mapping[str, str], found: Mapping[str, str]) -> list[Problem]:
    existing = {*tree.files, *(f"{f}/" for path in tree.files for f in ancestors(path))}
    problems = []
    for path in sorted({*wanted, *found}):
        if path not in found:
            problems.append(Problem("missing", path, "its folder has no such hint"))
        elif path not in wanted and markers.is_ours(found[path]):
            problems.append(Problem("orphaned", path, "its folder is gone or ignored"))
        elif path in wanted and found[path] != wanted[path]:
            problems.append(_difference(path, wanted, found, existing))
    return problems


def _difference(
    path: str, wanted: Mapping[str, str], found: Mapping[str, str], existing: set[str]
) -> Problem:
    text, folder = found[path], folder_of(path)
    if not markers.is_ours(text):
        return Problem.foreign(path)
    if _CONFLICT.search(text) or not text.rstrip().endswith(markers.END):
        return Problem("broken", path, "it is cut short, added to or in conflict")
    listed, due = _entries(text), _entries(wanted[path])
    if dead := sorted(
        name for name in listed - due if markers.inside(folder, name) not in existing
    ):
        return Problem("broken", path, f"it lists {some(dead, 3)}, which is gone")
    other = markers.inside(folder, MAP if path.endswith(INDEX) else INDEX)
    if lacking := sorted((due - listed) & _entries(found.get(other, ""))):
        return Problem("inconsistent", path, f"it lacks {some(lacking, 3)}, which its pair lists")
    return Problem("stale", path, "it no longer matches the code")


def _entries(text: str) -> set[str]:
    """The files and folders that a hint gives an entry."""
    return set(_ENTRY.findall(_OTHER_LISTS.sub("", text)))

"""Turning hints on and off, and keeping the files current."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from freshgraph import __version__
from freshgraph.files import lock, read_json, signature, write_json
from freshgraph.git import hintfiles
from freshgraph.git.exclude import exclude
from freshgraph.git.repo import Repo
from freshgraph.git.tracked import staged_under
from freshgraph.git.tree import HINT_FILES, Tree
from freshgraph.hints import agents, answers, config, markers
from freshgraph.hints.disk import Disk
from freshgraph.hints.markers import INDEX, MAP
from freshgraph.paths import ancestors, folder_of, within
from freshgraph.text import decode
from freshgraph.workspace import Workspace

Mode = Literal["off", "local", "tracked"]

_EXCLUDED = (*HINT_FILES, "..pi-map.*.tmp")  # the last is a hint while it is being written


@dataclass(frozen=True)
class Pair:
    folder: str
    index: str
    map: str


@dataclass
class Changes:
    wanted: dict[str, str] = field(default_factory=dict)  # path: text, of each hint that we hold
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    foreign: list[str] = field(default_factory=list)  # someone else's file has the name


def mode(ws: Workspace) -> Mode:
    switch = read_json(_switch(ws.repo))
    if not switch and not Disk(ws.root).ours(INDEX):
        return "off"
    if switch.get("track") or (Disk(ws.root).ours(INDEX) and staged_under(ws.repo, INDEX)):
        return "tracked"
    return "local" if switch else "off"


def chosen_folders(ws: Workspace) -> list[str]:
    """Return the folders that `hints init` was given; `[""]` is the whole repository."""
    if text := Disk(ws.root).ours(INDEX):
        return markers.folders_of(text)
    stored = read_json(_switch(ws.repo)).get("folders")
    if isinstance(stored, list) and stored:
        return [str(folder) for folder in stored]
    return [""]


def turn_on(ws: Workspace, folder: str, *, track: bool) -> Changes:
    """Add a folder to those that have hints. Tracked hints stay tracked."""
    before = mode(ws)
    asked = {folder}
    if before != "off":
        asked.update(chosen_folders(ws))
    folders = sorted(f for f in asked if not any(within(f, o) for o in asked - {f}))
    track = track or before == "tracked"
    with lock(_lock(ws)):
        tree = ws.worktree()
        wanted = generate(ws, tree, folders, tracked=track)  # first, as it may fail
        exclude(ws.repo, "hints", () if track else _EXCLUDED)
        write_json(
            _switch(ws.repo), {"version": markers.FORMAT, "folders": folders, "track": track}
        )
        return _apply(ws, wanted, _stamp(ws, tree))


def generate(ws: Workspace, tree: Tree, folders: list[str], *, tracked: bool) -> dict[str, str]:
    """Return the text of every hint of a tree, by path."""
    # Every refresh imports this module, and most have no use for Jinja.
    from freshgraph.hints.render import render_all
    from freshgraph.index.code_index import CodeIndex

    return render_all(CodeIndex(ws, tree), folders, tracked=tracked)


def rewrite(
    ws: Workspace, tree: Tree | None = None, may_write: Callable[[str], bool] | None = None
) -> Changes:
    """Write the hints of a tree, by default the working tree."""
    tracked = mode(ws) == "tracked"
    with lock(_lock(ws)):
        tree = tree or ws.worktree()  # under the lock, so that the last writer saw the last edit
        stamp = "" if may_write else _stamp(ws, tree)
        wanted = generate(ws, tree, chosen_folders(ws), tracked=tracked)
        if tracked:
            exclude(ws.repo, "hints", ())  # or a new folder's pair would never be added
        return _apply(ws, wanted, stamp, may_write or _any_path)


def follow(ws: Workspace, tree: Tree, *, write_tracked: bool) -> list[str]:
    """Update the hints after a refresh to `tree`, and return the paths that changed.

    Local hints lie beside the working files, so they describe those, whatever was published.
    """
    now = mode(ws)
    if now == "off" or (now == "tracked" and not write_tracked):
        return []
    if now == "tracked":
        changes = rewrite(ws, tree)
        return sorted([*changes.written, *changes.removed])
    with lock(_lock(ws)):
        tree = ws.worktree()
        stamp, record = _stamp(ws, tree), read_json(_record(ws))
        if record.get("stamp") == stamp and record.get("root") == signature(ws.root / INDEX):
            return []
        held = {} if write_tracked else hintfiles.recorded(ws.repo)
        wanted = generate(ws, tree, chosen_folders(ws), tracked=False)
        exclude(ws.repo, "hints", _EXCLUDED)
        changes = _apply(ws, wanted, stamp, lambda path: path not in held)
    return sorted([*changes.written, *changes.removed])


def update_tracked(ws: Workspace, tree: Tree) -> list[str]:
    """Write the tracked hints of a tree. Returns those that now differ from the index."""
    if mode(ws) != "tracked" or not staged_under(ws.repo, INDEX):
        return []
    wanted = rewrite(ws, tree).wanted
    staged = hintfiles.contents(ws.repo, hintfiles.recorded(ws.repo))
    texts = {path: decode(data) for path, data in staged.items()}
    disk = Disk(ws.root)
    folders = {folder for path in tree.files for folder in ancestors(path)}
    gone = (
        path
        for path, text in texts.items()
        if markers.is_ours(text) and disk.read(path) is None
        # A sparse checkout lacks folders that the tree still has.
        if disk.has_folder(folder_of(path)) or folder_of(path) not in folders
    )
    return sorted({*gone, *(path for path, text in wanted.items() if texts.get(path) != text)})


def present(ws: Workspace) -> list[str]:
    """Every path where a hint file may lie."""
    written = read_json(_record(ws)).get("paths")
    known = [str(path) for path in written] if isinstance(written, list) else []
    found = {*known, *hintfiles.untracked(ws.repo), *hintfiles.recorded(ws.repo)}
    return sorted(path for path in found if path.rpartition("/")[2] in HINT_FILES)


def pairs(ws: Workspace) -> list[Pair]:
    """Our pairs as they are on disk: the root's first, then shallow ones first."""
    disk = Disk(ws.root)
    if not disk.ours(INDEX):
        return []
    folders = {"", *map(folder_of, present(ws))}
    found = []
    for folder in sorted(folders, key=lambda name: (bool(name), name.count("/"), name)):
        index, orientation = (disk.ours(markers.inside(folder, name)) for name in (INDEX, MAP))
        if index or orientation:
            found.append(Pair(folder, index or "", orientation or ""))
    return found


def remove(ws: Workspace) -> list[str]:
    """Undo `hints init`, in every worktree. Tracked pairs and model-written purposes stay."""
    _switch(ws.repo).unlink(missing_ok=True)
    removed = _clear(ws)
    for root in hintfiles.worktrees(ws.repo)[1:]:
        with Workspace.open(root) as other:
            _clear(other)
    exclude(ws.repo, "hints", ())
    if mode(ws) == "off" and agents.remove(ws.root):  # tracked hints still need their pointer
        removed.append(agents.FILE)
    return removed


def _clear(ws: Workspace) -> list[str]:
    disk, held = Disk(ws.root), hintfiles.recorded(ws.repo)
    ours = [path for path in present(ws) if path not in held and disk.ours(path)]
    for path in ours:
        disk.delete(path)
    _record(ws).unlink(missing_ok=True)
    return ours


def _any_path(path: str) -> bool:
    return True


def _apply(
    ws: Workspace, wanted: dict[str, str], stamp: str, may_write: Callable[[str], bool] = _any_path
) -> Changes:
    disk, changes = Disk(ws.root), Changes()
    for path, text in wanted.items():
        if not disk.has_folder(folder_of(path)):
            continue
        old = disk.read(path)
        if old is not None and not markers.is_ours(old):
            changes.foreign.append(path)
            continue
        changes.wanted[path] = text
        if old != text and may_write(path):
            disk.write(path, text)
            changes.written.append(path)
    for path in present(ws):
        if path not in wanted and disk.ours(path) and may_write(path):
            disk.delete(path)
            changes.removed.append(path)
    record = {"stamp": stamp, "root": signature(ws.root / INDEX), "paths": list(changes.wanted)}
    write_json(_record(ws), {"version": markers.FORMAT, **record})
    return changes


def _stamp(ws: Workspace, tree: Tree) -> str:
    """Return a digest of everything that the hints are made from."""
    outside = ws.root / config.FILE, ws.keep / answers.FILE, _switch(ws.repo)
    files = [*map(signature, outside), config.template_signatures(ws)]
    parts = __version__, ws.key(tree), tree.id, ws.settings, files
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _switch(repo: Repo) -> Path:
    """The file that turns hints on. Linked worktrees share it, as they do the exclude file."""
    return repo.common_dir / "freshgraph" / "hints.json"


def _record(ws: Workspace) -> Path:
    return ws.state.folder / "hints"


def _lock(ws: Workspace) -> Path:
    return ws.state.folder / "hints.lock"

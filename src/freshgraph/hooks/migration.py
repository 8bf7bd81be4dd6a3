"""Undoing the two parts of format 1 that changed what other tools do.

Under core.hooksPath, format 1 pointed git at a folder of its own, the relay, whose scripts passed
every hook on. Tools that asked git where hooks go then wrote there, or like Git LFS found every
name taken. For lefthook it set `rc` in a local settings file.
"""

import os
import re
import shlex
import shutil
from pathlib import Path

from freshgraph.errors import FreshgraphError
from freshgraph.files import write_atomic
from freshgraph.git import hooks as git
from freshgraph.git.exclude import exclude
from freshgraph.git.repo import Repo
from freshgraph.hooks import folders, hook_files, lfs, scripts
from freshgraph.hooks.folders import HooksFolder, Kind
from freshgraph.hooks.scripts import HEADER, content
from freshgraph.text import some

_INCLUDE = "freshgraph/hooks/config"
_RELAY_END = b'[ ! -x "$folder/$name" ] || exec "$folder/$name" "$@"\n'
_LEFTHOOK_SETTING = re.compile(rb"^rc: .*/entry\.sh\"' # added by freshgraph\r?\n?", re.MULTILINE)
_LEFTHOOK_LINE = re.compile(rb'\n\[ -f "\$\{0%/\*\}/\.\./freshgraph/hooks/entry\.sh".*\n')


def has_relay(repo: Repo) -> bool:
    return _relay(repo).is_dir()


def relay_blocks_lfs(repo: Repo) -> bool:
    """Whether Git LFS is in use, and has no pre-push hook because the relay has that name."""
    if not has_relay(repo) or not _has_lfs_objects(repo):
        return False
    if lfs.is_lfs_script(content(_relay(repo) / "pre-push")):
        return False
    folder = folders.current(repo)
    # Any other script under that name would have kept LFS out without us too.
    return folder.kind is not Kind.NONE and not (folder.path / "pre-push").exists()


def check_nothing_is_lost(repo: Repo) -> None:
    """Raise if a hook that another tool put in the relay has nowhere to go."""
    if not has_relay(repo):
        return
    folder = folders.current(repo)
    if stuck := [path.name for path in _others_hooks(repo) if not _can_move(path, folder)]:
        raise FreshgraphError(
            f"Another tool put {some(stuck)} in {_relay(repo)}, which freshgraph no longer uses, "
            f"and {folder.path} is shared or has a different file of that name.",
            "Move the hook that you want there and delete the other, then run `freshgraph init`.",
        )


def remove_relay(repo: Repo) -> list[str]:
    """Returns what the user should know."""
    git.remove_include(repo, _INCLUDE)
    if not has_relay(repo):
        return []
    notes = []
    folder = folders.current(repo)
    blocked_lfs = relay_blocks_lfs(repo)
    for path in _others_hooks(repo):
        if _can_move(path, folder):
            folder.path.mkdir(parents=True, exist_ok=True)
            shutil.move(path, folder.path / path.name)
            notes.append(f"Moved the hook {path.name} to {folder.path}, where git now runs it.")
        else:
            notes.append(scripts.set_aside(repo, path))
    shutil.rmtree(_relay(repo))
    for name in ("config", "relay.config"):
        (scripts.home(repo) / name).unlink(missing_ok=True)
    if blocked_lfs:
        git.install_lfs_hooks(repo)
        notes.append(_lfs_warning(repo, folder))
    return notes


def remove_lefthook_setting(repo: Repo) -> None:
    for worktree in git.worktrees(repo):
        for prefix in ("", ".", ".config/"):
            for path in worktree.root.glob(f"{prefix}lefthook-local.y*ml"):
                rest, settings = _LEFTHOOK_SETTING.subn(b"", content(path))
                if settings and rest:
                    write_atomic(path, rest)
                elif settings:
                    path.unlink()
    exclude(repo, "lefthook", [])
    for path in (repo.common_dir / "hooks").glob("*"):
        if not path.is_symlink() and _LEFTHOOK_LINE.search(content(path)):
            hook_files.remove_lines(path, _LEFTHOOK_LINE)


def _relay(repo: Repo) -> Path:
    return repo.common_dir / folders.RELAY


def _others_hooks(repo: Repo) -> list[Path]:
    """The files in the relay that are neither its scripts nor its links to the user's files."""
    hooks = []
    for path in sorted(_relay(repo).iterdir()):
        text = content(path)
        is_relay_script = HEADER in text and text.endswith(_RELAY_END)
        if not is_relay_script and not path.is_symlink():
            hooks.append(path)
    return hooks


def _can_move(path: Path, folder: HooksFolder) -> bool:
    target = folder.path / path.name
    if os.path.lexists(target):
        return not target.is_symlink() and content(target) == content(path)
    if folder.kind is Kind.SHARED:  # only LFS's scripts are the same for every repository
        return lfs.is_lfs_script(content(path))
    return folder.kind is not Kind.NONE


def _has_lfs_objects(repo: Repo) -> bool:
    return any((repo.common_dir / "lfs" / "objects").glob("*/*/*"))


def _lfs_warning(repo: Repo, folder: HooksFolder) -> str:
    commands = [f"git lfs push --all {shlex.quote(name)}" for name in git.remotes(repo)]
    commands = commands or ["git lfs push --all <remote>"]
    if not (folder.path / "pre-push").exists():
        commands.insert(0, "git lfs update")
    return (
        "An earlier freshgraph kept Git LFS from installing its pre-push hook, so your pushes may "
        f"have left LFS files out. Upload them with `{' && '.join(commands)}`."
    )

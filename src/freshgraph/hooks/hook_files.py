"""Hook files, for a git that has no config-based hooks.

They go where git looks already, so that every other tool installs where it would without us.
A free name gets a script of ours, and a shell script gets one line. Any other hook in `.git/hooks`
moves to a sibling folder, under the same name, and a wrapper calls it there.
"""

import os
import re
import stat
import sys
from collections.abc import Collection
from pathlib import Path

from freshgraph.git.repo import Repo
from freshgraph.git.tracked import whole_blob
from freshgraph.hooks import lfs, managers, moved_hooks, scripts
from freshgraph.hooks.folders import HooksFolder, Kind
from freshgraph.hooks.scripts import HEADER, HOOKS, content, shim

RESTORER = "post-index-change"  # the name under which hooks/restore.sh is installed

_OUR_LINE = re.compile(rb"^.* # added by freshgraph\r?\n", re.MULTILINE)
_OUR_HEADER = re.compile(rb"^# Made by `freshgraph init`\..*\n", re.MULTILINE)
_OUR_COMMAND = re.compile(rb"^[^#\n]*freshgraph\W+hook\W+(sync|broken)\b", re.MULTILINE)
_WRAPPER_MARK = b"/../hooks.before-freshgraph/"
_WRAPPER_LINE = re.compile(rb'^(name=\$\{0#|theirs=\$\{0%|\[ ! -x "\$theirs" \]).*\n', re.MULTILINE)
_PLAIN_SHEBANG = b"#!/bin/sh"
_PORTABLE_SHEBANG = b"#!/usr/bin/env sh"
# A quote at the start of line two marks a script that is also a program in another language.
_SHELL = re.compile(rb"#! ?(\S*/env +|\S*/)(ba|da|k|z)?sh( +-\w+)* *\n(?![\"'])")


def missing(folder: HooksFolder) -> list[str]:
    """The hooks that will not call us."""
    has_restorer = _is_restorer(folder.path / RESTORER)
    names = []
    for name in HOOKS:
        path = _place(folder, name)
        will_be_restored = has_restorer and managers.is_regenerated(path)
        if not _calls_us(path) and not will_be_restored:
            names.append(name)
    return names


def installable(folder: HooksFolder, *, edit_shared: bool) -> list[str]:
    """The hooks that can be made to call us.

    Without `edit_shared`, that leaves out every change that git or another repository would see.
    """
    if folder.kind is Kind.DEFAULT:
        return list(HOOKS)
    if folder.kind is Kind.NONE or (folder.kind is Kind.SHARED and not edit_shared):
        return []
    committed, taken_elsewhere = folder.committed_scripts(), folder.untracked_elsewhere()
    names = []
    for name in HOOKS:
        path = _place(folder, name)
        if path.name in committed and not edit_shared:
            continue
        is_free = not os.path.lexists(path) or _is_only_ours(path)
        if is_free and path.name in taken_elsewhere:
            continue
        may_edit = edit_shared or folder.kind is Kind.PRIVATE
        if is_free or (may_edit and _takes_a_line(path)):
            names.append(name)
    return names


def install(repo: Repo, folder: HooksFolder, names: Collection[str]) -> list[str]:
    """Make these hooks call us. Returns what the user should know."""
    notes = []
    if folder.kind is Kind.DEFAULT:
        moved_hooks.remove_links(repo)
    for path, script in displaced_lfs_scripts(folder).items():
        # The header tells later runs that the file is here through us.
        scripts.write(path, lfs.with_our_line(script) + HEADER + b".\n")
    for name in names:
        path = _place(folder, name)
        if _calls_us(path):
            continue
        if not os.path.lexists(path) or _is_only_ours(path):
            _write_shim(path, _entry(folder, name))
        elif _takes_a_line(path):
            _add_line(path)
        else:
            notes += moved_hooks.move_out(repo, path, name)
            _write_shim(path, shim("wrapper.sh"))
    if folder.kind is Kind.DEFAULT:
        moved_hooks.link_neighbours(repo)

    restorer = folder.path / RESTORER
    is_private = folder.kind in (Kind.DEFAULT, Kind.PRIVATE)
    is_free = not os.path.lexists(restorer) or _is_restorer(restorer)
    if is_private and is_free and managers.regenerates_scripts(repo, folder.path):
        scripts.write(restorer, shim("restore.sh"))
    return notes


def remove(repo: Repo, folder: HooksFolder) -> list[str]:
    """Put back what would be there without us, also where a hook manager has renamed our files.

    A committed line stays: it is the team's. Returns what the user should know.
    """
    notes = []
    if _is_restorer(folder.path / RESTORER):
        (folder.path / RESTORER).unlink()
    for path, script in displaced_lfs_scripts(folder).items():
        scripts.write(path, script)
    if folder.kind is Kind.DEFAULT:
        notes += _unwrap_all(repo)

    committed = folder.committed_scripts()
    for path in scripts_with_our_line(folder.path):
        blob = committed.get(path.name)
        if folder.worktree and blob and _OUR_LINE.search(whole_blob(folder.worktree, blob)):
            continue
        remove_lines(path, _OUR_LINE)
    return notes


def give_way(folder: HooksFolder) -> None:
    """Remove our scripts under the names that the user has since taken in another worktree."""
    for name in folder.untracked_elsewhere() - folder.committed_scripts().keys():
        if HEADER in content(folder.path / name):
            remove_lines(folder.path / name, _OUR_LINE)


def remove_lines(path: Path, lines: re.Pattern[bytes]) -> None:
    """Take what matches out of a script, and delete one of ours in which nothing is left."""
    rest = lines.sub(b"", path.read_bytes())
    if not _OUR_LINE.search(rest):
        rest, headers = _OUR_HEADER.subn(b"", rest)
        if headers and _is_empty_script(rest):
            path.unlink()
            return
    _rewrite(path, rest)


def made_by_us(folder: HooksFolder) -> list[Path]:
    """The files that would not be there without us."""
    return [path for path in scripts_with_our_line(folder.path) if HEADER in content(path)]


def displaced_lfs_scripts(folder: HooksFolder) -> dict[Path, bytes]:
    """The scripts that Git LFS would have written, had ours not been there first."""
    displaced = {}
    for name in lfs.SHARED_HOOKS:
        path = folder.path / name
        script = lfs.intended_script(folder.path, name)
        if script and _is_only_ours(path) and lfs.stand_in_line(name) in content(path):
            displaced[path] = script
    if displaced and folder.kind is Kind.VISIBLE:
        committed = folder.committed_scripts()
        return {path: script for path, script in displaced.items() if path.name not in committed}
    return displaced


def _place(folder: HooksFolder, name: str) -> Path:
    path = folder.path / name
    # pre-commit and prek rewrite their own script at will, and always run this one first.
    if managers.is_pre_commit_script(path):
        return path.with_suffix(".legacy")
    return path


def _calls_us(path: Path) -> bool:
    text = content(path)
    return os.access(path, os.X_OK) and bool(_OUR_LINE.search(text) or _OUR_COMMAND.search(text))


def _is_only_ours(path: Path) -> bool:
    """Whether it is a script that we made, and to which nobody has added."""
    return HEADER in content(path) and _is_empty_script(_their_part(path)) and not path.is_symlink()


def _their_part(path: Path) -> bytes:
    return _OUR_HEADER.sub(b"", _OUR_LINE.sub(b"", content(path)))


def _is_empty_script(text: bytes) -> bool:
    return text.strip() in (_PLAIN_SHEBANG, _PORTABLE_SHEBANG)


def _is_restorer(path: Path) -> bool:
    return content(path).splitlines()[:2] == shim("restore.sh").splitlines()[:2]


def _takes_a_line(path: Path) -> bool:
    """Not a link, whose target may be tracked or shared, and not a hook that is switched off."""
    about = path.lstat()
    plain = stat.S_ISREG(about.st_mode) and about.st_nlink == 1
    return plain and os.access(path, os.X_OK) and bool(_SHELL.match(content(path)))


def _entry(folder: HooksFolder, name: str) -> bytes:
    """Our script for a free name."""
    text = shim("entry.sh")
    if folder.kind is Kind.VISIBLE:
        text += b"# Git ignores this file. `git add --force` commits it." + scripts.MARK
    if _lfs_would_write(folder, name):
        text += lfs.stand_in_line(name)
    return text


def _lfs_would_write(folder: HooksFolder, name: str) -> bool:
    """Whether LFS has a hook of this name, and no script of the user's stops it before that."""
    if name not in lfs.SHARED_HOOKS:
        return False
    for earlier in lfs.SHARED_HOOKS[: lfs.SHARED_HOOKS.index(name) + 1]:
        path = folder.path / earlier
        if path.exists() and not _is_only_ours(path) and not lfs.is_lfs_script(_their_part(path)):
            return False
    return True


def _write_shim(path: Path, text: bytes) -> None:
    # pre-commit reads the `#!` line of a `.legacy` script itself, and finds no /bin/sh on Windows,
    # where it may rename any of ours to that. Elsewhere /bin/sh also works with an empty PATH.
    if path.suffix == ".legacy" or sys.platform == "win32":
        text = text.replace(_PLAIN_SHEBANG, _PORTABLE_SHEBANG, 1)
    scripts.write(path, text)


def _add_line(path: Path) -> None:
    text = path.read_bytes()
    if lfs.is_lfs_script(text):
        _rewrite(path, lfs.with_our_line(text))
    else:
        shebang, _, rest = text.partition(b"\n")
        _rewrite(path, shebang + b"\n" + scripts.our_line() + rest)


def _rewrite(path: Path, data: bytes) -> None:
    scripts.write(path, data, stat.S_IMODE(path.stat().st_mode))


def scripts_with_our_line(folder: Path) -> list[Path]:
    files = (path for path in sorted(folder.glob("*")) if not path.is_symlink())
    return [path for path in files if _OUR_LINE.search(content(path))]


def _unwrap_all(repo: Repo) -> list[str]:
    notes = []
    ours = scripts_with_our_line(repo.common_dir / "hooks")
    wrappers = [path for path in ours if _WRAPPER_MARK in content(path)]
    moved_hooks.remove_links(repo)  # while the files that they stand for are still there
    for path in wrappers:
        if _is_empty_script(_WRAPPER_LINE.sub(b"", _their_part(path))):
            path.unlink()
        else:  # the user has added to it
            notes.append(scripts.set_aside(repo, path))
    moved_hooks.move_back(repo, wrappers)
    return notes

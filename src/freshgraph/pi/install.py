"""Copying the extension into Pi's folder, removing it, and checking it."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from freshgraph import __version__
from freshgraph.errors import FreshgraphError
from freshgraph.files import read_json, write_atomic, write_json
from freshgraph.pi import install_paths

FORMAT = 1
RECORD = "install.json"  # the extension reads `command` from it
_REINSTALL = "Run `freshgraph pi install`."


class Health(NamedTuple):
    state: Literal["ok", "note", "fault"]
    detail: str
    mend: str = ""


def install(project: Path) -> Literal["installed", "updated", "unchanged"]:
    folder = install_paths.target()
    for copy in install_paths.other_copies(project):
        raise FreshgraphError(
            f"Pi already loads the extension from {copy.path}.",
            f"Keep that copy. Or: {copy.removal}, and install again.",
        )
    existed = _claim(folder)
    shipped, record = _shipped(), _record()
    if existed and not _differing(folder) and read_json(folder / RECORD) == record:
        return "unchanged"
    _remove(folder, [name for name in _recorded_files(folder) if name not in shipped])
    # The record first, so that an interrupted install is known as ours; Pi's entry point last.
    write_json(folder / RECORD, record)
    for name in sorted(shipped, key=lambda name: name == "index.ts"):
        write_atomic(folder / name, shipped[name])
    return "updated" if existed else "installed"


def uninstall() -> bool:
    """Remove the files that `install` wrote, and no others. False if there were none."""
    folder = install_paths.target()
    if not _claim(folder):
        return False
    _remove(folder, ["index.ts", *_recorded_files(folder), *_shipped(), RECORD])
    return True


def health(root: Path) -> Health:
    folder = install_paths.target()
    ours = [folder] if (folder / RECORD).is_file() or install_paths.is_extension(folder) else []
    others = install_paths.other_copies(root)
    if len(ours) + len(others) > 1:
        first, last = (ours or [others[0].path])[0], others[-1]
        return Health("fault", f"two copies: {first} and {last.path}", f"{last.removal}.")
    if others:
        return Health("ok", f"loaded from {others[0].path}")
    if not ours:
        return Health("note", "not installed", _REINSTALL)
    if _differing(folder):
        return Health("fault", f"{folder} is not that of freshgraph {__version__}", _REINSTALL)
    command = read_json(folder / RECORD).get("command")
    if isinstance(command, list) and command and not os.path.exists(str(command[0])):
        return Health("fault", f"it runs {command[0]}, which is gone", _REINSTALL)
    return Health("ok", f"installed in {folder}")


def _claim(folder: Path) -> bool:
    """Whether an install of ours is there. Anything else in its place is an error."""
    if not folder.is_symlink():
        if (folder / RECORD).is_file() or install_paths.is_extension(folder):
            return True
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return False
    raise FreshgraphError(f"{folder} was not made by `freshgraph pi install`.", "Move it away.")


def _shipped() -> dict[str, bytes]:
    files = (
        file for file in sorted(install_paths.SOURCE.rglob("*")) if file.suffix in (".ts", ".md")
    )
    return {file.relative_to(install_paths.SOURCE).as_posix(): file.read_bytes() for file in files}


def _record() -> dict[str, object]:
    # -P keeps the repository, the extension's working folder, off the import path.
    command = [sys.executable, "-P", "-m", "freshgraph"]
    return {"version": FORMAT, "command": command, "files": list(_shipped())}


def _recorded_files(folder: Path) -> list[str]:
    names = read_json(folder / RECORD).get("files")
    return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []


def _differing(folder: Path) -> bool:
    return any(
        not (folder / name).is_file() or (folder / name).read_bytes() != data
        for name, data in _shipped().items()
    )


def _remove(folder: Path, names: list[str]) -> None:
    for name in names:
        file = folder / name
        if file.parent.resolve().is_relative_to(folder.resolve()):
            file.unlink(missing_ok=True)
    for parent, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):  # it holds something of the user's
            os.rmdir(parent)

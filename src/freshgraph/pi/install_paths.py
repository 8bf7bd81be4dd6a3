"""Where Pi keeps things, and where it would load a copy of our extension from."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from freshgraph.errors import FreshgraphError
from freshgraph.files import read_json
from freshgraph.settings import read_small

NAME = "freshgraph"
SOURCE = Path(__file__).with_name("extension")
_SIGNATURE = b"// freshgraph for Pi."  # how every version of index.ts begins


class Copy(NamedTuple):
    path: Path
    removal: str  # how the user gets rid of it


def agent_folder() -> Path:
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser().absolute()


def target() -> Path:
    """Where `freshgraph pi install` puts the extension."""
    return agent_folder() / "extensions" / NAME


def other_copies(project: Path) -> list[Copy]:
    """The copies that Pi would load in a project, apart from the installed one."""
    found = [*_copies(agent_folder(), "pi remove"), *_copies(project / ".pi", "pi remove -l")]
    return [copy for copy in found if not copy.path.resolve().is_relative_to(target().resolve())]


def _copies(scope: Path, remove: str) -> Iterator[Copy]:
    for folder in sorted(scope.glob("extensions/[!.]*")):
        if is_extension(folder):
            yield Copy(folder, f"Delete {folder}")
    file = scope / "settings.json"
    settings = _read(file)
    for source in _sources(settings.get("extensions")):
        if is_extension(path := _local(scope, source)):
            yield Copy(path, f"Take {source} out of {file}")
    for source in _sources(settings.get("packages")):
        if is_extension(path := _local(scope, source)):
            yield Copy(path, f"Run `{remove} {path.resolve()}`")
        for clone in _clones(scope / "git", source):
            yield Copy(clone, f"Run `{remove} {source}`")


def is_extension(path: Path) -> bool:
    """Whether a file, a folder or a package is our extension."""
    manifest = read_json(path / "package.json").get("pi")
    listed = _sources(manifest.get("extensions")) if isinstance(manifest, dict) else []
    return any(map(_is_entry, [path, path / "index.ts", *(path / entry for entry in listed)]))


def _is_entry(file: Path) -> bool:
    if not os.path.isfile(file):
        return False
    with file.open("rb") as opened:
        return opened.read(len(_SIGNATURE)) == _SIGNATURE


def _local(scope: Path, source: str) -> Path:
    return scope / os.path.expanduser(source)


def _clones(folder: Path, source: str) -> Iterator[Path]:
    """Pi clones a git source to `git/<host>/<path>`, however its address was spelled."""
    for parent, folders, _ in os.walk(folder):
        if ".git" in folders:
            folders.clear()
            host, *path = Path(parent).relative_to(folder).parts or ("",)
            if host in source and "/".join(path) in source and is_extension(Path(parent)):
                yield Path(parent)


def _read(file: Path) -> dict[str, Any]:
    try:
        settings = json.loads(read_small(file))
    except (OSError, ValueError, RecursionError, FreshgraphError):
        return {}  # Pi cannot load anything from it either
    return settings if isinstance(settings, dict) else {}


def _sources(entries: object) -> list[str]:
    if not isinstance(entries, list):
        return []
    named = (entry.get("source") if isinstance(entry, dict) else entry for entry in entries)
    return [source for source in named if isinstance(source, str) and "\0" not in source]

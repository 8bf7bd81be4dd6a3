"""GitNexus's index: finding it, building it, and keeping it fresh after ours."""

import json
import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from freshgraph import limits, process
from freshgraph.companions import locate
from freshgraph.errors import FreshgraphError
from freshgraph.files import lock, read_json, user_cache, write_json
from freshgraph.git.exclude import exclude
from freshgraph.workspace import Workspace

EXCLUDE_BLOCK = "gitnexus"
_PLACES = (".gitnexus", ".pi/.gitnexus")
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# GitNexus would otherwise look for updates and download a database extension.
_OFFLINE = {
    "DO_NOT_TRACK": "1",
    "SCARF_ANALYTICS": "false",
    "GITNEXUS_NO_UPDATE_NOTIFIER": "1",
    "GITNEXUS_LBUG_EXTENSION_INSTALL": "load-only",
}


class Index(NamedTuple):
    folder: Path  # the code that it describes
    storage: Path
    commit: str


class Following(NamedTuple):
    """The user's choice for one worktree, kept where a repository cannot set it."""

    program: str = ""  # empty when the worker leaves GitNexus alone
    folder: str = ""
    error: str = ""


def find(ws: Workspace, start: Path | None = None) -> Index | None:
    """The nearest index at or above a folder."""
    start = start or ws.cwd
    folders = [folder for folder in (start, *start.parents) if folder.is_relative_to(ws.root)]
    places = [(folder, folder / place) for folder in folders for place in _PLACES]
    if moved := os.environ.get("GITNEXUS_STORAGE_PATH"):
        places = [(ws.root, ws.root / moved)]
    for folder, storage in places:
        if meta := read_json(storage / "meta.json"):
            return Index(folder, storage, str(meta.get("lastCommit") or ""))
    return None


def environment(program: Path, index: Index | None) -> dict[str, str]:
    elsewhere = index and index.storage != index.folder / _PLACES[0]
    storage = {"GITNEXUS_STORAGE_PATH": str(index.storage)} if index and elsewhere else {}
    return {**_OFFLINE, **locate.environment(program), **storage}


def build(ws: Workspace, program: Path, folder: Path) -> None:
    patterns = [f"{_PLACES[0]}/"]
    moved = Path(os.path.normpath(ws.root / os.environ.get("GITNEXUS_STORAGE_PATH", "")))
    if ws.root in moved.parents:
        patterns.append(f"/{moved.relative_to(ws.root).as_posix()}/")
    exclude(ws.repo, EXCLUDE_BLOCK, patterns)

    def report(line: str) -> None:
        if (line := _ESCAPES.sub("", line).strip()) and not line.startswith("{"):
            ws.progress(f"GitNexus: {line}")

    old = find(ws, folder)
    # Without --skip-git it would index the whole repository and not this folder.
    options = ["--index-only"] if folder == ws.root else ["--index-only", "--skip-git"]
    with lock(ws.state.folder / "gitnexus.lock"):
        done = process.run(
            [program, "analyze", *options, folder],
            cwd=folder,
            env=environment(program, old if old and old.folder == folder else None),
            timeout=limits.BUILD_SECONDS,
            on_line=report,
        )
    if done.code:
        raise FreshgraphError(
            f"`gitnexus analyze` failed: {done.last_words}", "Run `gitnexus doctor`."
        )


def verdict(program: Path, index: Index) -> str:
    """GitNexus's own word on its index. It exits 0 whatever that is."""
    env = environment(program, index)
    done = process.run([program, "status", "--json"], cwd=index.folder, env=env, timeout=60)
    with suppress(ValueError, AttributeError):
        status = json.loads(done.stdout)
        return str(status.get("status") or status.get("error") or "unknown")
    raise FreshgraphError(f"`gitnexus status` failed: {done.last_words}", "Run `gitnexus doctor`.")


def following(ws: Workspace) -> Following:
    stored = read_json(ws.state.folder / "gitnexus")
    return Following(*(str(stored.get(field) or "") for field in Following._fields))


def set_following(ws: Workspace, choice: Following) -> None:
    write_json(ws.state.folder / "gitnexus", {"version": 1, **choice._asdict()})


def follow(ws: Workspace) -> None:
    """Refresh the index if the user turned that on. A failure is recorded, never raised."""
    if not following(ws).program:
        return
    # One waiter for each worktree is enough, since it indexes what is there when its turn comes.
    with ExitStack() as turn:
        with lock(ws.state.folder / "gitnexus-queue.lock", wait=False) as first:
            if not first:
                return
            turn.enter_context(lock(user_cache() / "slots" / "gitnexus.lock"))
        _refresh(ws)


def _refresh(ws: Workspace) -> None:
    choice, error = following(ws), ""
    try:
        build(ws, Path(choice.program), ws.root / choice.folder)
    except (FreshgraphError, OSError) as fault:
        error = str(fault)
    if (now := following(ws)).program:
        set_following(ws, now._replace(error=error))


def summary(ws: Workspace) -> str:
    """A line for `status`, without running GitNexus. Empty when it is not in use."""
    index, choice = find(ws), following(ws)
    if choice.error:
        return f"the last refresh failed: {choice.error}"
    if index is None:
        return "no index; run `freshgraph gitnexus index`" if choice.program else ""
    age = "HEAD" if index.commit == ws.repo.resolve("HEAD") else f"{index.commit[:8]}, not HEAD"
    return f"index of {age}" + ("; refreshed after ours" if choice.program else "")

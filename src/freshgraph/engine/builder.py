"""Runs the child process, and falls back when it fails."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import overload

from freshgraph import limits, process
from freshgraph.engine import trace, wire
from freshgraph.engine.inputs import SOUGHT_ABOVE, root_name
from freshgraph.engine.time_limit import timed_out_file
from freshgraph.engine.versions import VERSION, identity, installed
from freshgraph.errors import FreshgraphError
from freshgraph.files import read_json, system_temp, user_cache, write_json
from freshgraph.git.checkout import environment, prefetch
from freshgraph.git.tree import Tree
from freshgraph.graph import Base, Build, Revision

Progress = Callable[[str], None]

_CRASHED = "crashed.1.json"
_CRASHES = "it crashes Graphify"
_MOST_CRASHING_FILES = 20
_SLOW_FILES = "slow.1.json"
_TOO_SLOW = "too slow for Graphify to read"
_DROPPED = ("GRAPHIFY_", "PYTHONINSPECT", "PYTHONOPTIMIZE", "PYTHONWARNINGS", "PYTHONDEVMODE")


class _Crash(FreshgraphError):
    def __init__(self, done: process.Finished, suspect: str) -> None:
        mend = "Check that there is memory to spare, or narrow the scope in the settings."
        self.raised = done.code == 1 and bool(done.stderr)  # rather than killed
        cause = done.last_words.rstrip(".") if self.raised else f"exit code {done.code}"
        super().__init__(f"Graphify failed: {cause}.", mend)
        self.suspect = suspect


class _TimedOut(Exception):
    def __init__(self, path: str) -> None:
        self.path = path


@overload
def build(
    tree: Tree, *, support: Collection[str], memo: Path, progress: Progress, plain: bool = False
) -> Build: ...


@overload
def build(
    tree: Tree, *, support: Collection[str], memo: Path, progress: Progress, base: Base | None
) -> Build | Revision: ...


def build(
    tree: Tree,
    *,
    support: Collection[str],
    memo: Path,
    progress: Progress,
    plain: bool = False,
    base: Base | None = None,
) -> Build | Revision:
    """The graph of a tree, or how it differs from `base` where the build can stop early.

    `support` names files that resolution sees but that give no nodes.
    """
    if not tree.files.keys() - support:
        return Build([], [], [], {"schema_version": 1, "graphify_version": VERSION})
    prefetch(tree)
    if plain or not _shortcuts_allowed():
        return _build_plainly(tree, support, progress)
    crashed = read_json(memo / _CRASHED)
    crashing = [
        path for path in crashed if path in tree.files and crashed[path] == _version(tree, path)
    ]
    try:
        result = _run(tree, [*support, *crashing], memo, progress, base)
    except _Crash as crash:
        progress(f"{crash.cause} Building again without shortcuts")
        if crash.raised:
            shutil.rmtree(memo, ignore_errors=True)  # the fault may lie there
    else:
        if isinstance(result, Build):
            result.left_out |= {path: _CRASHES for path in crashing if path not in support}
        return result
    result = _build_plainly(tree, support, progress)
    if crashing := [path for path, reason in result.left_out.items() if reason == _CRASHES]:
        with suppress(OSError):  # noted, so that the next build can take the shortcuts
            write_json(memo / _CRASHED, {path: _version(tree, path) for path in crashing})
    return result


def _shortcuts_allowed() -> bool:
    """Only where they were tested. The mount imitates a POSIX file system."""
    wanted = os.environ.get("FRESHGRAPH_PLAIN", "0") in ("", "0")
    return wanted and sys.platform != "win32" and installed().get("graphifyy") == VERSION


def _context(tree: Tree, skip: list[str]) -> str:
    """All that a trace depends on besides the files that it lists."""
    root = root_name(tree.blob("go.mod") or b"")
    return json.dumps([trace.FORMAT, identity(), sys.version_info[:2], root, sorted(skip)])


def _version(tree: Tree, path: str) -> str:
    return f"{tree.files[path]} {identity()}"


def _build_plainly(tree: Tree, support: Collection[str], progress: Progress) -> Build:
    crashing: list[str] = []
    while True:
        try:
            result = _run(tree, [*support, *crashing], None, progress)
        except _Crash as crash:
            hopeless = crash.suspect in crashing or len(crashing) == _MOST_CRASHING_FILES
            if hopeless or not _crashes_alone(tree, crash.suspect):
                raise
            crashing.append(crash.suspect)
        else:
            assert isinstance(result, Build)
            result.left_out |= dict.fromkeys(crashing, _CRASHES)
            return result


def _crashes_alone(tree: Tree, path: str) -> bool:
    """A file is left out only on proof, so that a shortage of memory never changes a graph."""
    if path not in tree.files:
        return False
    try:
        _run(tree.only([path]), [], None, lambda _: None)
    except _Crash as crash:
        return crash.suspect == path
    return False


def _run(
    tree: Tree, skip: list[str], memo: Path | None, progress: Progress, base: Base | None = None
) -> Build | Revision:
    """Build without the files over which Graphify takes too long, and list those as left out."""
    noted = read_json(memo / _SLOW_FILES) if memo else {}
    slow = [path for path in noted if path in tree.files and noted[path] == _version(tree, path)]
    patience = 1
    while True:
        try:
            result = _run_child(tree, [*skip, *slow], memo, progress, patience, base)
        except _TimedOut as timed_out:
            if not _times_out_alone(tree, timed_out.path):
                # The first file of a kind can make Graphify index the whole tree.
                patience *= 4
                continue
            slow.append(timed_out.path)
            if memo:
                with suppress(OSError):  # noted, so that the next build does not wait again
                    write_json(memo / _SLOW_FILES, {path: _version(tree, path) for path in slow})
        else:
            if isinstance(result, Build):
                result.left_out |= {path: _TOO_SLOW for path in slow if path not in skip}
            return result


def _times_out_alone(tree: Tree, path: str) -> bool:
    try:
        _run_child(tree.only([path]), [], None, lambda _: None, patience=1)
    except _TimedOut:
        return True
    return False


def _run_child(
    tree: Tree,
    skip: list[str],
    memo: Path | None,
    progress: Progress,
    patience: int,
    base: Base | None = None,
) -> Build | Revision:
    context = _context(tree, skip)
    earlier = None
    if base and (recorded := trace.Trace.loads(base.trace, context)):
        if not recorded.reads_any(base.blobs):
            return Revision([], False, base.trace)
        shards = base.read_shards(sorted(recorded.shards_of(base.blobs)))
        earlier = wire.Earlier(recorded, base.blobs, shards)

    def on_line(line: str) -> None:
        if line.startswith(wire.PROGRESS):
            progress(line.removeprefix(wire.PROGRESS))
        elif line.startswith(wire.REFUSAL):
            raise FreshgraphError(*json.loads(line.removeprefix(wire.REFUSAL)))

    place = None if memo else _neutral_place()
    with tempfile.TemporaryDirectory("", "freshgraph-", place, ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        remembered = str(memo.resolve()) if memo else None
        files, parent = dict(tree.files), os.getpid()
        wire.Request(files, skip, remembered, parent, patience, context, earlier).write(folder)
        done = process.run(
            [sys.executable, "-P", "-m", "freshgraph.engine.child", folder],
            timeout=limits.BUILD_SECONDS,
            cwd=folder,
            env=_environment(tree),
            on_line=on_line,
        )
        if done.code == 0:
            return wire.read_result(folder)
        if slow := timed_out_file(folder):
            raise _TimedOut(slow)
        marker = folder / wire.LAST_READ
        suspect = marker.read_bytes().partition(b"\0")[0].decode() if marker.exists() else ""
        raise _Crash(done, suspect)


def _neutral_place() -> Path:
    """A folder with nothing above it that Graphify would take for the tree's settings."""
    places = [Path(tempfile.gettempdir()), user_cache()]
    if os.access(system_temp(), os.W_OK):  # on Windows the other two lie in the home folder
        places.append(system_temp())
    for place in map(Path.resolve, places):
        above = (folder / name for folder in (place, *place.parents) for name in SOUGHT_ABOVE)
        if not (found := next(filter(os.path.exists, above), None)):
            place.mkdir(parents=True, exist_ok=True)
            return place
    raise FreshgraphError(
        f"Graphify would read {found}, which lies above the private checkout.",
        "Set TMPDIR to a folder with no such file in or above it.",
    )


def _environment(tree: Tree) -> dict[str, str]:
    env = {k: v for k, v in environment(tree).items() if not k.startswith(_DROPPED)}
    env[wire.ROOT_NAME] = root_name(tree.blob("go.mod") or b"")
    if "PYTHONPATH" in env:
        folders = [Path(entry).resolve() for entry in env["PYTHONPATH"].split(os.pathsep)]
        env["PYTHONPATH"] = os.pathsep.join(str(f) for f in folders if _is_ours(f, tree.repo.root))
    return env | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}


def _is_ours(folder: Path, root: Path) -> bool:
    """Whether modules may come from there: not from the repository, unless we do."""
    return (
        not folder.is_relative_to(root.resolve()) or folder == Path(__file__).resolve().parents[2]
    )

"""Runs the child process, and falls back when it fails."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

from freshgraph import limits, process
from freshgraph.engine import wire
from freshgraph.engine.inputs import root_name
from freshgraph.errors import FreshgraphError
from freshgraph.git.blobs import quoted
from freshgraph.git.tree import Tree
from freshgraph.graph import Build

_MOST_CRASHING_FILES = 20
_DROPPED = ("GRAPHIFY_", "PYTHONINSPECT", "PYTHONOPTIMIZE", "PYTHONWARNINGS", "PYTHONDEVMODE")


class _Crash(FreshgraphError):
    def __init__(self, done: process.Finished, suspect: str) -> None:
        mend = "Check that there is memory to spare, or narrow the scope in the settings."
        super().__init__(f"Graphify failed: {done.last_words.rstrip('.')}.", mend)
        self.suspect = suspect


def build(
    tree: Tree,
    *,
    support: Collection[str],
    memo: Path,
    progress: Callable[[str], None],
    plain: bool = False,
) -> Build:
    """The graph of a tree. `support` names files that resolution sees but that give no nodes."""
    crashing: list[str] = []
    while True:
        try:
            result = _run(tree, [*support, *crashing], None, progress)
        except _Crash as crash:
            if len(crashing) == _MOST_CRASHING_FILES or not _crashes_alone(tree, crash.suspect):
                raise
            if crash.suspect in crashing:
                raise
            crashing.append(crash.suspect)
        else:
            result.left_out |= dict.fromkeys(crashing, "it crashes Graphify")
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


def _run(tree: Tree, skip: list[str], memo: Path | None, progress: Callable[[str], None]) -> Build:
    def on_line(line: str) -> None:
        if line.startswith(wire.PROGRESS):
            progress(line.removeprefix(wire.PROGRESS))
        elif line.startswith(wire.REFUSAL):
            raise FreshgraphError(*json.loads(line.removeprefix(wire.REFUSAL)))

    with tempfile.TemporaryDirectory(prefix="freshgraph-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        request = wire.Request(dict(tree.files), skip, memo and str(memo.resolve()), os.getpid())
        request.write(folder)
        done = process.run(
            [sys.executable, "-P", "-m", "freshgraph.engine.child", folder],
            timeout=limits.BUILD_SECONDS,
            cwd=folder,
            env=_environment(tree),
            on_line=on_line,
        )
        if done.code == 0:
            return wire.read_build(folder)
        marker = folder / wire.LAST_READ
        suspect = marker.read_bytes().partition(b"\0")[0].decode() if marker.exists() else ""
        raise _Crash(done, suspect)


def _environment(tree: Tree) -> dict[str, str]:
    env = {k: v for k, v in tree.repo.environment().items() if not k.startswith(_DROPPED)}
    env[wire.ROOT_NAME] = root_name(tree.blob("go.mod") or b"")
    if tree.objects:
        env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = quoted(str(tree.objects))
    if "PYTHONPATH" in env:
        folders = [Path(entry).resolve() for entry in env["PYTHONPATH"].split(os.pathsep)]
        env["PYTHONPATH"] = os.pathsep.join(str(f) for f in folders if _is_ours(f, tree.repo.root))
    return env | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}


def _is_ours(folder: Path, root: Path) -> bool:
    """Whether modules may come from there: not from the repository, unless we do."""
    return (
        not folder.is_relative_to(root.resolve()) or folder == Path(__file__).resolve().parents[2]
    )

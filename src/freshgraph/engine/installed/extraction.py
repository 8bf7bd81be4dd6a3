"""Graphify's model extraction, on a private copy: the scope holds, and no link is followed."""

import json
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from freshgraph.engine.installed import commands
from freshgraph.errors import FreshgraphError
from freshgraph.files import lock
from freshgraph.git.tree import OUTPUT_FOLDER, Tree
from freshgraph.graph import Json

_SECONDS = 12 * 3600
_PREFIX = "[graphify extract] "


class Extraction(NamedTuple):
    graph: Json
    version: str
    usage: str | None  # Graphify's line on tokens and cost


def extract(
    tree: Tree, folder: Path, theirs: Path, backend: str | None, progress: Callable[[str], None]
) -> Extraction:
    """`folder` keeps the model's answers, so that an unchanged file is never paid for twice.

    Answers in `theirs`, the user's own output folder, count too.
    """
    with lock(folder / "lock"), tempfile.TemporaryDirectory(prefix="freshgraph-") as scratch:
        root = Path(scratch).resolve() / "tree"
        # Not `--out`, with which older versions put the whole path into every id.
        output = root / OUTPUT_FOLDER
        _copy(tree, root)
        for answers in (theirs / "cache", folder):
            _copy_answers(answers, output / "cache")
        try:
            ran = commands.run(
                "extract",
                [root, "--backend", backend] if backend else [root],
                cwd=root.parent,  # not the tree, whose .graphify/ could name a provider's URL
                timeout=_SECONDS,
                progress=progress,
                on_line=lambda line: _relay(line, progress),
            )
        finally:
            _copy_answers(output / "cache", folder)  # a run that was stopped has cost money too
        graph = _read(output / "graph.json", root)
    if failed := re.search(r"((?:chunk|extraction) (?:\S+ )?failed.{0,300})", ran.stderr):
        progress(f"warning: {failed[1].rstrip('.')}. Run it again to read the rest.")
    usage = re.search(r"tokens: (.+)", ran.stdout)
    return Extraction(graph, ran.version, usage[1].strip() if usage else None)


def _copy(tree: Tree, root: Path) -> None:
    root.mkdir()
    for path, data in tree.read(tree.files):
        # The tree already leaves out what git ignores, and holds what is tracked in spite of that.
        if data is not None and path.rpartition("/")[2] != ".gitignore":
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(data)


def _copy_answers(source: Path, target: Path) -> None:
    for answers in filter(Path.is_dir, source.glob("semantic*")):
        shutil.copytree(answers, target / answers.name, dirs_exist_ok=True)


def _relay(line: str, progress: Callable[[str], None]) -> None:
    if line.startswith(_PREFIX) and re.search(r"semantic|chunk|found", line):
        progress(line.removeprefix(_PREFIX))


def _read(file: Path, root: Path) -> Json:
    try:
        text = file.read_text(encoding="utf-8")
        # Older versions leave absolute paths in a model's nodes.
        graph: Json = json.loads(text.replace(json.dumps(f"{root.as_posix()}/")[1:-1], ""))
    except (FileNotFoundError, ValueError) as error:
        raise FreshgraphError(
            "`graphify extract` left no graph that can be read.",
            "Run `freshgraph version` to check your Graphify.",
        ) from error
    return graph

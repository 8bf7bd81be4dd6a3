"""Shows how time and memory grow with the size of a repository.

    python benchmarks/scale.py REPOSITORY [--parts 10] [--no-build]

The source files, in order of their paths, are cut into parts of equal number. Each part becomes a
repository, and so do all of them together. Parts and whole hold the same code, so work that is in
step with its input grows by the number of parts, and no more. The parts take their turns on one
core while the whole has another, so that a slow spell of the machine hits both.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

from common import (
    FRESHGRAPH,
    commit,
    define,
    edit,
    editable_files,
    git,
    measure,
    median,
    print_table,
)

SOURCE = (".c", ".cpp", ".cs", ".go", ".java", ".js", ".py", ".rb", ".rs", ".ts", ".tsx")
STEPS = [sys.executable, Path(__file__).resolve().with_name("steps.py")]

Figures = dict[str, tuple[float, float | None]]  # seconds, and peak MiB where it can be told
Work = Callable[[Path], Figures]


def copy(source: Path, paths: Sequence[str], root: Path) -> Path:
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / path, root / path)
    git(root, "init", "--quiet")
    git(root, "config", "gc.auto", "0")
    commit(root, "Import")
    git(root, "gc", "--quiet")
    return root


def step(name: str, root: Path) -> Figures:
    cost = measure([*STEPS, name], root, all_processes=True)
    *inner, (title, seconds) = json.loads(cost.output).items()
    return {title: (seconds, cost.peak), **{f"  {each}": (time, None) for each, time in inner}}


def command(arguments: Sequence[str], root: Path, repeats: int = 3) -> Figures:
    costs = [measure([*FRESHGRAPH, *arguments], root, all_processes=True) for _ in range(repeats)]
    return {f"`{arguments[0]}`": (median(costs).cpu, median(costs).peak)}


def first_build(root: Path) -> Figures:
    """It leaves a file with one more link, so that the next refresh resolves the whole tree."""
    cost = measure([*FRESHGRAPH, "sync"], root, all_processes=True)
    editable = editable_files(root)
    file = root / editable[len(editable) * 3 // 4]
    define(file, "linked")
    edit(file, "linked")
    return {"The first build": (cost.cpu, cost.peak)}


def explain(root: Path) -> Figures:
    return command(["explain", git(root, "diff", "--name-only")], root)


WITHOUT_BUILD: list[Work] = [partial(step, name) for name in ("parse", "index", "reach")]
WITH_BUILD: list[Work] = [
    first_build,
    partial(command, ["affected"]),
    partial(command, ["tests"]),
    partial(step, "refresh"),
    partial(command, ["sync"]),
    explain,
    partial(command, ["query", "read the settings file"]),
    partial(command, ["hints", "init"], repeats=1),
]


def compare(work: Work, whole: Path, parts: Sequence[Path]) -> list[list[object]]:
    with ThreadPoolExecutor(1) as other_core:
        pending = other_core.submit(work, whole)
        each = [work(part) for part in parts]
    rows = []
    for name, figures in pending.result().items():
        row: list[object] = [name]
        for column, large in enumerate(figures):
            small = statistics.mean(part[name][column] or 0 for part in each)
            row += [small, large, large / small] if large else [None] * 3
        rows.append(row)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("--parts", type=int, default=10, help="default: %(default)s")
    parser.add_argument("--no-build", action="store_true", help="only what needs no graph")
    options = parser.parse_args()
    source, count = options.repository, options.parts
    paths = [path for path in git(source, "ls-files", "-z").split("\0") if path.endswith(SOURCE)]
    megabytes = sum((source / path).stat().st_size for path in paths) / 1e6
    print(f"{len(paths):,} source files, {megabytes:.0f} MB, in {count} parts\n", flush=True)
    cuts = pairwise(len(paths) * number // count for number in range(count + 1))
    with tempfile.TemporaryDirectory() as folder:
        whole = copy(source, paths, Path(folder, "whole"))
        parts = [copy(source, paths[a:b], Path(folder, str(a))) for a, b in cuts]
        works = WITHOUT_BUILD + ([] if options.no_build else WITH_BUILD)
        rows = [row for work in works for row in compare(work, whole, parts)]
    print_table(["", "Part, s", "Whole, s", "Growth", "Part, MiB", "Whole, MiB", "Growth"], rows)


if __name__ == "__main__":
    main()

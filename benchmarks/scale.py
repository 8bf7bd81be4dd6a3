"""Shows how time and memory grow with the size of a repository.

    python benchmarks/scale.py REPOSITORY [--parts 10]

The source files, in order of their paths, are cut into parts of equal number. Each part becomes a
repository, and so do all of them together. Parts and whole hold the same code, so work that is in
step with its input grows by the number of parts, and no more.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from common import FRESHGRAPH, Cost, commit, edit, editable_files, git, measure, median, print_table

SOURCE = (".c", ".cpp", ".cs", ".go", ".java", ".js", ".py", ".rb", ".rs", ".ts", ".tsx")
STEPS = [sys.executable, Path(__file__).resolve().with_name("steps.py")]
REPEATS = 3

Figures = dict[str, tuple[float, float | None]]  # seconds, and peak MiB where it can be told


def run(source: Path, paths: Sequence[str]) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for path in paths:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / path, root / path)
        git(root, "init", "--quiet")
        git(root, "config", "gc.auto", "0")
        commit(root, "Import")
        git(root, "gc", "--quiet")
        figures: Figures = {}
        for step in ("parse", "index", "reach"):
            figures |= steps(root, step)
        first = measure([*FRESHGRAPH, "sync"], root, all_processes=True)
        editable = editable_files(root)
        edit(root / (file := editable[len(editable) * 3 // 4]))
        return {**figures, "First `sync`": first[1:3], **answers(root, file)}


def answers(root: Path, file: str) -> Figures:
    """With one file edited."""

    def repeated(*arguments: str) -> Cost:
        return median([measure([*FRESHGRAPH, *arguments], root) for _ in range(REPEATS)])

    costs = {"`affected`": repeated("affected"), "`tests`": repeated("tests")}
    refresh = steps(root, "refresh")
    costs["`sync`, nothing changed"] = repeated("sync")
    costs["`explain`"] = repeated("explain", file)
    costs["`query`"] = repeated("query", "read the settings file")
    costs["`hints init`"] = measure([*FRESHGRAPH, "hints", "init"], root)
    return refresh | {name: (cost.cpu, cost.peak) for name, cost in costs.items()}


def steps(root: Path, name: str) -> Figures:
    cost = measure([*STEPS, name], root, all_processes=True)
    *inner, (title, seconds) = json.loads(cost.output).items()
    return {title: (seconds, cost.peak), **{f"  {step}": (time, None) for step, time in inner}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("--parts", type=int, default=10, help="default: %(default)s")
    options = parser.parse_args()
    source, count = options.repository, options.parts
    paths = [path for path in git(source, "ls-files", "-z").split("\0") if path.endswith(SOURCE)]
    megabytes = sum((source / path).stat().st_size for path in paths) / 1e6
    print(f"{len(paths):,} source files, {megabytes:.0f} MB, in {count} parts\n", flush=True)
    cuts = [len(paths) * number // count for number in range(count + 1)]
    parts = [run(source, paths[cuts[number] : cuts[number + 1]]) for number in range(count)]
    rows = []
    for name, whole in run(source, paths).items():
        row: list[object] = [name]
        for column, large in enumerate(whole):
            small = large and statistics.mean(part[name][column] or 0 for part in parts)
            row += [small, large, large / small] if large and small else [None] * 3
        rows.append(row)
    print_table(["", "Part, s", "Whole, s", "Growth", "Part, MiB", "Whole, MiB", "Growth"], rows)


if __name__ == "__main__":
    main()

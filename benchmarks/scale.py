"""Shows how time and memory grow with the number of source files.

    python benchmarks/scale.py REPOSITORY [--files 1000,3000,10000] [--graphify]

Each size takes the same share of every top-level folder. The second table splits a refresh into
its steps, and ends with each step's growth divided by the growth of the graph: 1 is linear.
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
from itertools import groupby, pairwise
from pathlib import Path

from common import FRESHGRAPH, GRAPHIFY, commit, edit, editable_files, git, measure, print_table

SOURCE = (".c", ".cpp", ".cs", ".go", ".java", ".js", ".py", ".rb", ".rs", ".ts", ".tsx")
# The line of progress that ends each step.
STEPS = {
    "Extracting": "start, find files",
    "Resolving": "recall and extract",
    "Assembling": "resolve (Graphify)",
    "Finding": "assemble (Graphify)",
    "Done": "cluster, store, publish",
}


def sample(source: Path, count: int, root: Path) -> list[str]:
    """Make `root` a repository of about `count` of the source files, and return them."""
    every = [path for path in git(source, "ls-files", "-z").split("\0") if path.endswith(SOURCE)]
    chosen = []
    for _, group in groupby(every, key=lambda path: path.partition("/")[0]):
        paths = list(group)
        chosen += paths[: round(len(paths) * count / len(every))]
    for path in chosen:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / path, root / path)
    git(root, "init", "--quiet")
    commit(root, "Import")
    return chosen


def timed_sync() -> None:
    """`sync` in this process, printing how many seconds each of its steps took."""
    from freshgraph.operations.core import sync
    from freshgraph.refresh.workspace import Workspace

    marks = {"": time.perf_counter()}

    def progress(line: str) -> None:
        if (word := line.partition(" ")[0]) in STEPS:
            marks[word] = time.perf_counter()

    with Workspace.open(".", progress) as workspace:
        result = sync(workspace)
    progress("Done")
    print(json.dumps([result.nodes + result.edges, *(b - a for a, b in pairwise(marks.values()))]))


def run(source: Path, count: int, graphify: bool) -> tuple[list[object], list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        files = sample(source, count, root)
        megabytes = sum((root / path).stat().st_size for path in files) / 1e6
        first = measure([*FRESHGRAPH, "sync"], root, all_processes=True)
        editable = editable_files(root)
        edit(root / editable[len(editable) * 3 // 4])
        refresh = measure([sys.executable, Path(__file__).resolve(), "-"], root, all_processes=True)
        idle = measure([*FRESHGRAPH, "sync"], root)
        row: list[object] = [len(files), megabytes, first.cpu, first.peak]
        row += [refresh.cpu, refresh.peak, idle.cpu]
        if graphify:
            shutil.rmtree(root / "graphify-out")
            clean = measure([*GRAPHIFY, "update", "."], root, all_processes=True)
            row += [clean.cpu, clean.peak]
    return row, json.loads(refresh.output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("--files", default="1000,3000,10000", help="default: %(default)s")
    parser.add_argument("--graphify", action="store_true", help="also time its clean build")
    options = parser.parse_args()
    counts = map(int, options.files.split(","))
    rows, steps = zip(*(run(options.repository, n, options.graphify) for n in counts), strict=True)
    header = ["Files", "MB", "First CPU s", "MiB", "Refresh CPU s", "MiB", "No change CPU s"]
    print_table(header + ["Graphify CPU s", "MiB"] * options.graphify, rows)
    size, *times = (last / first for first, last in zip(steps[0], steps[-1], strict=True))
    growth = ["growth", *(grown / size for grown in times)]
    print_table(["Nodes and edges", *(f"{step}, s" for step in STEPS.values())], [*steps, growth])


if __name__ == "__main__":
    timed_sync() if sys.argv[1:] == ["-"] else main()

"""Times the hints and the table of what tests reach after each real commit, and checks both.

    python benchmarks/incremental.py REPOSITORY... [--commits 100]

Each is worked out twice: with the results that the earlier commits left in the store, and with
none. Outlines are stored both times. Exits 1 if the two ever differ.
"""

import argparse
import gc
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from common import clone, git, print_table

from freshgraph.cli import collect_rarely
from freshgraph.hints.render import render_all
from freshgraph.index.code_index import CodeIndex
from freshgraph.selection.roots import reach_of
from freshgraph.workspace import Workspace

WORKS: dict[str, Callable[[CodeIndex], object]] = {
    "hints": lambda index: render_all(index, [""], tracked=False),
    "what tests reach": reach_of,
}


def timed(work: str, root: Path, commit: str, derived: Path) -> tuple[object, float]:
    """The result and its CPU seconds, with the stored results in the folder `derived`."""
    gc.collect()
    with Workspace.open(root) as ws:
        ws.store.derived = derived
        index = CodeIndex(ws, ws.tree(commit))
        index.routes.warm()
        _ = index.mentions
        start = time.process_time()
        return WORKS[work](index), time.process_time() - start


def rows(source: Path, count: int) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        root, kept, empty = (Path(folder) / name for name in ("clone", "kept", "empty"))
        clone(source, root)
        log = git(root, "rev-list", "--first-parent", "--reverse", f"-{count + 1}", "HEAD")
        first, *commits = log.split()
        for work in WORKS:
            timed(work, root, first, kept)
            after, anew, different = [], [], 0
            for commit in commits:
                shutil.rmtree(empty, ignore_errors=True)
                ours, seconds = timed(work, root, commit, kept)
                after.append(seconds)
                expected, seconds = timed(work, root, commit, empty)
                anew.append(seconds)
                different += ours != expected
            medians = statistics.median(after), statistics.median(anew)
            yield [source.name, work, *medians, sum(after), sum(anew), different]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    options = parser.parse_args()
    collect_rarely()  # as the command does
    table = [row for each in options.repositories for row in rows(each.resolve(), options.commits)]
    header = ["Repository", "Work", "Median s", "Anew", "Total s", "Anew", "Different"]
    print_table(header, table)
    sys.exit(int(any(row[-1] for row in table)))


if __name__ == "__main__":
    main()

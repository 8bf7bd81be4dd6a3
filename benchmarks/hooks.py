"""What the hooks add to a commit.

    python benchmarks/hooks.py REPOSITORY [REPOSITORY ...]

Each repository is cloned, and one source file is edited and committed over and over, with no
hook, with post-commit alone and with all hooks, in turns. The background refresh is awaited
between commits and outside the timing. Exits 1 if post-commit adds more than 30 ms (median).
"""

import argparse
import itertools
import os
import sys
import tempfile
from pathlib import Path

from common import FRESHGRAPH, Cost, clone, git, measure, median, print_table

MOST_MS = 30
SOURCES = ("*.py", "*.ts", "*.js", "*.go", "*.rs", "*.java")
WAYS = {
    "none": ["-c", f"core.hooksPath={os.devnull}", "commit", "--no-verify"],
    "post-commit": ["commit", "--no-verify"],
    "all": ["commit"],
}


def commit_costs(root: Path, rounds: int) -> list[Cost]:
    """The median cost of each way to commit."""
    sources = git(root, "ls-files", "-z", "--", *SOURCES).split("\0")[:-1]
    if not sources:
        sys.exit(f"{root.name} has no source file to edit.")
    file = root / sources[len(sources) // 2]
    # Two versions only, so that the worker has two builds to do and not one for each commit.
    versions = itertools.cycle([file.read_bytes() + b"\n", file.read_bytes()])
    costs: dict[str, list[Cost]] = {way: [] for way in WAYS}
    for _ in range(2 + rounds):
        for way, command in WAYS.items():
            file.write_bytes(next(versions))
            git(root, "add", file)
            cost = measure(["git", "-c", "commit.gpgsign=false", *command, "-qm", "Edit"], root)
            costs[way].append(cost)
            measure([*FRESHGRAPH, "wait"], root)
        measure([*FRESHGRAPH, "check"], root)  # the hooks did their work
    return [median(each[2:]) for each in costs.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--hooks-path", action="store_true", help="install under core.hooksPath")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    rows = []
    for source in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            root = clone(source, Path(folder, source.resolve().name))
            git(root, "config", "gc.auto", "0")
            if options.hooks_path:
                git(root, "config", "core.hooksPath", ".githooks")
            measure([*FRESHGRAPH, "init"], root)
            costs = commit_costs(root, options.rounds)
            files = git(root, "ls-files", "-z").count("\0")
            for clock in ("wall", "cpu"):
                none, post, both = (getattr(cost, clock) * 1000 for cost in costs)
                rows.append((root.name, files, clock, none, post - none, both - post))
    header = ("repository", "files", "ms", "commit", "post-commit adds", "the broken check adds")
    print_table(header, rows)
    sys.exit(any(row[2] == "wall" and row[4] > MOST_MS for row in rows))


if __name__ == "__main__":
    main()

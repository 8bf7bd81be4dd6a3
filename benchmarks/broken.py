"""How often the check for breaks raises a false alarm. `mistakes/` measures what it catches.

    python benchmarks/broken.py REPOSITORY... [--commits 200] [--renames 30]

Every row is printed, to be read: in code that works, it is false.

history   Each of the last commits against its parent.
as new    HEAD against an empty tree, so that all of its code is checked as new code.
renames   A symbol renamed in every file.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from common import clone, git, print_table

from freshgraph.git.tree import Tree
from freshgraph.impact.broken.check import Breaks, find_breaks
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import level_of
from freshgraph.workspace import Workspace


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--renames", type=int, default=30)
    options = parser.parse_args()
    rows = []
    for source in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            root = clone(source, Path(folder) / "clone")
            with Workspace.open(root) as ws:
                history = _history(ws, options.commits)
                as_new = _check(ws, ws.head().only([]), ws.head(), "as new")
                renames = _renames(ws, options.renames)
        broken = sum(len(each.broken) for each in history)
        suspected = sum(bool(each.suspect) for each in history)
        name = source.resolve().name
        rows.append([name, len(history), broken, suspected, len(as_new.broken), renames])
    header = ["Repository", "Commits", "broken rows", "Commits with a suspect", "As new", "Renames"]
    print_table(header, rows)


def _check(ws: Workspace, before: Tree, after: Tree, label: str) -> Breaks:
    breaks = find_breaks(*CodeIndex.pair(ws, before, after))
    for kind, rows in breaks._asdict().items():
        for row in rows:
            print(f"{label}: {kind}: {row.path}:{row.line} {row.reason}", flush=True)
    return breaks


def _history(ws: Workspace, count: int) -> list[Breaks]:
    listing = git(ws.root, "rev-list", "--no-merges", "--parents", f"-n{count}", "HEAD")
    steps = [line.split() for line in listing.splitlines() if " " in line]
    return [_check(ws, ws.tree(old), ws.tree(new), new[:8]) for new, old in steps]


def _renames(ws: Workspace, count: int) -> int:
    """How many `broken` rows these renames get."""
    index = CodeIndex(ws, ws.head())
    paths = sorted(path for path in index.files if level_of(path) == "full")
    index.load(paths)
    counts = Counter(each.short for path in paths for each in index.outline(path).definitions)
    all_paths = " ".join(index.files)
    # Replacing words is a complete rename only for a particular name that no file has.
    names = [
        name
        for name, times in counts.items()
        if times == 1
        and re.fullmatch(r"[a-zA-Z]+(?:[A-Z_][a-z]+)+", name)
        and name not in all_paths
    ]
    rows = 0
    for name in random.Random(0).sample(names, min(count, len(names))):
        word = re.compile(rb"(?<![\w$])%b(?![\w$])" % name.encode())
        for path in git(ws.root, "grep", "-lwzI", name).strip("\0").split("\0"):
            file = ws.root / path
            file.write_bytes(word.sub(name.encode() + b"2", file.read_bytes()))
        rows += len(_check(ws, index.tree, ws.worktree(), f"renamed {name}").broken)
        git(ws.root, "checkout", "--quiet", ".")
    return rows


if __name__ == "__main__":
    main()

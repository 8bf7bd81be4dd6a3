"""This version against an earlier one, command by command, on the same repository.

    python benchmarks/versions.py EARLIER_FRESHGRAPH REPOSITORY [--repeats 3]

Each version has its own clone, and they take turns. A figure is the least CPU time of its repeats,
summed over a seeded sample of arguments. Each run "after an edit" follows an edit of its own.
"""

import argparse
import itertools
import random
import re
import tempfile
from pathlib import Path

from common import FRESHGRAPH, clone, edit, editable_files, git, measure, print_table
from lookup import sample

QUESTIONS = 6
_edits = itertools.count()


def seconds(program: list[str], root: Path, arguments: list[str], edited: str) -> float:
    if edited:
        edit(root / edited)
        with (root / edited).open("a") as file:  # a blob that no cache has seen
            file.write("\n" * next(_edits))
    cost = measure([*program, *arguments], root, ok=(0, 1, 3, 4))
    if edited:
        git(root, "checkout", "--", edited)
    return cost.cpu


def cases(root: Path) -> dict[str, tuple[list[list[str]], str]]:
    """For each row, its command lines and the file to edit before each."""
    names, pairs = sample(root / "graphify-out/graph.json", QUESTIONS)
    files = editable_files(root)
    edited, some = files[len(files) // 2], random.Random(0).sample(files, QUESTIONS)
    explain = [["explain", *name] for name in names]
    return {
        "explain NAME": (explain, ""),
        "explain FILE": ([["explain", path] for path in some], ""),
        "path": ([["path", *pair] for pair in pairs], ""),
        "query": ([["query", *pair] for pair in pairs], ""),
        "affected NAME": ([["affected", *name] for name in names], ""),
        "status": ([["status"]], ""),
        "sync, nothing changed": ([["sync"]], ""),
        "affected, after an edit": ([["affected", "--base", "HEAD"]], edited),
        "tests, after an edit": ([["tests", "--base", "HEAD"]], edited),
        "explain NAME, after an edit": (explain[:1], edited),
        "the same, clean": (explain[:1], ""),
        "hints init": ([["hints", "init"]], ""),
        "hints patch, after an edit": ([["hints", "patch", edited]], edited),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("earlier", type=Path)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder to work in and leave behind")
    parser.add_argument("--only", default="", help="only the rows whose names this regex finds")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        sides = [
            ([str(options.earlier.absolute())], folder / "earlier"),
            (FRESHGRAPH, folder / "now"),
        ]
        for program, root in sides:
            if not root.exists():
                clone(options.repository, root)
            for command in (["hints", "remove"], ["sync"], ["query", "first"]):
                measure([*program, *command], root, ok=(0, 4))
            git(root, "status")  # until then, git must re-read every file of a new clone
        for name, (commands, edited) in cases(folder / "now").items():
            if not re.search(options.only, name):
                continue
            earlier = now = 0.0
            for command in commands:
                runs = [
                    [seconds(*side, command, edited) for side in sides]
                    for _ in range(options.repeats)
                ]
                earlier += min(run[0] for run in runs)
                now += min(run[1] for run in runs)
            rows.append([name, earlier / len(commands), now / len(commands), now / earlier])
    print_table(["", "earlier, CPU s", "now", "ratio"], rows)


if __name__ == "__main__":
    main()

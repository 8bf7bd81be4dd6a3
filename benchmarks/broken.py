"""How often `broken` is wrong, and how much it catches.

    python benchmarks/broken.py REPOSITORY... [--commits 100] [--seeds 100]

history   Each of the last commits against its parent. Every finding is printed, to be checked.
far       HEAD against every tenth of those commits, both ways. If they all work, any finding is
          false, and these changes are far larger than one commit's.
complete  A symbol renamed in every file. Any finding is false.
caught    The same symbol renamed in its own file only. A symbol qualifies when no other has its
          name and another file uses that name. The other file may mean something foreign by it,
          so the share that is caught is a lower bound.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from common import clone, git, print_table

from freshgraph.git.tree import Tree
from freshgraph.impact.broken.check import find_breaks
from freshgraph.impact.model import Broken
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import family_of, level_of
from freshgraph.languages.target import Symbol
from freshgraph.workspace import Workspace

_TOP_LEVEL = ("function", "class", "interface", "type", "variable")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=100, help="renames of each kind")
    parser.add_argument("--misses", action="store_true", help="print the renames not caught")
    options = parser.parse_args()
    rows = []
    for source in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            root = clone(source, Path(folder) / "clone")
            with Workspace.open(root) as ws:
                history = _history(ws, options.commits)
                seeded = _seeded(ws, options.seeds, options.misses)
        rows.append([source.resolve().name, *history, *seeded])
    header = "Repository|Commits|history|far|complete|Top level caught|Methods caught"
    print_table(header.split("|"), rows)


def _check(ws: Workspace, before: Tree, after: Tree, label: str = "") -> list[Broken]:
    base = CodeIndex(ws, before)
    found = find_breaks(base, CodeIndex(ws, after, base)).broken
    for row in found if label else ():
        print(f"{label}: {row.reason}")
    return found


def _history(ws: Workspace, count: int) -> tuple[int, int, int]:
    listing = git(ws.root, "rev-list", "--no-merges", "--parents", f"-n{count}", "HEAD")
    steps = [line.split() for line in listing.splitlines() if " " in line]
    near = sum(len(_check(ws, ws.tree(old), ws.tree(new), new[:8])) for new, old in steps)
    far, head = 0, ws.head()
    for _, old in steps[9::10]:
        far += len(_check(ws, ws.tree(old), head, f"{old[:8]} to HEAD"))
        far += len(_check(ws, head, ws.tree(old), f"HEAD to {old[:8]}"))
    return len(steps), near, far


def _seeded(ws: Workspace, count: int, show_misses: bool) -> tuple[int, str, str]:
    program = CodeIndex(ws, ws.head())
    candidates = _candidates(program)
    false, shares = 0, []
    for kinds in (_TOP_LEVEL, ("method",)):
        pool = [symbol for symbol in candidates if symbol.definition.kind in kinds]
        chosen = random.Random(0).sample(pool, min(count, len(pool)))
        caught = 0
        for symbol in chosen:
            name = symbol.definition.short
            if _renamed(program, name, [symbol.path]):
                caught += 1
            elif show_misses:
                print(f"missed: {symbol.key}, used in {_users(program, symbol)[0]}")
            # Where a file or a folder has the name too, replacing words is no complete rename.
            if not any(re.search(rf"\b{re.escape(name)}\b", path) for path in program.files):
                everywhere = program.mentioning([name], family_of(symbol.path))
                false += len(_renamed(program, name, everywhere, f"renamed {name}"))
        shares.append(f"{caught} of {len(chosen)}")
    return false, shares[0], shares[1]


def _candidates(program: CodeIndex) -> list[Symbol]:
    paths = sorted(path for path in program.files if level_of(path) == "full")
    program.load(paths)
    symbols = [Symbol(path, found) for path in paths for found in program.outline(path).definitions]
    counts = Counter(symbol.definition.short for symbol in symbols)
    return [
        symbol
        for symbol in symbols
        if counts[symbol.definition.short] == 1
        and symbol.definition.short.isidentifier()
        and not (symbol.definition.local or symbol.definition.test)
        and program.is_shipped(symbol.path)
        and _users(program, symbol)
    ]


def _users(program: CodeIndex, symbol: Symbol) -> list[str]:
    name = symbol.definition.short
    return [
        path
        for path in program.mentioning([name], family_of(symbol.path))
        if path != symbol.path and any(code.uses_of(name) for code in program.outline(path).code())
    ]


def _renamed(program: CodeIndex, name: str, paths: list[str], label: str = "") -> list[Broken]:
    ws, word = program.ws, re.compile(rb"(?<![\w$])" + re.escape(name.encode()) + rb"(?![\w$])")
    originals = {path: (ws.root / path).read_bytes() for path in paths}
    for path, data in originals.items():
        (ws.root / path).write_bytes(word.sub(name.encode() + b"2", data))
    found = _check(ws, program.tree, ws.worktree(), label)
    for path, data in originals.items():
        (ws.root / path).write_bytes(data)
    return found


if __name__ == "__main__":
    main()

"""Replays the last commits of a repository, comparing each graph with a clean Graphify build.

    python benchmarks/replay.py REPOSITORY... [--commits 20]

Exits 1 if any node or edge differs in anything but its community.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from common import FRESHGRAPH, GRAPHIFY, clone, git, measure, print_table

from freshgraph.engine.inputs import root_name


def items(root: Path) -> Counter[str]:
    graph = json.loads((root / "graphify-out" / "graph.json").read_bytes())
    return Counter(
        json.dumps({**item, "community": None, "community_name": None}, sort_keys=True)
        for item in (*graph["nodes"], *graph["links"], *graph["hyperedges"])
    )


def compare(ours: Path, commit: str) -> tuple[list[object], list[str]]:
    git(ours, "checkout", "--quiet", commit)
    sync = measure([*FRESHGRAPH, "sync"], ours)
    go_mod = ours / "go.mod"
    name = root_name(go_mod.read_bytes() if go_mod.is_file() else b"")
    with tempfile.TemporaryDirectory() as folder:
        fresh = clone(ours, Path(folder) / name)
        clean = measure([*GRAPHIFY, "update", "."], fresh)
        got, expected = items(ours), items(fresh)
    differences = [f"+ {item}" for item in got - expected] + [f"- {i}" for i in expected - got]
    return [commit[:8], expected.total(), sync.cpu, clean.cpu, len(differences)], differences


def replay(source: Path, count: int) -> bool:
    rows, exact = [], True
    with tempfile.TemporaryDirectory() as folder:
        ours = clone(source, Path(folder) / "ours")
        for commit in git(
            ours, "rev-list", "--first-parent", "--reverse", f"-{count}", "@"
        ).split():
            row, differences = compare(ours, commit)
            rows.append(row)
            if differences:
                exact = False
                print(commit, *differences[:10], sep="\n")
    print(f"{source.name}: {len(rows)} commits, {'all exact' if exact else 'DIFFERENT'}\n")
    print_table(["Commit", "Nodes and edges", "sync CPU s", "Clean CPU s", "Differences"], rows)
    return exact


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=20)
    options = parser.parse_args()
    results = [replay(source.resolve(), options.commits) for source in options.repositories]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()

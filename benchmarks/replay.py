"""Replays real commits of repositories, comparing each graph with the plain path's.

    python benchmarks/replay.py REPOSITORY... [--commits 20] [--start N] [--clean] [--reasons]

The comparison covers every attribute, order and community. Exits 1 on any difference.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from common import clone, git, print_table

from freshgraph.engine import builder
from freshgraph.engine.reference import clean_build
from freshgraph.git.tree import Tree
from freshgraph.graph import Build, canonical
from freshgraph.workspace import Workspace

# How a snapshot was made, by a part of a line of progress. The first that is found counts.
WAYS = {
    "without shortcuts": "Fell back",
    "revised the previous graph": "Stopped early",
    "Assembling": "Resolved",
    "": "Known tree",
}
REFUSAL = "Rebuilding, since "


def lines_of(build: Build) -> Counter[str]:
    return Counter(line for shard in build.shards for line in (*shard.nodes, *shard.links))


def differences(ws: Workspace, tree: Tree, ours: Build, clean: bool) -> list[str]:
    """Lines that start with + for what only we have, and with - for what we lack."""
    given, support = ws.engine_input(tree)
    if clean:
        graph = clean_build(given)
        expected = Counter(map(canonical, (*graph["nodes"], *graph["links"])))
    else:
        plain = builder.build(given, support=support, memo=Path(), progress=ws.progress, plain=True)
        expected = lines_of(plain)
        if ours != plain and lines_of(ours) == expected:
            return ["the order, the communities or the files left out"]
    got = lines_of(ours)
    return [f"+ {line}" for line in got - expected] + [f"- {line}" for line in expected - got]


def replay(source: Path, options: argparse.Namespace) -> Counter[str]:
    """How many commits took each way, and how many differed."""
    counts: Counter[str] = Counter()
    said: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        root = clone(source, Path(folder) / "ours")
        history = git(root, "rev-list", "--first-parent", "--reverse", "HEAD").split()
        start = -options.commits if options.start is None else options.start
        for commit in history[start:][: options.commits]:
            said[:] = [""]
            with Workspace.open(root, said.append) as ws:
                tree = ws.tree(commit)
                ours = ws.snapshot(tree).whole()
                way = next(name for part, name in WAYS.items() if any(part in s for s in said))
                if options.reasons:
                    reasons = [s.removeprefix(REFUSAL) for s in said if s.startswith(REFUSAL)]
                    print(commit[:8], way, *reasons, flush=True)
                found = differences(ws, tree, ours, options.clean)
            counts.update({"Commits": 1, way: 1, "Different": bool(found)})
            if found:
                print(commit, *found[:10], sep="\n", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--start", type=int, help="commits to skip; default: all but the last")
    parser.add_argument("--clean", action="store_true", help="compare with `graphify update .`")
    parser.add_argument("--reasons", action="store_true", help="say why each build went its way")
    options = parser.parse_args()
    results = {source.name: replay(source.resolve(), options) for source in options.repositories}
    columns = ["Commits", *WAYS.values(), "Different"]
    rows = [[name, *(counts[column] for column in columns)] for name, counts in results.items()]
    print_table(["Repository", *columns], rows)
    sys.exit(int(any(counts["Different"] for counts in results.values())))


if __name__ == "__main__":
    main()

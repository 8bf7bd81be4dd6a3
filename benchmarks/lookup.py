"""`explain` and `path` against Graphify's own, as whole processes on the same graph.

    python benchmarks/lookup.py REPOSITORY...

Ours includes the check that the graph is that of the working tree; Graphify's reads graph.json.
The names are a seeded sample of the functions and classes whose name is unique. Each path joins
one of them to another that the graph reaches from it in two to four steps.
"""

import argparse
import json
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from common import FRESHGRAPH, GRAPHIFY, Cost, clone, git, measure, median, print_table


def sample(graph_file: Path, size: int) -> tuple[list[list[str]], list[list[str]]]:
    """The arguments of each `explain` and of each `path`."""
    graph = json.loads(graph_file.read_bytes())
    bare = {node["id"]: node["label"].strip(".()") for node in graph["nodes"]}
    times = Counter(name.lower() for name in bare.values())
    callables = (node["id"] for node in graph["nodes"] if node.get("_callable"))
    unique = {each: bare[each] for each in callables if times[bare[each].lower()] == 1}
    after = defaultdict(set)
    for link in graph["links"]:
        after[link["source"]].add(link["target"])
    chance = random.Random(0)
    order = chance.sample(sorted(unique), len(unique))
    pairs = []
    for start in order:
        if len(pairs) < size and (ends := sorted(_further(after, start) & unique.keys())):
            pairs.append([unique[start], unique[chance.choice(ends)]])
    return [[unique[each]] for each in order[:size]], pairs


def _further(after: dict[str, set[str]], start: str) -> set[str]:
    reached = near = {start, *after[start]}
    for _ in range(3):
        reached = reached.union(*(after[each] for each in reached))
    return reached - near


def compare(root: Path, command: str, questions: list[list[str]]) -> list[object]:
    pairs: list[tuple[Cost, Cost]] = []
    for question in questions:
        # A name can be unique in the graph and still be that of a variable too; that is no answer.
        if "error" not in json.loads(_ours(root, command, "--json", *question).output):
            theirs = measure([*GRAPHIFY, command, *question], root, ok=(0, 3))
            pairs.append((_ours(root, command, *question), theirs))
    ours, theirs = (median(each) for each in zip(*pairs, strict=True))
    least = min(their.wall / our.wall for our, their in pairs)
    times = (ours.wall, theirs.wall, theirs.wall / ours.wall, least)
    return [root.name, command, len(pairs), *times, ours.cpu, theirs.cpu, theirs.cpu / ours.cpu]


def _ours(root: Path, *arguments: str) -> Cost:
    return measure([*FRESHGRAPH, *arguments], root, ok=(0, 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--questions", type=int, default=20)
    options = parser.parse_args()
    rows = []
    for source in options.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            root = clone(source, Path(scratch) / source.resolve().name)
            measure([*FRESHGRAPH, "sync"], root)
            git(root, "status")  # until then, git must re-read every file of a new clone
            names, pairs = sample(root / "graphify-out/graph.json", options.questions)
            rows += [compare(root, "explain", names), compare(root, "path", pairs)]
    wall = ["median s", "Graphify", "ratio", "least ratio"]
    print_table(["", "command", "questions", *wall, "CPU s", "Graphify", "ratio"], rows)


if __name__ == "__main__":
    main()

"""Runs one step of freshgraph's work in this folder, and prints its CPU seconds as JSON.

    python benchmarks/steps.py parse|index|reach|prepare|refresh

Other benchmarks call it. The seconds leave out the start of Python, which does not grow. A name in
brackets is a count of what the step worked on.
"""

import json
import os
import sys
import time
from itertools import pairwise
from pathlib import Path

from freshgraph.cli import collect_rarely
from freshgraph.impact.analysis import warm
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.name_cache import load_name_index
from freshgraph.operations.core import sync
from freshgraph.selection.roots import reach_of
from freshgraph.store import outlines
from freshgraph.workspace import Workspace

TITLES = {
    "parse": "Parsing every file",
    "index": "Indexing names",
    "reach": "What tests reach",
    "prepare": "Preparing a base",
}
# The first word of the line of progress that ends each step of a refresh.
ENDS = {
    "Extracting": "starting, finding files",
    "Resolving": "recalling remembered steps",
    "Assembling": "Graphify's resolution",
    "Finding": "Graphify's assembly",
    "Stored": "clustering, storing",
    "Published": "publishing",
}


def cpu_seconds() -> float:
    """Of this process and its children. Only Linux shows those of the engine while it runs."""
    seconds = sum(os.times()[:4])
    for children in Path("/proc/self/task").glob("*/children"):
        for pid in children.read_text().split():
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            seconds += sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return seconds


def refresh() -> dict[str, float]:
    marks = {"": cpu_seconds()}

    def progress(line: str) -> None:
        if (word := line.partition(" ")[0]) in ENDS:
            marks[word] = cpu_seconds()

    with Workspace.open(".", progress) as ws:
        ws.snapshot(ws.worktree())
        progress("Stored")
        synced = sync(ws)
        progress("Published")
    seconds = dict(zip(ENDS.values(), (b - a for a, b in pairwise(marks.values())), strict=True))
    size = synced.nodes + synced.edges
    return {"(nodes and edges)": size, **seconds, "A refresh": sum(seconds.values())}


def own(name: str) -> dict[str, float]:
    counts = {}
    with Workspace.open(".") as ws:
        start = time.process_time()
        if name == "parse":
            outlines.warm(ws.store.cache, ws.head())
        elif name == "index":
            load_name_index(ws, ws.head())
        elif name == "prepare":
            warm(ws, ws.head())
        else:
            reached = reach_of(CodeIndex(ws, ws.head())).files.values()
            counts["(definitions reached)"] = sum(map(len, reached))
        return {**counts, TITLES[name]: time.process_time() - start}


if __name__ == "__main__":
    collect_rarely()  # as the command does
    print(json.dumps(refresh() if sys.argv[1] == "refresh" else own(sys.argv[1])))

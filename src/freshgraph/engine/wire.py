"""What passes between the engine's two processes, through a temporary folder."""

import json
from pathlib import Path
from typing import NamedTuple

from freshgraph.graph import Build, Shard

ROOT_NAME = "FRESHGRAPH_ROOT_NAME"  # an environment variable
MOUNT = "/freshgraph-mount"  # the imaginary folder that holds the checkout
# Folders above the root, for imports that climb out of it. None is an identifier, since Graphify
# takes `part.name` in Markdown to mean any `name` below a folder called `part`.
PADDING = "0/0/0/0"
REQUEST = "request.json"
RESULT = "result.jsonl"
LAST_READ = "last-read"  # names the suspect after a crash
PROGRESS = "freshgraph-progress "
REFUSAL = "freshgraph-refusal "  # then a cause and a mend, as JSON


class Request(NamedTuple):
    files: dict[str, str]  # path: blob id
    skip: list[str]  # present, but not indexed
    memo: str | None  # None for the plain path
    parent: int
    patience: int  # multiplies the time limit for each file

    def write(self, folder: Path) -> None:
        (folder / REQUEST).write_text(json.dumps(self), "ascii")

    @classmethod
    def read(cls, folder: Path) -> "Request":
        return cls(*json.loads((folder / REQUEST).read_bytes()))


def write_build(folder: Path, build: Build) -> None:
    """One line about the whole, then every node and link as the line that it already is."""
    sizes = [(shard.path, len(shard.nodes), len(shard.links)) for shard in build.shards]
    with (folder / RESULT).open("w", encoding="ascii", newline="\n") as file:
        file.write(json.dumps({**vars(build), "shards": sizes}))
        for shard in build.shards:
            file.write("\n".join(["", *shard.nodes, *shard.links]))


def read_build(folder: Path) -> Build:
    first, *lines = (folder / RESULT).read_text("ascii").split("\n")
    fields = json.loads(first)
    shards, start = [], 0
    for path, nodes, links in fields["shards"]:
        middle, end = start + nodes, start + nodes + links
        shards.append(Shard(path, lines[start:middle], lines[middle:end]))
        start = end
    return Build(**{**fields, "shards": shards})

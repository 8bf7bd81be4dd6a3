"""What passes between the engine's two processes, through a temporary folder."""

import json
from pathlib import Path
from typing import NamedTuple

from freshgraph.engine.trace import Trace
from freshgraph.graph import Build, Revision, Shard

ROOT_NAME = "FRESHGRAPH_ROOT_NAME"  # an environment variable
MOUNT = "/freshgraph-mount"  # the imaginary folder that holds the checkout
# Folders above the root, for imports that climb out of it. None is an identifier, since Graphify
# takes `part.name` in Markdown to mean any `name` below a folder called `part`.
PADDING = "0/0/0/0"
REQUEST = "request.json"
RESULT = "result.jsonl"
REVISION = "revision.json"  # written instead, by a build that stopped early
LAST_READ = "last-read"  # names the suspect after a crash
PROGRESS = "freshgraph-progress "
REFUSAL = "freshgraph-refusal "  # then a cause and a mend, as JSON


class Earlier(NamedTuple):
    """What the child needs of a `Base`."""

    trace: Trace
    blobs: dict[str, str]  # for each changed file, its earlier blob id
    shards: list[Shard]  # all that hold positions in those files


class Request(NamedTuple):
    files: dict[str, str]  # path: blob id
    skip: list[str]  # present, but not indexed
    memo: str | None  # None for the plain path
    parent: int
    patience: int  # multiplies the time limit for each file
    context: str = ""  # of the trace to record
    earlier: Earlier | None = None

    def write(self, folder: Path) -> None:
        (folder / REQUEST).write_text(json.dumps(self), "ascii")

    @classmethod
    def read(cls, folder: Path) -> "Request":
        request = cls(*json.loads((folder / REQUEST).read_bytes()))
        if request.earlier is None:
            return request
        trace, blobs, shards = request.earlier
        earlier = Earlier(Trace(*trace), blobs, [Shard(*shard) for shard in shards])
        return request._replace(earlier=earlier)


def write_result(folder: Path, result: Build | Revision) -> None:
    if isinstance(result, Revision):
        (folder / REVISION).write_text(json.dumps(result), "ascii")
    else:
        _write_build(folder, result)


def read_result(folder: Path) -> Build | Revision:
    if not (folder / REVISION).exists():
        return _read_build(folder)
    shards, reordered, trace = json.loads((folder / REVISION).read_bytes())
    return Revision([Shard(*shard) for shard in shards], reordered, trace)


def _write_build(folder: Path, build: Build) -> None:
    """One line about the whole, then every node and link as the line that it already is."""
    sizes = [(shard.path, len(shard.nodes), len(shard.links)) for shard in build.shards]
    with (folder / RESULT).open("w", encoding="ascii", newline="\n") as file:
        file.write(json.dumps({**vars(build), "shards": sizes}))
        for shard in build.shards:
            file.write("\n".join(["", *shard.nodes, *shard.links]))


def _read_build(folder: Path) -> Build:
    first, *lines = (folder / RESULT).read_text("ascii").split("\n")
    fields = json.loads(first)
    shards, start = [], 0
    for path, nodes, links in fields["shards"]:
        middle, end = start + nodes, start + nodes + links
        shards.append(Shard(path, lines[start:middle], lines[middle:end]))
        start = end
    return Build(**{**fields, "shards": shards})

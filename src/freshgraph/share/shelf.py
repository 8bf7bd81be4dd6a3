"""The ref on the remote: one commit that holds an index and the newest snapshots.

Each push replaces the commit, so the ref has no history and never grows.
"""

import json
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.git import parcel
from freshgraph.git.remote import Remote
from freshgraph.share.rows import Damaged

REF = "refs/freshgraph/snapshots"
FORMAT = 1
KEPT = 10

_INDEX = "index.json"


class Entry(BaseModel):
    key: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]

    @property
    def file(self) -> str:
        return f"{self.key}.jsonl"


class _Index(BaseModel):
    format: int
    snapshots: list[Entry]


class Shelf(NamedTuple):
    remote: Remote
    commit: str | None  # None when the remote has no such ref
    entries: list[Entry]  # the newest first
    items: dict[str, parcel.Item]
    damaged: bool = False

    @classmethod
    def fetch(cls, remote: Remote) -> "Shelf":
        commit = remote.refs(REF).get(REF)
        if commit is None:
            return cls(remote, None, [], {})
        remote.fetch_root(commit)
        items = parcel.unpack(remote.repo, commit) if remote.repo.resolve(commit) else {}
        entries = _read_index(remote, items.get(_INDEX))
        present = [entry for entry in entries or () if entry.file in items]
        return cls(remote, commit, present, items, damaged=entries is None)

    def find(self, key: str) -> parcel.Item | None:
        return next((self.items[entry.file] for entry in self.entries if entry.key == key), None)

    def read(self, item: parcel.Item) -> bytes:
        if item.size > limits.GRAPH_BYTES:
            raise Damaged(f"it is larger than {limits.GRAPH_BYTES // limits.MIB} MiB")
        return parcel.read(self.remote.repo, item)

    def push(self, new: Entry, item: parcel.Item) -> None:
        """Put a snapshot in front. Fails if someone else has pushed since `fetch`."""
        repo = self.remote.repo
        others = [entry for entry in self.entries if entry.key != new.key][: KEPT - 1]
        index = _Index(format=FORMAT, snapshots=[new, *others]).model_dump_json(indent=1)
        items = {entry.file: self.items[entry.file] for entry in others}
        items |= {new.file: item, _INDEX: parcel.add(repo, index.encode())}
        self.remote.push(parcel.pack(repo, items, "freshgraph snapshots"), REF, self.commit)


def _read_index(remote: Remote, item: parcel.Item | None) -> list[Entry] | None:
    if item is None or item.size > limits.SETTINGS_BYTES:
        return None
    try:
        document = json.loads(parcel.read(remote.repo, item))
        match document:
            case {"format": int(version)} if version > FORMAT:
                raise FreshgraphError(
                    f"The snapshots on {remote.name} were written by a newer freshgraph.",
                    "Upgrade freshgraph.",
                )
        return _Index.model_validate(document).snapshots
    except (ValueError, RecursionError):
        return None

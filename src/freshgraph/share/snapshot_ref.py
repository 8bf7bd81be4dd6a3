"""The ref on the remote: one commit that holds an index and the newest snapshots.

Each push replaces the commit, so the ref has no history and never grows.
"""

import json
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.git import orphan_commit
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


class SnapshotRef(NamedTuple):
    remote: Remote
    commit: str | None  # None when the remote has no such ref
    entries: list[Entry]  # the newest first
    files: dict[str, orphan_commit.Blob]
    damaged: bool = False

    @classmethod
    def fetch(cls, remote: Remote) -> "SnapshotRef":
        commit = remote.refs(REF).get(REF)
        if commit is None:
            return cls(remote, None, [], {})
        remote.fetch_root(commit)
        if not remote.repo.resolve(commit):  # the ref names a tree or a blob
            return cls(remote, commit, [], {}, damaged=True)
        files = orphan_commit.list_files(remote.repo, commit)
        entries = _read_index(remote, files.get(_INDEX))
        if entries is None:
            return cls(remote, commit, [], files, damaged=True)
        return cls(remote, commit, [entry for entry in entries if entry.file in files], files)

    def find(self, key: str) -> orphan_commit.Blob | None:
        return next((self.files[entry.file] for entry in self.entries if entry.key == key), None)

    def read(self, blob: orphan_commit.Blob) -> bytes:
        if blob.size > limits.GRAPH_BYTES:
            raise Damaged(f"it is larger than {limits.GRAPH_BYTES // limits.MIB} MiB")
        return orphan_commit.read_blob(self.remote.repo, blob)

    def push(self, new: Entry, blob: orphan_commit.Blob) -> None:
        """Add a snapshot as the newest. Fails if someone else has pushed since `fetch`."""
        repo = self.remote.repo
        others = [entry for entry in self.entries if entry.key != new.key][: KEPT - 1]
        index = _Index(format=FORMAT, snapshots=[new, *others]).model_dump_json(indent=1)
        files = {entry.file: self.files[entry.file] for entry in others}
        files |= {new.file: blob, _INDEX: orphan_commit.write_blob(repo, index.encode())}
        commit = orphan_commit.create(repo, files, "freshgraph snapshots")
        self.remote.push(commit, REF, self.commit)


def _read_index(remote: Remote, blob: orphan_commit.Blob | None) -> list[Entry] | None:
    if blob is None or blob.size > limits.SETTINGS_BYTES:
        return None
    try:
        document = json.loads(orphan_commit.read_blob(remote.repo, blob))
        match document:
            case {"format": int(version)} if version > FORMAT:
                raise FreshgraphError(
                    f"The snapshots on {remote.name} were written by a newer freshgraph.",
                    "Upgrade freshgraph.",
                )
        return _Index.model_validate(document).snapshots
    except (ValueError, RecursionError):
        return None

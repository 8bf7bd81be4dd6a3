"""Saving, finding and evicting snapshots."""

import json
import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from freshgraph import limits
from freshgraph.engine.communities import communities
from freshgraph.errors import FreshgraphError
from freshgraph.graph import Build, Json, Revision
from freshgraph.store import parts
from freshgraph.store.database import FILE_NAME, Database, StoreDamaged, encode
from freshgraph.store.snapshot import Snapshot

OUTLINE = "outline"  # a kind of cached value, whose key ends with ":" and its blob's id

_SNAPSHOT = "snapshot"
_OUTLINED_SNAPSHOTS = 10
_TRACE = "trace"  # under its snapshot's key
_TRACED_SNAPSHOTS = 4


class Store:
    """Everything here can be rebuilt, holds data only and names no absolute path."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.memo = folder / "memo"  # the engine's remembered steps
        self.derived = folder / "derived"  # other files that may go at any time
        self.locks = folder / "locks"
        # Also a cache for anything derived: `get`, `put`, `get_many` and `put_many` by a kind
        # of your own. Such values go whenever snapshots are evicted.
        self.cache = Database(folder / FILE_NAME)
        self._open: dict[str, Snapshot] = {}

    def find(self, key: str) -> Snapshot | None:
        if key not in self._open and (record := self.cache.get(_SNAPSHOT, key)):
            self._open[key] = Snapshot(self.cache, key, json.loads(record))
        return self._open.get(key)

    def touch(self, key: str) -> None:
        """Mark a snapshot as just used. A read-only store still answers."""
        if self.keys()[:1] != [key]:
            update = "UPDATE item SET used = ? WHERE kind = ? AND key = ?"
            with suppress(FreshgraphError):
                self.cache.rows(update, time.time(), _SNAPSHOT, key)

    def keys(self) -> list[str]:
        """Of all snapshots, the most recently used first."""
        query = "SELECT key FROM item WHERE kind = ? ORDER BY used DESC"
        return [key for (key,) in self.cache.rows(query, _SNAPSHOT)]

    def save(
        self, key: str, files: Mapping[str, str], build: Build, *, imported: bool = False
    ) -> Snapshot:
        size = sum(sum(map(len, shard.nodes + shard.links)) for shard in build.shards)
        if size > limits.GRAPH_BYTES:
            raise FreshgraphError(
                f"The graph is larger than {limits.GRAPH_BYTES // limits.MIB} MiB.",
                "Narrow it with `scope` or `exclude` in freshgraph.toml.",
            )
        rest = (build.communities, build.community_names, build.header, build.hyperedges)
        with self.cache.transaction():
            record = {
                "files": parts.put_map(self.cache, files),
                "shards": parts.put_map(self.cache, parts.put_shards(self.cache, build.shards)),
                "rest": parts.put_values(self.cache, rest),
                # Unread here, but a reader of this format may expect the two counts.
                "nodes": len(build.communities),
                "edges": sum(len(shard.links) for shard in build.shards),
                "left_out": build.left_out,
                "imported": imported,
            }
            return self._put(key, record, build.trace)

    def save_revision(
        self, key: str, files: Mapping[str, str], base: Snapshot, revision: Revision
    ) -> Snapshot | None:
        """Save what differs from `base`. None if another process has evicted that meanwhile."""
        with self.cache.transaction():
            if self.cache.get(_SNAPSHOT, base.key) != encode(base.record):
                return None
            shards = base.shards | parts.put_shards(self.cache, revision.shards)
            record = {
                **base.record,
                "files": parts.put_map(self.cache, files),
                "shards": parts.put_map(self.cache, shards),
            }
            if revision.reordered:
                grouping = _find_communities(Snapshot(self.cache, key, record))
                record["rest"] = [*parts.put_values(self.cache, grouping), *record["rest"][2:]]
            return self._put(key, record, revision.trace)

    def traced(self) -> list[Snapshot]:
        """The snapshots that the engine could revise, the most recently made first."""
        query = "SELECT key FROM item WHERE kind = ? ORDER BY used DESC"
        snapshots = (self.find(key) for (key,) in self.cache.rows(query, _TRACE))
        return [snapshot for snapshot in snapshots if snapshot and not snapshot.imported]

    def trace_of(self, snapshot: Snapshot) -> str:
        """The engine's trace of a snapshot; empty if it is gone."""
        return (self.cache.get(_TRACE, snapshot.key) or b"").decode()

    def drop(self, keys: Collection[str]) -> None:
        """Remove snapshots, the parts that only they used, and cached values as old as they."""
        if not keys:
            return
        with self.cache.transaction() as connection:
            delete = "DELETE FROM item WHERE kind = ? AND key = ?"
            rows = connection.execute("SELECT kind, key, used FROM item").fetchall()
            ages = [used for kind, key, used in rows if kind == _SNAPSHOT and key in keys]
            connection.executemany(delete, [(_SNAPSHOT, key) for key in keys])
            self._open.clear()
            live = {part for key in self.keys() for part in self._must_find(key).parts()}
            newest = max(ages, default=0)
            unused = [
                (kind, key)
                for kind, key, used in rows
                if (key not in live if kind in parts.KINDS else kind != _SNAPSHOT and used < newest)
            ]
            connection.executemany(delete, unused)

    def trim(self, most_bytes: int, spare: Collection[str] = ()) -> None:
        """Evict the least recently used until the store fits. The newest snapshot always stays."""
        self._drop_old_outlines()
        if self.size() <= most_bytes:
            return
        _remove(self.derived)
        while self.size() > most_bytes:
            old = [key for key in self.keys()[1:] if key not in spare]
            if not old:
                _remove(self.memo)
                return
            self.drop(old[len(old) * 3 // 4 :])

    def size(self) -> int:
        total = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(FileNotFoundError):
                    total += os.path.getsize(os.path.join(folder, name))
        return total

    def verify(self) -> None:
        """Read everything, and raise StoreDamaged at the first fault."""
        if (verdict := self.cache.rows("PRAGMA quick_check")) not in ([], [("ok",)]):
            raise StoreDamaged(verdict[0][0].rpartition("\n")[2])
        present: set[str] = set()
        for (kind,) in self.cache.rows("SELECT DISTINCT kind FROM item"):
            keys = [key for (key,) in self.cache.rows("SELECT key FROM item WHERE kind = ?", kind)]
            for start in range(0, len(keys), 500):
                present.update(self.cache.get_many(kind, keys[start : start + 500]))
        if any(not self._must_find(key).parts() <= present for key in self.keys()):
            raise StoreDamaged("part of a snapshot is missing")

    def reset(self) -> None:
        """Start anew. What cannot be rebuilt lives elsewhere."""
        self._open.clear()
        self.cache.discard()
        _remove(self.derived)

    def clear(self) -> None:
        """Remove all that the store made, and nothing else that shares its folder."""
        self.reset()
        for folder in (self.memo, self.locks):
            _remove(folder)

    def close(self) -> None:
        self.cache.close()

    def _put(self, key: str, record: Json, trace: str) -> Snapshot:
        with self.cache.transaction() as connection:
            self.cache.put(_SNAPSHOT, key, encode(record))
            connection.execute("DELETE FROM item WHERE kind = ? AND key = ?", (_TRACE, key))
            if trace:
                self.cache.put(_TRACE, key, trace.encode())
                newest = "SELECT key FROM item WHERE kind = ?1 ORDER BY used DESC LIMIT ?2"
                delete = f"DELETE FROM item WHERE kind = ?1 AND key NOT IN ({newest})"
                connection.execute(delete, (_TRACE, _TRACED_SNAPSHOTS))
        self._open[key] = Snapshot(self.cache, key, record)
        return self._open[key]

    def _drop_old_outlines(self) -> None:
        """Parsing a file again is cheap, so only recent snapshots keep all their outlines."""
        with self.cache.transaction() as connection:
            query = "SELECT key, used FROM item WHERE kind = ? ORDER BY used DESC LIMIT ?"
            recent = connection.execute(query, (_SNAPSHOT, _OUTLINED_SNAPSHOTS)).fetchall()
            if len(recent) < _OUTLINED_SNAPSHOTS:
                return
            live = {blob for key, _ in recent for blob in self._must_find(key).files.values()}
            query = "SELECT key FROM item WHERE kind = ? AND used < ?"
            old = connection.execute(query, (OUTLINE, recent[-1][1])).fetchall()
            unused = [(OUTLINE, key) for (key,) in old if str(key).rpartition(":")[2] not in live]
            connection.executemany("DELETE FROM item WHERE kind = ? AND key = ?", unused)

    def _must_find(self, key: str) -> Snapshot:
        if snapshot := self.find(key):
            return snapshot
        raise StoreDamaged("a snapshot is listed but missing")


def _find_communities(snapshot: Snapshot) -> tuple[list[int], list[str]]:
    """The snapshot's `Build.communities` and `Build.community_names`, worked out anew."""
    labels: dict[str, str] = {}
    ends: list[tuple[str, str]] = []
    for nodes, edges in snapshot.raw_rows():
        labels.update((row[0], row[1]) for row in nodes)
        ends += [(row[0], row[1]) for row in edges]
    community_of, names = communities(labels, ends)
    return [community_of[node_id] for node_id in labels], names


def _remove(folder: Path) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)

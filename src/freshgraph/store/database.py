"""The store's SQLite file: compressed values by kind and key, each checked when it is read."""

import errno
import hashlib
import json
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from freshgraph.errors import FreshgraphError, from_os_error

FORMAT = 1
FILE_NAME = "snapshots.db"

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS item (kind TEXT NOT NULL, key TEXT NOT NULL,"
    " used REAL NOT NULL, data BLOB NOT NULL, UNIQUE (kind, key))",
    f"PRAGMA user_version = {FORMAT}",
)
_BATCH = 500


class StoreDamaged(FreshgraphError):
    """Something in the store is missing or garbled. Operations start the store anew and retry."""

    def __init__(self, detail: object) -> None:
        super().__init__(f"The store is damaged ({detail}).", "Run `freshgraph gc --all`.")


class StoreUnwritable(FreshgraphError):
    """The disk is full or read-only."""

    def __init__(self, number: int, path: Path) -> None:
        explained = from_os_error(OSError(number, "The store is read-only", str(path)))
        super().__init__(explained.cause, explained.mend)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), sort_keys=True).encode()


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._lock = threading.RLock()

    def get_many(self, kind: str, keys: Iterable[str]) -> dict[str, bytes]:
        """The values that are there."""
        return {key: unpack(key, data) for key, data in self.get_packed(kind, keys).items()}

    def get_packed(self, kind: str, keys: Iterable[str]) -> dict[str, bytes]:
        """Like `get_many`, for a caller that will `unpack` only some."""
        return dict(self._select("key, data", kind, keys))

    def get(self, kind: str, key: str) -> bytes | None:
        return self.get_many(kind, [key]).get(key)

    def missing(self, kind: str, keys: Iterable[str]) -> set[str]:
        wanted = set(keys)
        return wanted - {key for (key,) in self._select("key", kind, wanted)}

    def put_many(self, kind: str, values: Mapping[str, bytes]) -> None:
        """Outside a transaction this is only caching, which a read can do without."""
        now = time.time()
        # The key goes under zlib's checksum, so a garbled index cannot swap two values.
        rows = [(kind, k, now, zlib.compress(_prefix(k) + v, 4)) for k, v in values.items()]
        if not rows:
            return
        with self._lock:
            needed = self._connection and self._connection.in_transaction
            optional = nullcontext() if needed else suppress(StoreUnwritable, OSError)
            with optional, self.transaction() as connection:
                connection.executemany("INSERT OR REPLACE INTO item VALUES (?, ?, ?, ?)", rows)

    def put(self, kind: str, key: str, value: bytes) -> None:
        self.put_many(kind, {key: value})

    def rows(self, statement: str, *values: object) -> list[Any]:
        if self._connection is None and not self.path.exists():
            return []
        with self._connected() as connection:
            return connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as connection:
            if connection.in_transaction:
                yield connection
                return
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield connection

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def discard(self) -> None:
        """Delete the file, unless another process has already replaced it."""
        self.close()
        with suppress(FileNotFoundError):
            if self._inode in (0, self.path.stat().st_ino):
                self.path.with_name(f"{self.path.name}-journal").unlink(missing_ok=True)
                self.path.unlink()
        self._inode = 0

    def _select(self, columns: str, kind: str, keys: Iterable[str]) -> Iterator[Any]:
        wanted = list(keys)
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            marks = ",".join("?" * len(batch))
            query = f"SELECT {columns} FROM item WHERE kind = ? AND key IN ({marks})"
            yield from self.rows(query, kind, *batch)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._connection or self._connect()
            except sqlite3.DatabaseError as error:
                raise self._explain(error) from error
            except UnicodeDecodeError as error:  # SQLite quoting a garbled schema
                raise StoreDamaged(error.reason) from error

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(
            self.path, timeout=120, isolation_level=None, check_same_thread=False
        )
        self._connection = connection
        with suppress(FileNotFoundError):
            self._inode = self.path.stat().st_ino
        connection.execute("PRAGMA trusted_schema = OFF")
        # A power cut may cost the store, which every read checks and which can be rebuilt.
        connection.execute("PRAGMA synchronous = OFF")
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version == 0:
            connection.execute("PRAGMA auto_vacuum = FULL")
            for statement in _SCHEMA:
                connection.execute(statement)
        elif FORMAT < version < 100:
            self.close()
            raise FreshgraphError(
                f"{self.path} was written by a newer freshgraph.",
                "Upgrade freshgraph, or run `freshgraph gc --all`.",
            )
        return connection

    def _explain(self, error: sqlite3.DatabaseError) -> FreshgraphError:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return FreshgraphError(f"Another process holds {self.path}.", "Try again when it ends.")
        if name in ("SQLITE_FULL", "SQLITE_IOERR_WRITE"):
            return StoreUnwritable(errno.ENOSPC, self.path)
        if name in ("SQLITE_READONLY", "SQLITE_READONLY_DIRECTORY", "SQLITE_CANTOPEN"):
            if name == "SQLITE_READONLY" and self._writable():
                return StoreDamaged(error)  # a garbled header can claim that too
            return StoreUnwritable(errno.EROFS, self.path)
        return StoreDamaged(error)

    def _writable(self) -> bool:
        return os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)


def unpack(key: str, data: bytes) -> bytes:
    try:
        value, prefix = zlib.decompress(data), _prefix(key)
    except (zlib.error, TypeError, AttributeError) as error:
        raise StoreDamaged(error) from error
    if not value.startswith(prefix):
        raise StoreDamaged("a value lies under another's key")
    return value[len(prefix) :]


def _prefix(key: str) -> bytes:
    return key.encode() + b"\0"

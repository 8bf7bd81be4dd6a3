"""Remembered results, in one file that each build reads whole.

A whole build replaces the file; one that stops early appends to it. Builds that overlap need no
lock: the last to finish wins, and the other's work is done again.
"""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from time import time

from freshgraph import limits
from freshgraph.files import write_atomic

_NAME = "steps.1"  # the number is the format's version
_HEAD = struct.Struct(">16sII")  # key, length, checksum
_LEAST_SPARE = 64 * 1024
_ABANDONED_SECONDS = 600


class Memo:
    def __init__(self, folder: Path) -> None:
        self._path = folder / _NAME
        self._earlier = dict(_read(self._path))  # the most recently used first
        self._used: dict[bytes, bytes] = {}
        self._new: dict[bytes, bytes] = {}

    def get(self, key: bytes) -> bytes | None:
        if (packed := self._earlier.pop(key, None) or self._used.get(key)) is not None:
            self._used[key] = packed
        return packed

    def put(self, key: bytes, packed: bytes) -> None:
        self._earlier.pop(key, None)
        self._used[key] = self._new[key] = packed

    def used_bytes(self) -> int:
        """The size of the records that this build has asked for or added."""
        return _size(self._used)

    def has_outgrown(self, needed: int) -> bool:
        """Whether appending has left more than twice the bytes that a whole build `needed`."""
        return _size(self._earlier) + _size(self._used) > 2 * (needed + _LEAST_SPARE)

    def append(self) -> None:
        """Add the new records and drop none. A record that is cut short fails its checksum."""
        with suppress(OSError), self._path.open("ab", buffering=0) as file:
            file.write(b"".join(_record(key, packed) for key, packed in self._new.items()))

    def save(self) -> None:
        """Keep what this build used, and an eighth as much of what earlier ones did."""
        if not self._new:
            return
        with suppress(OSError):  # a build is no less right for being forgotten
            write_atomic(self._path, self._records())
            for other in self._path.parent.glob("*steps.*"):  # of killed builds, or other formats
                if other != self._path and other.stat().st_mtime < time() - _ABANDONED_SECONDS:
                    other.unlink()

    def _records(self) -> Iterator[bytes]:
        used = self.used_bytes()
        room = min(used + max(used // 8, _LEAST_SPARE), limits.GRAPH_BYTES)
        for key, packed in (*self._used.items(), *self._earlier.items()):
            room -= _HEAD.size + len(packed)
            if room < 0:
                return
            yield _record(key, packed)


def _record(key: bytes, packed: bytes) -> bytes:
    return _HEAD.pack(key, len(packed), zlib.crc32(key + packed)) + packed


def _size(records: dict[bytes, bytes]) -> int:
    return _HEAD.size * len(records) + sum(map(len, records.values()))


def _read(path: Path) -> Iterator[tuple[bytes, bytes]]:
    """The records up to the first damaged one."""
    try:
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size, limits.GRAPH_BYTES))
    except OSError:
        return
    start = 0
    while start + _HEAD.size <= len(data):
        key, length, checksum = _HEAD.unpack_from(data, start)
        start += _HEAD.size + length
        packed = data[start - length : start]
        if zlib.crc32(key + packed) != checksum:
            return
        yield key, packed

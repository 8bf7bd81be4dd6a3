"""Remembered results, in one file that each build reads whole and replaces whole.

Builds that overlap need no lock: the last to finish wins, and the other's work is done again.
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
        self._changed = False

    def get(self, key: bytes) -> bytes | None:
        if (packed := self._earlier.pop(key, None) or self._used.get(key)) is not None:
            self._used[key] = packed
        return packed

    def put(self, key: bytes, packed: bytes) -> None:
        self._earlier.pop(key, None)
        self._used[key] = packed
        self._changed = True

    def save(self) -> None:
        """Keep what this build used, and an eighth as much of what earlier ones did."""
        if not self._changed:
            return
        with suppress(OSError):  # a build is no less right for being forgotten
            write_atomic(self._path, self._records())
            for other in self._path.parent.glob("*steps.*"):  # of killed builds, or other formats
                if other != self._path and other.stat().st_mtime < time() - _ABANDONED_SECONDS:
                    other.unlink()

    def _records(self) -> Iterator[bytes]:
        used = sum(_HEAD.size + len(packed) for packed in self._used.values())
        room = min(used + max(used // 8, _LEAST_SPARE), limits.GRAPH_BYTES)
        for key, packed in (*self._used.items(), *self._earlier.items()):
            room -= _HEAD.size + len(packed)
            if room < 0:
                return
            yield _HEAD.pack(key, len(packed), zlib.crc32(key + packed)) + packed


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

"""For each definition of a tree, the test files that can reach it."""

import hashlib
import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from freshgraph import __version__, outline
from freshgraph.files import write_atomic
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.nodes import BlindSpot

FORMAT = 8
_TABLES_KEPT = 3


class Reach(NamedTuple):
    """A mask has a bit for each of `tests`, and above them the bits `spawned` and `shared`."""

    tests: list[str]
    masks: list[str]  # in hexadecimal, each once
    files: dict[str, dict[str, int]]  # path and qualified name to an index into `masks`
    events: dict[str, int]
    blind: list[tuple[BlindSpot, int]]

    @property
    def everything(self) -> int:
        return (1 << len(self.tests)) - 1

    @property
    def spawned(self) -> int:
        """The bit of what a new process can run."""
        return 1 << len(self.tests)

    @property
    def shared(self) -> int:
        """The bit of what a fixture that serves several test files can run."""
        return 2 << len(self.tests)

    def of(self, path: str, name: str) -> int:
        index = self.files.get(path, {}).get(name)
        return 0 if index is None else int(self.masks[index], 16)

    def event(self, name: str) -> int:
        return int(self.masks[self.events[name]], 16) & self.everything

    def blind_spots(self) -> list[tuple[BlindSpot, int]]:
        """Each place that cannot be followed, with the mask of the tests that meet it."""
        return [(BlindSpot(*spot), int(self.masks[number], 16)) for spot, number in self.blind]

    def paths(self, mask: int) -> list[str]:
        return [
            path for path, bit in zip(self.tests, f"{mask:b}"[::-1], strict=False) if bit == "1"
        ]


def load_reach(index: CodeIndex) -> Reach | None:
    file = _file_of(index)
    try:
        reach = Reach(*json.loads(zlib.decompress(file.read_bytes())))
    except (OSError, ValueError, TypeError, zlib.error):
        return None
    with suppress(OSError):
        file.touch()
    return reach


def save_reach(index: CodeIndex, reach: Reach) -> None:
    """Tables are large and quickly stale, so only the last few are kept."""
    if not reach.tests:
        return
    file = _file_of(index)
    with suppress(OSError):  # a read-only store still answers
        write_atomic(file, zlib.compress(json.dumps(reach, separators=(",", ":")).encode()))
        others = sorted(file.parent.glob("[!.]*"), key=lambda other: -other.stat().st_mtime_ns)
        for old in others[_TABLES_KEPT:]:
            old.unlink(missing_ok=True)


def _file_of(index: CodeIndex) -> Path:
    settings = index.ws.settings
    about = (FORMAT, __version__, outline.VERSION, index.tree.id, settings.scope)
    key = json.dumps([*about, settings.exclude, settings.test_patterns]).encode()
    return index.ws.store.derived / "reach" / hashlib.sha256(key).hexdigest()[:32]

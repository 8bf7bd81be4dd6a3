"""Keeps results in the store, each with its inputs, and works out again only those that changed.

Each is computed on an index of its own that starts with nothing remembered, so all that it learns
of the tree passes through `Watching`. Nothing here knows what a result is about.
"""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from freshgraph import __version__, outline
from freshgraph.files import write_atomic
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.watching import GIVEN, Inputs
from freshgraph.store.database import digest

T = TypeVar("T")

_FORMAT = 3
# Each part repeats a little work on the whole tree, so their number is bounded.
_MOST_PARTS, _SMALLEST_PART = 100, 25


@dataclass(frozen=True)
class Result:
    """A value that is decoded only if it is needed. Its digest is enough to compare it."""

    digest: str
    packed: bytes = field(repr=False)

    def value(self) -> Any:
        return json.loads(zlib.decompress(self.packed))


class _Record(NamedTuple):
    context: str
    inputs: Inputs
    result: Result


class Results(Generic[T]):
    """Results of one kind. The last of each name is kept.

    A computation gets an index and `given`, whose calls are inputs too. `context` is whatever else
    it depends on.
    """

    def __init__(self, index: CodeIndex, kind: str, given: T, context: object = None) -> None:
        self._index, self._given = index, given
        self._folder = index.ws.store.derived / "results" / kind
        about = _FORMAT, __version__, outline.VERSION, index.ws.settings, context
        paths = list(index.files), sorted(index.tree.left_out), list(index.visible.files)
        self._context = digest(ascii((about, paths, index.tests)).encode())

    def get(
        self, name: str, compute: Callable[[CodeIndex, T], object], own: Sequence[str] = ()
    ) -> Result:
        """The result may hold lines of the `own` files only, and any edit to those redoes it."""
        index, file = self._index, self._folder / name
        context = digest(ascii((self._context, own)).encode())
        record = _load(file)
        is_comparable = record and record.context == context
        if record and is_comparable and record.inputs.hold_in(index.ws, index, self._given):
            # The store soon drops old outlines, which the next comparison would need.
            if record.inputs.edited_in(index):
                _save(file, record._replace(inputs=record.inputs.moved_to(index)))
            return record.result
        watched = index.watched(set(own))
        watched.tests = index.tests
        value = compute(watched, watched.watch(GIVEN, self._given))
        packed = zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1)
        result = Result(digest(packed), packed)
        # Any file can change the graph or the routes, and a partial clone can gain files.
        if not (watched.graph.was_read or watched.routes.was_read or index.absent):
            _save(file, _Record(context, watched.inputs(), result))
        vars(watched).clear()  # its members refer back to it, so they would wait for the collector
        return result

    def last(self, name: str) -> Result | None:
        """The result that is kept, whatever tree it is of."""
        record = _load(self._folder / name)
        return record.result if record else None


class Parts(Generic[T]):
    """A result for each run of neighbouring files, worked out when it is first asked for."""

    def __init__(
        self,
        results: Results[T],
        paths: Iterable[str],
        compute: Callable[[list[str], CodeIndex, T], object],
    ) -> None:
        self._results, self._compute = results, compute
        ordered = sorted(paths)
        size = max(_SMALLEST_PART, len(ordered) // _MOST_PARTS + 1)
        self._paths = {
            str(start // size): ordered[start : start + size]
            for start in range(0, len(ordered), size)
        }
        self._name_of = {path: name for name, paths in self._paths.items() for path in paths}
        self._known: dict[str, Result] = {}

    def holding(self, path: str) -> Result:
        return self._get(self._name_of[path])

    def __iter__(self) -> Iterator[Result]:
        return map(self._get, self._paths)

    def _get(self, name: str) -> Result:
        if name not in self._known:
            paths = self._paths[name]
            self._known[name] = self._results.get(name, partial(self._compute, paths), paths)
        return self._known[name]


def _load(file: Path) -> _Record | None:
    reader = zlib.decompressobj()
    try:
        context, inputs, checksum = json.loads(reader.decompress(file.read_bytes()))
        record = _Record(context, Inputs(*inputs), Result(checksum, reader.unused_data))
    except (OSError, ValueError, TypeError, zlib.error):
        return None
    return record if digest(record.result.packed) == checksum else None


def _save(file: Path, record: _Record) -> None:
    head = json.dumps([record.context, record.inputs, record.result.digest], separators=(",", ":"))
    with suppress(OSError):  # a read-only store still answers
        write_atomic(file, [zlib.compress(head.encode(), 1), record.result.packed])

"""Keeps a result of the whole index, for later trees that differ only in what it left unread.

A computation learns about a tree from its paths, outlines, texts, the index of names and the graph.
The index notes which of those it handed out, so nothing here knows what the result is about.
"""

import hashlib
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from freshgraph import __version__, outline
from freshgraph.files import write_atomic
from freshgraph.git.tree import differences
from freshgraph.index.code_index import CodeIndex

_FORMAT = 1


class _Record(NamedTuple):
    context: str
    files: dict[str, str]  # path: blob id
    # For each file with unread outline and text, a digest of its row in the index of names.
    unread: dict[str, str]
    result: Any


def reused(index: CodeIndex, name: str, context: object, compute: Callable[[], Any]) -> Any:
    """What `compute` returns, or its copy through JSON. It must read the tree through `index`.

    `context` is whatever else it depends on. The last result of each `name` is kept.
    """
    file = index.ws.store.derived / "reused" / name
    about = (_FORMAT, __version__, outline.VERSION, index.ws.settings, context)
    key = _digest((*about, sorted(index.files), sorted(index.tree.left_out)))
    record = _load(file)
    if record and record.context == key and _holds(record, index):
        return record.result
    result = compute()
    # Any file can change the graph, and a partial clone can gain files.
    if not index.graph.was_read and not index.absent:
        unread = index.files.keys() - index.files_read()
        rows = {path: _digest(index.mentions.row(path)) for path in unread}
        text = json.dumps(_Record(key, dict(index.files), rows, result))
        with suppress(OSError):  # a read-only store still answers
            write_atomic(file, zlib.compress(text.encode(), 1))
    return result


def _holds(record: _Record, index: CodeIndex) -> bool:
    changed = differences(record.files, index.files)
    return all(record.unread.get(path) == _digest(index.mentions.row(path)) for path in changed)


def _load(file: Path) -> _Record | None:
    try:
        return _Record(*json.loads(zlib.decompress(file.read_bytes())))
    except (OSError, ValueError, TypeError, zlib.error):
        return None


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]

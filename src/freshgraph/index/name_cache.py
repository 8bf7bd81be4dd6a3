"""The index of names, kept in the store row by row."""

import json
import zlib
from collections.abc import Mapping
from contextlib import suppress

from freshgraph import outline
from freshgraph.files import write_atomic
from freshgraph.git.tree import Tree
from freshgraph.languages.registry import dialect_of, language_of
from freshgraph.outline.model import Outline
from freshgraph.outline.name_index import NameIndex, Row, words_of
from freshgraph.workspace import Workspace

_KIND = "mentions"
_FORMAT = 3
_BATCH = 200  # outlines in memory at once
_MOST_LOOSE = 300  # rows that are read one by one


def load_name_index(
    ws: Workspace, tree: Tree, similar: tuple[Tree, NameIndex] | None = None
) -> NameIndex:
    """`similar` is another tree with its index, which answers for the files that they share."""
    keys = {
        path: f"{_FORMAT}:{outline.VERSION}:{dialect}:{blob}"
        for path, blob in sorted(tree.files.items())
        if (dialect := dialect_of(path))
    }
    rows: dict[str, Row] = {}
    index = None
    if similar:
        other, index = similar
        shared = (path for path in keys if other.files.get(path) == tree.files[path])
        rows = {path: row for path in shared if (row := index.row(path))}
    new = {path: key for path, key in keys.items() if path not in rows}
    recalled = _recall(ws, tree, new)
    rows |= {path: Row._make(recalled[key]) for path, key in new.items()}
    return NameIndex({path: rows[path] for path in keys}, index)


def _recall(ws: Workspace, tree: Tree, keys: Mapping[str, str]) -> dict[str, list[str]]:
    """Each key's row. A large tree's are also kept in one file, which is far quicker to read."""
    bundle = ws.store.derived / _KIND
    found: dict[str, list[str]] = {}
    if len(keys) > _MOST_LOOSE:
        with suppress(OSError, ValueError, zlib.error):
            found = json.loads(zlib.decompress(bundle.read_bytes()))
    loose = {path: key for path, key in keys.items() if key not in found}
    found |= {key: data.decode().split("\n") for key, data in _stored(ws, tree, loose).items()}
    if len(loose) > _MOST_LOOSE:
        text = json.dumps({key: found[key] for key in keys.values()})
        with suppress(OSError):  # a read-only store still answers
            write_atomic(bundle, zlib.compress(text.encode(), 0))  # only for its checksum
    return found


def _stored(ws: Workspace, tree: Tree, keys: Mapping[str, str]) -> dict[str, bytes]:
    found = ws.store.cache.get_many(_KIND, set(keys.values()))
    missing = [path for path, key in keys.items() if key not in found]
    for start in range(0, len(missing), _BATCH):
        batch = missing[start : start + _BATCH]
        outlines = ws.outlines(tree, batch)
        new = {keys[path]: _encode(path, outlines.get(path)) for path in batch}
        ws.store.cache.put_many(_KIND, new)
        found |= new
    return found


def _encode(path: str, source: Outline | None) -> bytes:
    if source is None:
        return b"\n\n"
    language = language_of(path)
    named = (each.short for each in source.definitions if each.kind not in ("suite", "test"))
    defined = {name for name in named if len(name.split()) == 1}
    used: set[str] = set()
    for each in source.code():
        used.update(each.words, language.implicit_words(each))
    for imported in source.imports:
        used.update(words_of(f"{imported.module} {imported.name}"))
    lines = _padded(defined), _padded(used), language.test_signs(source)
    return "\n".join(lines).encode(errors="replace")


def _padded(words: set[str]) -> str:
    return f" {' '.join(sorted(words))} "

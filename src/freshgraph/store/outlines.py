"""Outlines, parsed once for each blob and decoded only when someone looks."""

from collections.abc import Iterable, Iterator, Mapping

from freshgraph import outline
from freshgraph.git.tree import Tree
from freshgraph.languages.registry import dialect_of, read_outline
from freshgraph.outline.codec import dumps, loads
from freshgraph.outline.model import Outline
from freshgraph.store.database import Database, unpack
from freshgraph.store.store import OUTLINE

_BATCH = 100


class Outlines(Mapping[str, Outline]):
    def __init__(self, database: Database, tree: Tree, paths: Iterable[str]) -> None:
        self._keys = _keys(tree, paths)
        self._packed = database.get_packed(OUTLINE, set(self._keys.values()))
        self._decoded: dict[str, Outline] = {}
        new = {path: key for path, key in self._keys.items() if key not in self._packed}
        for path, parsed in _parse(database, tree, new):
            if parsed is None:
                del self._keys[path]
            else:
                self._decoded[path] = parsed

    def __getitem__(self, path: str) -> Outline:
        if path not in self._decoded:
            key = self._keys[path]
            self._decoded[path] = loads(unpack(key, self._packed[key]))
        return self._decoded[path]

    def __contains__(self, path: object) -> bool:
        return path in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def warm(database: Database, tree: Tree) -> None:
    """Parse what is new, holding none of it in memory."""
    keys = _keys(tree, tree.files)
    missing = database.missing(OUTLINE, keys.values())
    for _ in _parse(database, tree, {path: key for path, key in keys.items() if key in missing}):
        pass


def stored_outline(database: Database, path: str, blob: str) -> Outline | None:
    """The outline of any version of a file, if the store still has it."""
    data = database.get(OUTLINE, _key(dialect_of(path), blob))
    return loads(data) if data else None


def _keys(tree: Tree, paths: Iterable[str]) -> dict[str, str]:
    return {
        path: _key(dialect, tree.files[path])
        for path in paths
        if path in tree.files and (dialect := dialect_of(path))
    }


def _key(dialect: str | None, blob: str) -> str:
    return f"{outline.VERSION}:{dialect}:{blob}"


def _parse(
    database: Database, tree: Tree, keys: Mapping[str, str]
) -> Iterator[tuple[str, Outline | None]]:
    batch = {}
    for path, data in tree.read(keys):
        parsed = None if data is None else read_outline(path, data)
        if parsed is not None:
            batch[keys[path]] = dumps(parsed)
        if len(batch) == _BATCH:
            database.put_many(OUTLINE, batch)
            batch = {}
        yield path, parsed
    database.put_many(OUTLINE, batch)

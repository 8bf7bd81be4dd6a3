"""From plain words to the files and symbols that they are about."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from freshgraph import outline
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import dialect_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.paths import within
from freshgraph.query import ranking, text_index
from freshgraph.query.graph_view import GraphView
from freshgraph.query.text_index import Fields
from freshgraph.query.words import asked
from freshgraph.store.database import digest, encode

_PROSE_CHARACTERS = 2000
_PER_FILE = 4
_NEAR_THE_BEST = 0.6  # a file's other entries are shown when they score this much of its best
_BATCH = 200


class Hit(NamedTuple):
    path: str
    score: float
    entries: list[Symbol]  # best first


class FileHit(NamedTuple):
    path: str
    score: float
    names: list[str]


def ranked_files(view: GraphView, text: str, limit: int = 10) -> list[FileHit]:
    """The files that a text is about, best first, each with the symbols that match."""
    hits = (hit for hit in search(view, text) if hit.path in view.tree.files)
    return [
        FileHit(path, score, [view.place(e).name for e in entries if e.definition.name != MODULE])
        for path, score, entries in islice(hits, limit)
    ]


def search(view: GraphView, text: str, folder: str = "") -> Iterator[Hit]:
    """Best first. A hit is read only when it is reached."""
    ranked = _rank(view, asked(text), folder)
    if ranked and ranked[0].path in view.graph_only_files and view.wait_for([ranked[0].path]):
        ranked = _rank(view, asked(text), folder)
    for path, score, places in ranked:
        entries, best = _entries(view, view.index, path), places[0][0]
        chosen: dict[str, Symbol] = {}
        for each, place in places:
            if each >= best * _NEAR_THE_BEST and len(chosen) < _PER_FILE:
                chosen.setdefault(entries[place].key, entries[place])  # overloads share a key
        yield Hit(path, score, list(chosen.values()))


def _rank(view: GraphView, words: list[str], folder: str) -> list[ranking.Ranked]:
    found = text_index.look_up(view.ws.store.derived, _keys(view), partial(_read, view), words)
    return [each for each in ranking.rank(found, words) if within(each.path, folder)]


def _keys(view: GraphView) -> dict[str, str]:
    """Each file to search, with a key of all that its entries are read from."""
    outlined = (path for path in view.tree.files if dialect_of(path) and view.is_searched(path))
    shards = {path: view.index.graph.snapshot.shards.get(path) for path in view.graph_only_files}
    keys = {}
    for path in sorted({*outlined, *shards, *view.concepts.by_path}):
        sources = view.tree.files.get(path), shards.get(path), view.concepts.by_path.get(path)
        keys[path] = digest(encode([outline.VERSION, dialect_of(path), path, *sources]))
    return keys


def _read(view: GraphView, paths: list[str]) -> Iterable[tuple[str, list[Fields]]]:
    if len(paths) > _BATCH:
        view.ws.progress(f"Indexing {len(paths):,} files")
    for start in range(0, len(paths), _BATCH):
        batch = paths[start : start + _BATCH]
        reader = CodeIndex(view.ws, view.index.tree)  # a new one, so that its outlines are freed
        reader.load(batch)
        for path in batch:
            yield path, [_fields(reader, entry) for entry in _entries(view, reader, path)]


def _entries(view: GraphView, reader: CodeIndex, path: str) -> list[Symbol]:
    entries = []
    if path in view.tree.files:
        source = reader.outline(path)
        entries = [Symbol(path, each) for each in (source.module, *source.definitions)]
    if path in view.graph_only_files:
        entries += view.index.graph.symbols_in(path)
    return [*entries, *view.concepts.by_path.get(path, ())]


def _fields(reader: CodeIndex, entry: Symbol) -> Fields:
    path, definition = entry
    prose = definition.doc[:_PROSE_CHARACTERS]
    code = " ".join([*definition.names, *definition.attributes, *definition.strings])
    if definition.name != MODULE:
        return Fields(
            definition.short, definition.parent, "", prose, f"{definition.signature} {code}"
        )
    if not dialect_of(path):
        code = reader.text(path)
    return Fields(path=path.rpartition(".")[0] or path, prose=prose, code=code)

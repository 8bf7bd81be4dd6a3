"""From plain words to the files and symbols that they are about."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from freshgraph import outline
from freshgraph.languages.registry import dialect_of
from freshgraph.query import index, ranking
from freshgraph.query.atlas import Atlas, Subject
from freshgraph.query.index import Fields
from freshgraph.query.words import asked
from freshgraph.store.database import digest, encode
from freshgraph.workspace import View, Workspace

_PROSE_CHARACTERS = 2000
_PER_FILE = 4
_NEAR_THE_BEST = 0.6  # a file's other entries are shown when they score this much of its best
_BATCH = 200


class Hit(NamedTuple):
    path: str
    score: float
    entries: list[Subject]  # best first


class FileHit(NamedTuple):
    path: str
    score: float
    names: list[str]


def ranked_files(ws: Workspace, view: View, text: str, limit: int = 10) -> list[FileHit]:
    """The files that a text is about, best first, each with the symbols that match."""
    hits = (hit for hit in search(Atlas(ws, view), text) if hit.path in view.tree.files)
    return [
        FileHit(path, score, [e.symbol.name for e in entries if not e.is_file])
        for _, (path, score, entries) in zip(range(limit), hits, strict=False)
    ]


def search(atlas: Atlas, text: str, within: str = "") -> Iterator[Hit]:
    """Best first. A hit is read only when it is reached."""
    words = asked(text)
    found = index.look_up(
        atlas.ws.store.derived, _keys(atlas), lambda new: _read(atlas, new), words
    )
    for path, score, places in ranking.rank(found, words):
        if within and not f"{path}/".startswith(f"{within}/"):
            continue
        entries, best = _entries(atlas, path), places[0][0]
        chosen: dict[str, Subject] = {}
        for each, place in places:
            if each >= best * _NEAR_THE_BEST and len(chosen) < _PER_FILE:
                chosen.setdefault(entries[place].symbol.name, entries[place])  # overloads
        yield Hit(path, score, list(chosen.values()))


def _keys(atlas: Atlas) -> dict[str, str]:
    """Each file to search, with a key of all that its entries are read from."""
    files, shards = atlas.tree.files, atlas.snapshot.shards
    keys = {}
    for path in sorted({*atlas.covered, *atlas.concepts_by_path}):
        concepts = [atlas.items[node.id] for node in atlas.concepts_by_path.get(path, ())]
        sources = files.get(path), shards.get(path), concepts
        keys[path] = digest(encode([outline.VERSION, dialect_of(path), path, *sources]))
    return keys


def _read(atlas: Atlas, paths: list[str]) -> Iterable[tuple[str, list[Fields]]]:
    if len(paths) > _BATCH:
        atlas.ws.progress(f"Indexing {len(paths):,} files")
    for start in range(0, len(paths), _BATCH):
        batch = paths[start : start + _BATCH]
        reader = atlas.apart()  # which takes its outlines with it when it goes
        reader.program.load(batch)
        reader.snapshot.load(batch)
        yield from ((path, list(map(_fields, _entries(reader, path)))) for path in batch)


def _entries(atlas: Atlas, path: str) -> list[Subject]:
    entries = []
    if path in atlas.tree.files:
        definitions = atlas.program.outline(path).definitions
        entries = [atlas.file(path), *(atlas.defined(path, each) for each in definitions)]
        entries += [each for each in atlas.in_file(path).values() if each.node]
    concepts = (atlas.subject(node.id) for node in atlas.concepts_by_path.get(path, ()))
    return [*entries, *filter(None, concepts)]


def _fields(entry: Subject) -> Fields:
    symbol, found = entry.symbol, entry.definition
    prose = symbol.purpose[:_PROSE_CHARACTERS]
    code = " ".join([*found.names, *found.attributes, *found.strings]) if found else ""
    if entry.is_file:
        return Fields(path=symbol.path.rpartition(".")[0] or symbol.path, prose=prose, code=code)
    if found is None:
        return Fields(name=symbol.name, prose=prose)
    return Fields(found.short, found.parent, "", prose, f"{found.signature} {code}")

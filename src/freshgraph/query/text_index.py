"""The full-text index: one FTS5 file that all snapshots share, file by file.

FTS5 supplies stems and postings. Its own `bm25()` would count the files of other snapshots, so
that an answer would depend on what was asked before; ranking.py scores the live postings instead.
"""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from freshgraph.errors import FreshgraphError
from freshgraph.files import lock, read_json, write_json
from freshgraph.query.words import words, words_in_code

FORMAT = 4  # raise it whenever the same file would be indexed differently
FILE_NAME = "search.db"

_ENTRY_BITS = 16  # a row id is a file's number, then the entry's place in that file
_SPARE_FILES = 20
_MOST_REPEATS = 3  # of a word in an entry's code; BM25 gains little from more
_FTS = "content='', columnsize=0, tokenize='porter unicode61 remove_diacritics 2'"


class Fields(NamedTuple):
    """The text of one entry: a definition, a node, or the file itself."""

    name: str = ""
    holder: str = ""
    path: str = ""
    prose: str = ""
    code: str = ""


_COLUMNS = ", ".join(Fields._fields)
_SCHEMA = f"""
    PRAGMA trusted_schema = OFF;
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA temp_store = MEMORY;
    CREATE TABLE IF NOT EXISTS file (id INTEGER PRIMARY KEY, key TEXT, lengths TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS entry USING fts5({_COLUMNS}, {_FTS});
    CREATE VIRTUAL TABLE temp.posting USING fts5vocab(main, entry, instance);
    CREATE VIRTUAL TABLE temp.question USING fts5(text, {_FTS});
    CREATE VIRTUAL TABLE temp.stem USING fts5vocab(temp, question, instance);
"""


class Posting(NamedTuple):
    path: str
    place: int  # among the file's entries
    field: str
    times: int


class Found(NamedTuple):
    stems: dict[str, list[str]]  # for each word that was asked for; several for a prefix
    postings: dict[str, list[Posting]]  # for each stem
    lengths: dict[str, list[int]]  # the words in each entry of each file


# Given paths, yields each with its entries.
Reader = Callable[[list[str]], Iterable[tuple[str, Sequence[Fields]]]]


def look_up(folder: Path, keys: Mapping[str, str], read: Reader, asked: Sequence[str]) -> Found:
    """Find words in these files; "word*" is a prefix. A file's key must change with its entries."""
    with suppress(OSError, sqlite3.DatabaseError), lock(folder / "search.lock"):
        return _on_disk(folder / FILE_NAME, keys, read, asked)
    try:  # the disk is read-only or full
        return _answer(":memory:", keys, read, asked)[0]
    except sqlite3.OperationalError as error:
        raise FreshgraphError(
            f"This Python's SQLite cannot search ({error}).", "Use a Python built with FTS5."
        ) from error


def _on_disk(file: Path, keys: Mapping[str, str], read: Reader, asked: Sequence[str]) -> Found:
    # SQLite notices only some damage. A checksum notices all, and a killed writer too.
    seal = file.with_suffix(".json")
    if read_json(seal) != _seal(file):
        file.unlink(missing_ok=True)
    found, changed = _answer(file, keys, read, asked)
    if changed:
        write_json(seal, _seal(file))
    return found


def _seal(file: Path) -> dict[str, int]:
    checksum = 0
    with suppress(FileNotFoundError), file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return {"version": FORMAT, "checksum": checksum}


def _answer(
    file: Path | str, keys: Mapping[str, str], read: Reader, asked: Sequence[str]
) -> tuple[Found, bool]:
    with closing(sqlite3.connect(file)) as db:
        db.executescript(_SCHEMA)
        _update(db, keys, read)
        changed = db.total_changes > 0
        db.commit()
        rows = {key: row for key, *row in db.execute("SELECT key, id, lengths FROM file")}
        paths = {rows[key][0]: path for path, key in keys.items()}
        lengths = {path: json.loads(rows[key][1]) for path, key in keys.items()}
        stems, postings = _search(db, asked, paths)
        return Found(stems, postings, lengths), changed


def _update(db: sqlite3.Connection, keys: Mapping[str, str], read: Reader) -> None:
    sizes = dict(db.execute("SELECT key, length(lengths) FROM file"))
    live = set(keys.values())
    stale = [size for key, size in sizes.items() if key not in live]
    # A contentless table cannot drop single rows, so start anew when a third is of other trees.
    if len(stale) > _SPARE_FILES and sum(stale) * 3 > sum(sizes.values()):
        db.execute("DELETE FROM file")
        db.execute("INSERT INTO entry (entry) VALUES ('delete-all')")
        sizes = {}
    for path, entries in read([path for path, key in keys.items() if key not in sizes]):
        split = [
            [*map(words, entry[:-1]), words_in_code(entry.code, _MOST_REPEATS)]
            for entry in entries[: 1 << _ENTRY_BITS]
        ]
        lengths = json.dumps([sum(map(len, entry)) for entry in split], separators=(",", ":"))
        added = db.execute("INSERT INTO file VALUES (NULL, ?, ?)", (keys[path], lengths))
        first = (added.lastrowid or 0) << _ENTRY_BITS
        db.executemany(
            f"INSERT INTO entry (rowid, {_COLUMNS}) VALUES (?{', ?' * len(Fields._fields)})",
            [(number, *map(" ".join, entry)) for number, entry in enumerate(split, first)],
        )


def _search(
    db: sqlite3.Connection, asked: Sequence[str], paths: Mapping[int, str]
) -> tuple[dict[str, list[str]], dict[str, list[Posting]]]:
    """The stems of each word, and the postings of each stem."""
    db.executemany("INSERT INTO question (rowid, text) VALUES (?, ?)", enumerate(asked))
    stems: dict[str, list[str]] = {word: [] for word in asked}
    postings: dict[str, list[Posting]] = {}
    for stem, number in db.execute("SELECT term, doc FROM stem").fetchall():
        word = asked[number]
        if word.endswith("*"):
            longer = _postings(db, f"{word[:-1]}0", f"{word[:-1]}\U0010ffff", paths)
            stems[word] += longer
            postings |= longer
        else:
            stems[word].append(stem)
            if stem not in postings:
                postings[stem] = _postings(db, stem, stem, paths).get(stem, [])
    return stems, postings


def _postings(
    db: sqlite3.Connection, first: str, last: str, paths: Mapping[int, str]
) -> dict[str, list[Posting]]:
    """The postings in live files of each stem from `first` to `last`."""
    query = """
        SELECT term, doc, col, count(*) FROM posting
        WHERE term >= ? AND term <= ? GROUP BY term, doc, col
    """
    postings: dict[str, list[Posting]] = {}
    for stem, row, field, times in db.execute(query, [first, last]):
        if (path := paths.get(row >> _ENTRY_BITS)) is not None:
            place = row & ((1 << _ENTRY_BITS) - 1)
            postings.setdefault(stem, []).append(Posting(path, place, field, times))
    return postings

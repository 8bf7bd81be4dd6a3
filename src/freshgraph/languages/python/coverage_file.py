"""Reading a coverage.py data file, which is SQLite: the lines that ran under each context."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from freshgraph.errors import FreshgraphError

HOW = (
    "Run `COVERAGE_CORE=ctrace pytest --cov --cov-context=test`, and pass the .coverage file that"
    " it writes."
)

_SCHEMA = 7
_MOST_LINES = 1 << 23  # more than a file within the size limit can have

Run = tuple[str, str, int]  # a source file, a context, and a bit for each line


def read(file: Path) -> tuple[list[str], list[Run]]:
    """Every measured file, and what ran."""
    if not file.is_file():
        raise FreshgraphError(f"{file} is not a file.", HOW)
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            _check(database, file)
            files = {key: str(path) for key, path in database.execute("SELECT id, path FROM file")}
            names = dict(database.execute("SELECT id, context FROM context"))
            return list(files.values()), [
                (files[f], str(names[c]), bits) for f, c, bits in _runs(database)
            ]
    except (sqlite3.Error, KeyError, TypeError, ValueError) as error:
        raise FreshgraphError(f"{file} is not a coverage.py data file ({error}).", HOW) from error


def _check(database: sqlite3.Connection, file: Path) -> None:
    if database.execute("SELECT 1 FROM sqlite_master WHERE type = 'view'").fetchone():
        raise ValueError("it holds a view")  # which could run for ever
    (version,) = database.execute("SELECT version FROM coverage_schema").fetchone()
    if version != _SCHEMA:
        raise FreshgraphError(
            f"{file} has coverage.py's format {version}, and only {_SCHEMA} can be read.",
            "Record it with coverage.py 5, 6 or 7, or upgrade freshgraph.",
        )


def _runs(database: sqlite3.Connection) -> Iterator[tuple[int, int, int]]:
    for file, context, bits in database.execute(
        "SELECT file_id, context_id, numbits FROM line_bits"
    ):
        yield file, context, int.from_bytes(bits, "little")
    # With branch coverage there are only jumps. Every line that ran is the end of one.
    jumps = (
        "SELECT file_id, context_id, group_concat(tono) FROM arc"
        " WHERE tono BETWEEN 1 AND ? GROUP BY file_id, context_id"
    )
    for file, context, lines in database.execute(jumps, (_MOST_LINES,)):
        yield file, context, sum(1 << line for line in set(map(int, lines.split(","))))

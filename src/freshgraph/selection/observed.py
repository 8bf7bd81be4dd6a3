"""The record: which tests ran which functions and opened which files, and of which code.

It describes one tree. A run on another tree forgets the tests that meet a difference, and puts in
what it saw, so whatever the record says of a test holds for its tree.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, get_args

from freshgraph.files import write_atomic
from freshgraph.languages.recorder import WATCHED, Key, Outcome
from freshgraph.selection.fingerprints import HEADER
from freshgraph.workspace import Workspace

FORMAT = 3


class Damaged(Exception):
    """It is no record, or one of a format that is newer than ours."""


class RecordedTest(NamedTuple):
    path: str
    id: str  # inside its file; "" for all of the file
    outcome: Outcome = "unknown"
    seconds: float = 0.0
    is_traced: bool = False  # see `TestRun`
    sees_files: bool = False


@dataclass
class Record:
    """A mask has a bit for each of `tests`."""

    files: dict[str, str] = field(default_factory=dict)  # blobs; "" for one edited during the run
    fingerprints: dict[str, dict[str, str]] = field(default_factory=dict)
    tests: list[RecordedTest] = field(default_factory=list)
    complete: set[str] = field(default_factory=set)  # the test files of which it has every test
    met: dict[Key, int] = field(default_factory=dict)
    in_setup: set[Key] = field(default_factory=set)  # met in a fixture whose users are not known

    def mask(self, tests: Iterable[bool]) -> int:
        """From a truth value for each test."""
        return int("0" + "".join("1" if flag else "0" for flag in tests)[::-1], 2)

    def tests_in(self, mask: int) -> Iterator[RecordedTest]:
        flags = f"{mask:b}"[::-1]
        return (test for test, flag in zip(self.tests, flags, strict=False) if flag == "1")

    def seconds(self) -> dict[str, dict[str, float]]:
        """For each test file, what each of its tests took."""
        files: dict[str, dict[str, float]] = {}
        for test in self.tests:
            files.setdefault(test.path, {})[test.id] = test.seconds
        return files


def as_shared(key: Key) -> Key:
    """Under this key, `met` has the tests whose command met a key outside any test, as on import.

    The tests of another project were not there, so they can depend on none of that work.
    """
    return key[0], f"<shared>{key[1]}"


def place(ws: Workspace) -> Path:
    return ws.keep / "observed.json"


def load(ws: Workspace, notes: list[str]) -> Record | None:
    """None if there is none that can be used; then `notes` is told why."""
    try:
        return decode(place(ws).read_bytes())
    except FileNotFoundError:
        return None
    except Damaged:
        notes.append(
            "The record of test runs is damaged or from a newer freshgraph, and was not used."
            " `freshgraph tests --all --run` makes a new one."
        )
        return None


def save(ws: Workspace, record: Record) -> None:
    write_atomic(place(ws), encode(record), durable=True)


def encode(record: Record) -> bytes:
    met: dict[str, dict[str, str]] = {}
    for (path, name), mask in sorted(record.met.items()):
        met.setdefault(path, {})[name] = f"{mask:x}"
    sets = {name: sorted(getattr(record, name)) for name in _SETS}
    document = {"format": FORMAT, "files": record.files, "fingerprints": record.fingerprints}
    document |= {"tests": record.tests, "ran": met, **sets}
    return json.dumps(document, separators=(",", ":")).encode()


def decode(data: bytes) -> Record:
    try:
        document = json.loads(data)
        readers = {1: _from_format_1, 2: _from_format_2, FORMAT: _from_document}
        record = readers[document["format"]](document)
        _check(record)
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise Damaged from error
    return record


_SETS = ("complete", "in_setup")


def _from_document(document: Any) -> Record:
    return Record(
        document["files"],
        document["fingerprints"],
        [RecordedTest(*test) for test in document["tests"]],
        set(document["complete"]),
        _masks(document["ran"]),
        {(path, name) for path, name in document["in_setup"]},
    )


def _from_format_2(document: Any) -> Record:
    record = _from_document(document)
    _share_with_all(record, ((path, name) for path, name in document["shared"]))
    return record


def _share_with_all(record: Record, keys: Iterable[Key]) -> None:
    record.met.update(dict.fromkeys(map(as_shared, keys), (1 << len(record.tests)) - 1))


def _from_format_1(document: Any) -> Record:
    return of_coverage(*(document[key] for key in ("files", "fingerprints", "tests", "ran")))


def of_coverage(
    files: dict[str, str],
    fingerprints: dict[str, dict[str, str]],
    tests: list[str],
    ran: dict[str, dict[str, str]],
) -> Record:
    """From what a coverage file shows, which is also what format 1 holds. See `Coverage`."""
    rows = [RecordedTest(path, "", "passed") for path in tests]
    record = Record(files, fingerprints, rows, set(tests), _masks(ran))
    for path, masks in ran.items():
        record.met[path, WATCHED] = (1 << len(tests)) - 1
        headers = (name for name in fingerprints.get(path, ()) if name.startswith(HEADER))
        functions = (name.removeprefix(HEADER) for name in headers)
        _share_with_all(record, ((path, name) for name in functions if name not in masks))
        record.in_setup.update((path, name) for name in masks if masks[name].startswith("+"))
    return record


def _masks(ran: dict[str, dict[str, str]]) -> dict[Key, int]:
    return {(path, name): int(ran[path][name], 16) for path in ran for name in ran[path]}


def _check(record: Record) -> None:
    """A record may come from a remote or a cache. Its ids become arguments of a command."""
    hashes = (text for names in record.fingerprints.values() for text in names.values())
    names = (text for test in record.tests for text in (test.path, test.id))
    keys = (text for key in (*record.met, *record.in_setup) for text in key)
    texts = [*record.files.values(), *hashes, *names, *keys, *record.complete]
    are_sound = (
        all(isinstance(text, str) and "\0" not in text for text in texts),
        all(0 <= mask < 1 << len(record.tests) for mask in record.met.values()),
        all(test.outcome in get_args(Outcome) and test.seconds >= 0 for test in record.tests),
    )
    if not all(are_sound):
        raise ValueError

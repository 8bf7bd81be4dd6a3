"""What one worktree has asked for and published: a few small files in its git folder.

request    the slot. A hook writes `HEAD` here; also `worktree`, `staged` or a commit id
running    the request that the worker has taken
number     how many requests there have been
published  which tree `graph.json` describes
found      there while `graph.json` is known to be older than freshgraph here
last       how the last refresh ended
"""

import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from freshgraph.files import lock, read_json, remove, retry_while_open, write_json

FORMAT = 1


class Published(NamedTuple):
    key: str = ""  # of the snapshot
    label: str = ""  # a commit id, "staged" or "worktree"
    number: int = 0  # of the request
    nodes: int = 0
    edges: int = 0
    # Signatures of the files as we left them, to notice what others write.
    graph: str = ""
    labels: str = ""
    layer: str = ""
    imported: bool = False  # from a snapshot that was pulled, which a build here may contradict


class Refresh(NamedTuple):
    finished: float = 0.0  # seconds since the epoch; 0 when there has been none
    seconds: float = 0.0
    error: str = ""


_Record = TypeVar("_Record", Published, Refresh)


class State:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.request = folder / "request"
        self.running = folder / "running"
        # There while the last background refresh has failed: one line, for a hook to print.
        self.failure = folder / "failure"

    def published(self) -> Published:
        return self._read("published", Published())

    def record_published(self, record: Published) -> None:
        write_json(self.folder / "published", {"version": FORMAT, **record._asdict()})

    def note_existing_graph(self, graph_file: Path) -> None:
        """Remember a `graph.json` that is there before our first, so that `uninstall` leaves it."""
        if graph_file.exists() and not self.published().graph:
            write_json(self.folder / "found", {"version": FORMAT})

    def found_a_graph(self) -> bool:
        return bool(read_json(self.folder / "found"))

    def last(self) -> Refresh:
        return self._read("last", Refresh())

    def record_refresh(self, started: float, error: str = "") -> None:
        now = time.time()
        record = Refresh(now, round(now - started, 3), error)
        if error:
            self.failure.write_text(f"{error}\n", encoding="utf-8")
        else:
            remove(self.failure)
        write_json(self.folder / "last", {"version": FORMAT, **record._asdict()})

    def pending(self) -> bool:
        # In this order, because the worker renames the first to the second.
        return self.request.exists() or self.running.exists()

    def worker_lock(self) -> AbstractContextManager[bool]:
        return lock(self.folder / "worker.lock", wait=False)

    def claim(self) -> tuple[int, str] | None:
        """For the worker: take the newest request, or the one that a killed worker left."""
        with lock(self.folder / "number.lock"):
            with suppress(FileNotFoundError):
                retry_while_open(lambda: self.request.replace(self.running))
            try:
                wanted = self.running.read_text("ascii", "replace").strip()
            except FileNotFoundError:
                return None
            return self._next_number(), wanted or "HEAD"

    def supersede(self) -> int:
        """For a foreground refresh: take a number, in place of every request before it."""
        with lock(self.folder / "number.lock"):
            remove(self.request)
            remove(self.running)
            return self._next_number()

    def _next_number(self) -> int:
        stored = read_json(self.folder / "number").get("number")
        number = max(stored if isinstance(stored, int) else 0, self.published().number) + 1
        write_json(self.folder / "number", {"version": FORMAT, "number": number})
        return number

    def _read(self, name: str, blank: _Record) -> _Record:
        stored = read_json(self.folder / name)
        values: list[Any] = [stored.get(field) for field in blank._fields]
        sound = list(map(type, values)) == list(map(type, blank))
        return type(blank)(*values) if sound else blank

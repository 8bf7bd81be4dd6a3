"""What one process saw, and on whose behalf. It is appended to a file of JSON lines.

A scope is a stretch of time: a test, a shared fixture, the loading of a module, or a call that
keeps its result. Whatever happens is put down for each scope that is open.
"""

import atexit
import json
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import SimpleNamespace

ROOT, FOLDER, RUNNER, SCOPE = (
    f"FRESHGRAPH_TRACE_{name}" for name in ("ROOT", "FOLDER", "RUNNER", "SCOPE")
)

# An event is one of these words or a function's first line, then a colon and a path.
# LOADED, OPENED and a line also name the scope of what ran to load, compile or compute that.
LOADED, OPENED, LISTED = "loaded", "opened", "listed"
OPENED_BY_LIBRARY = "library"  # it may keep the content for later tests
SPAWNED = "spawned:"  # a program whose reading of files is not seen
UNWATCHED = "unwatched:"  # code ran that is not seen
FAILED = "failed:"  # a fixture failed, and with it each test that uses it
OUTSIDE = "outside"  # the scope of what no other one covers
MEMOISED = "memoised:"  # in a function's own scope: a call may not run it at all
MEMOISED_PROPERTY = "property:"  # the same, with one result for each object

# Tests replace these, also in the globals of other modules.
_real = SimpleNamespace(
    open=os.open,
    write=os.write,
    close=os.close,
    getpid=os.getpid,
    environ=os.environ,
    dumps=json.dumps,
    clock=time.perf_counter,
    realpath=os.path.realpath,
)


class Scope:
    def __init__(self, name: str) -> None:
        self.name = name  # "" while it is not known yet
        self.seen: set[str] = set()


class Journal:
    def __init__(self, root: str, folder: str, parent_scope: str) -> None:
        self._root, self._folder = os.path.join(os.path.realpath(root), ""), folder
        self._paths: dict[str, str | None] = {}
        self._scopes: dict[str, Scope] = {}
        self._unwritten: list[tuple[str, str]] = []
        self._count = 0
        self._started = 0.0
        self.is_child = bool(parent_scope)  # a test or a fixture started this process
        self.owners = [self.scope(parent_scope)] if parent_scope else []  # test, then fixtures
        self.holders: list[Scope] = []  # modules and calls that keep what they compute
        self._open = self.owners[:] or [self.scope(OUTSIDE)]
        self.on_new_scope: Callable[[], None] = lambda: None
        self.is_intact: Callable[[], bool] = lambda: True
        atexit.register(self.flush)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._after_fork)

    def inside(self, file: str) -> str | None:
        """The path from the repository's root of an absolute one, if it lies there."""
        if file not in self._paths:
            real = os.path.join(_real.realpath(file), "")
            is_ours = real.startswith(self._root) and "-packages" + os.sep not in real
            path = real[len(self._root) : -1].replace(os.sep, "/")
            self._paths[file] = path if is_ours else None
        return self._paths[file]

    def note(self, event: str) -> None:
        for scope in self._open:
            if event not in scope.seen:
                self.note_for(scope, event)

    def note_for(self, scope: Scope, event: str) -> None:
        scope.seen.add(event)
        if scope.name:
            self._unwritten.append((scope.name, event))
            if self.is_child or not self.owners:  # such a process may be killed at any time
                self.flush()

    # Scopes

    def scope(self, name: str) -> Scope:
        return self._scopes.get(name) or self._scopes.setdefault(name, Scope(name))

    def hold(self, scope: Scope) -> None:
        self.holders.append(scope)
        self._changed(False)

    def release(self, name: str) -> Scope | None:
        """Close the innermost holder of that name. Threads may close them in any order."""
        for scope in reversed(self.holders[:]):
            if scope.name == name:
                with suppress(ValueError):
                    self.holders.remove(scope)
                self._changed(False)
                return scope
        return None

    def enter(self, name: str) -> None:
        """Open the scope of a fixture that serves several tests."""
        if not self.owners:
            self.holders = []  # they are the runner's own, and last as long as it does
        self.owners.append(self.scope(name))
        self._changed(True)

    def leave(self, name: str) -> None:
        self.owners = [scope for scope in self.owners if scope.name != name]
        self._changed(True)
        self.flush()

    def _changed(self, is_new_owner: bool) -> None:
        scopes = self.owners + self.holders
        if not self.owners and not any(each.name.startswith(LOADED) for each in scopes):
            scopes.append(self.scope(OUTSIDE))
        # What was noted already is known to the scopes that stay open.
        has_new_scope = not set(scopes).issubset(self._open)
        self._open = scopes
        if is_new_owner:
            _real.environ[SCOPE] = self.owners[-1].name if self.owners else ""
        if has_new_scope:
            self.on_new_scope()

    # Tests

    def collected(self, path: str, cases: dict[str, int]) -> None:
        """The ids of a file's tests, each with its number of cases."""
        self._write({"collected": path, "cases": cases})

    def could_not_collect(self, path: str) -> None:
        self._write({"broken": path})

    def begin_test(self, path: str, test_id: str) -> None:
        self._count += 1
        name = f"test:{_real.getpid()}:{self._count}"
        self._write({"begin": name, "path": path, "id": test_id})
        self.owners, self.holders = [Scope(name)], []
        self._changed(True)
        self._started = _real.clock()

    def end_test(self, outcome: str, fixtures: Iterable[str]) -> None:
        seconds = _real.clock() - self._started
        if not self.is_intact():
            self.note(UNWATCHED)
        name, self.owners = self.owners[0].name, []
        self._changed(True)
        self.flush({"end": name, "outcome": outcome, "seconds": seconds, "uses": list(fixtures)})

    # Writing

    def flush(self, *further: dict[str, object]) -> None:
        unwritten, self._unwritten = self._unwritten, []
        events: dict[str, list[str]] = {}
        for name, event in unwritten:
            events.setdefault(name, []).append(event)
        if events or further:
            self._write({"events": events}, *further)

    def _write(self, *entries: dict[str, object]) -> None:
        # The file is opened each time, since tests and daemons close descriptors.
        with suppress(OSError):  # a process may outlive the run and its folder
            name = f"{self._folder}/{_real.getpid()}.jsonl"
            file = _real.open(name, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            try:
                _real.write(file, "".join(f"{_real.dumps(each)}\n" for each in entries).encode())
            finally:
                _real.close(file)

    def _after_fork(self) -> None:
        self._unwritten = []
        self.is_child = bool(self.owners)

"""From the tracer's journals to what each test ran and opened."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from freshgraph.languages import recorder
from freshgraph.languages.program import Program
from freshgraph.languages.python.kept_work import KeptWork
from freshgraph.languages.python.tracer import journal
from freshgraph.languages.recorder import Key, Outcome, Recording, TestRun, worst
from freshgraph.paths import ancestors, base_name, folder_of


def read_journals(program: Program, files: list[Path]) -> Recording:
    reader = _Reader(program)
    for file in files:
        reader.add_process(_entries(file))
    return reader.recording()


def _entries(file: Path) -> Iterator[dict[str, Any]]:
    for line in file.read_bytes().splitlines(keepends=True):
        if line.endswith(b"\n"):  # a process may have been killed as it wrote
            yield json.loads(line)


@dataclass
class _Case:
    path: str
    id: str
    outcome: Outcome = "failed"  # it stays so if the process died in the test
    seconds: float = 0.0
    scopes: list[str] = field(default_factory=list)


class _Reader:
    """Gives each test the events of its own scope, and of those that worked on its behalf."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._events: dict[str, set[str]] = defaultdict(set)
        self._processes: list[list[_Case]] = []
        self._collected: dict[str, dict[str, int]] = {}
        self._broken: set[str] = set()
        self._key = cache(self._key_of)

    def add_process(self, entries: Iterator[dict[str, Any]]) -> None:
        cases: dict[str, _Case] = {}
        for entry in entries:
            if "events" in entry:
                for scope, events in entry["events"].items():
                    self._events[scope].update(events)
            elif "begin" in entry:
                cases[entry["begin"]] = _Case(entry["path"], entry["id"], scopes=[entry["begin"]])
            elif "end" in entry and (case := cases.get(entry["end"])):
                case.outcome, case.seconds = entry["outcome"], entry["seconds"]
                case.scopes += entry["uses"]
            elif "collected" in entry:
                self._collected[entry["collected"]] = entry["cases"]
            elif "broken" in entry:
                self._broken.add(entry["broken"])
        self._processes.append(list(cases.values()))

    def recording(self) -> Recording:
        program, result = self._program, Recording()
        everything = set().union(*self._events.values())
        loaded = _paths(everything, journal.LOADED) & program.files.keys()
        program.load(loaded)
        prefix = f"{journal.OPENED_BY_LIBRARY}:"
        by_library = {event for event in everything if event.startswith(prefix)}
        watched = self._with_packages(loaded)
        result.found = {path: set(ids) for path, ids in self._collected.items() if ids}
        self._kept = KeptWork(program, self._events, self._key, self._first_loaded_by_tests())
        shared = frozenset(self._keys(self._kept.shared()))
        # Tests of an installed copy open that copy's files.
        is_in_place = any(not program.looks_like_test(path) for path in loaded)
        counts: Counter[tuple[str, str]] = Counter()
        for cases in self._processes:
            for case, events in self._with_events(cases, by_library):
                blank = TestRun(
                    watched=watched, shared=shared, is_traced=True, sees_files=is_in_place
                )
                self._add_case(result.tests.setdefault((case.path, case.id), blank), case, events)
                counts[case.path, case.id] += 1
        for (path, test_id), run in result.tests.items():
            if counts[path, test_id] < self._collected.get(path, {}).get(test_id, 0):
                run.is_partial = True
        result.tests.update({(path, ""): TestRun("failed") for path in self._broken})
        return result

    def _with_packages(self, loaded: set[str]) -> frozenset[str]:
        """Where a package was loaded from the repository, its other modules would have been."""
        files = self._program.files
        packages = {folder_of(path) for path in loaded if base_name(path) == "__init__.py"}
        modules = (path for path in files if path.endswith(".py"))
        return frozenset(loaded.union(p for p in modules if packages.intersection(ancestors(p))))

    def _add_case(self, run: TestRun, case: _Case, events: set[str]) -> None:
        outcomes = {run.outcome, case.outcome}
        if journal.FAILED in events:
            outcomes.add("failed")
        if journal.UNWATCHED in events:
            outcomes.add("unknown")
        run.outcome = worst(outcomes)
        run.seconds += case.seconds
        run.met |= self._keys(events)
        run.sees_files = run.sees_files and journal.SPAWNED not in events

    def _with_events(
        self, cases: list[_Case], by_library: set[str]
    ) -> Iterator[tuple[_Case, set[str]]]:
        """A file that a library opened for only one test may have served all the later ones."""
        opened = [self._events[case.scopes[0]] & by_library for case in cases]
        times = Counter(event for events in opened for event in events)
        kept: set[str] = set()
        for case, own in zip(cases, opened, strict=True):
            kept.update(event for event in own if times[event] == 1)
            events = kept.union(*(self._events.get(scope, ()) for scope in case.scopes))
            yield case, self._kept.of_test(case.path, events)

    def _first_loaded_by_tests(self) -> set[str]:
        owners = (scope for scope in self._events if scope.startswith(("test:", "fixture:")))
        return _paths(set().union(*(self._events[scope] for scope in owners)), journal.LOADED)

    def _keys(self, events: set[str]) -> set[Key]:
        return set(filter(None, map(self._key, events)))

    def _key_of(self, event: str) -> Key | None:
        kind, _, path = event.partition(":")
        if kind == journal.LISTED:
            return (path, recorder.LISTED) if self._program.is_folder(path) else None
        if path not in self._program.files:
            return None
        if kind in (journal.OPENED, journal.OPENED_BY_LIBRARY):
            return path, recorder.OPENED
        return (path, self._program.outline(path).at(int(kind)).name) if kind.isdigit() else None


def _paths(events: set[str], kind: str) -> set[str]:
    return {event.partition(":")[2] for event in events if event.startswith(f"{kind}:")}

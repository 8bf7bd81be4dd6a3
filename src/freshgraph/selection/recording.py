"""Writing the record: from a run of `tests --run`, or from a coverage file."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from freshgraph.files import lock
from freshgraph.git.tree import differences
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.recorder import WATCHED, Key, Recording, TestRun
from freshgraph.languages.registry import LANGUAGES
from freshgraph.languages.runner import Tests
from freshgraph.selection import observed
from freshgraph.selection.fingerprints import fingerprints
from freshgraph.selection.observed import Record, RecordedTest
from freshgraph.selection.selector import Selector
from freshgraph.workspace import Workspace


def record(ws: Workspace, file: Path) -> tuple[int, int, int, list[str]]:
    """Returns how many test files, source files and functions it holds, and the files left out."""
    index = CodeIndex(ws, ws.worktree())
    runners = (runner for language in LANGUAGES for runner in language.runners(index))
    reader = next(runner for runner in runners if runner.READS_COVERAGE)
    (tests, sources, ran), late = reader.read_coverage(file, ws.root)
    files = {path: "" if path in late else blob for path, blob in index.files.items()}
    hashes = {path: fingerprints(index, path) for path in sources}
    observed.save(ws, observed.of_coverage(files, hashes, tests, ran))
    counts = [sum(int(mask, 16) > 0 for mask in masks.values()) for masks in ran.values()]
    return len(tests), sum(map(bool, counts)), sum(counts), sorted(late)


class Update:
    """Collects what a run on one tree saw, and carries the record forward to that tree."""

    def __init__(self, index: CodeIndex) -> None:
        self._index = index
        self._seen = Recording()
        self._whole: set[str] = set()  # the files that were asked for whole

    def add(self, asked: Tests, recording: Recording) -> None:
        seen = self._seen
        self._whole.update(path for path, ids in asked.items() if not ids)
        tests = recording.tests.items()
        seen.tests.update((key, run) for key, run in tests if self._index.is_test(key[0]))
        seen.found.update(recording.found)

    def save(self, selector: Selector | None) -> None:
        """`selector` has the change that led to this tree, if there is one."""
        ws = self._index.ws
        with lock(ws.keep / "observed.lock"):
            old = observed.load(ws, []) or Record()
            new = self._merged(old, selector)
            self._describe_tree(old, new)
            observed.save(ws, new)

    def _merged(self, old: Record, selector: Selector | None) -> Record:
        seen, index = self._seen, self._index
        listed = {path: ids for path, ids in seen.found.items() if path in self._whole}
        rows = {
            (test.path, test.id): test
            for test in old.tests
            if index.is_test(test.path) and test.id in listed.get(test.path, [test.id])
        }
        for path, ids in listed.items():
            for test_id in sorted(ids):
                rows.setdefault((path, test_id), RecordedTest(path, test_id))
        fresh = {key: run for key, run in seen.tests.items() if not run.is_partial}
        kept = [key for key, test in rows.items() if key not in fresh and test.outcome == "passed"]
        files, outdated = self._outdated(old, selector) if kept else (old.complete, set())
        for key in kept:
            if key[0] in files or key in outdated:
                rows[key] = rows[key]._replace(outcome="unknown")
        for key, run in seen.tests.items():
            if not run.is_partial or run.outcome == "failed":
                seconds = round(run.seconds, 4)
                rows[key] = RecordedTest(*key, run.outcome, seconds, run.is_traced, run.sees_files)

        new = Record(tests=list(rows.values()))
        new.complete = set(filter(index.is_test, (old.complete - set(files)) | listed.keys()))
        still_good = {key for key in kept if rows[key].outcome == "passed"}
        new.met = _carried(old, new, still_good)
        _add_runs(new, fresh)
        if still_good:
            new.in_setup = old.in_setup
        return new

    def _outdated(
        self, old: Record, selector: Selector | None
    ) -> tuple[set[str], set[tuple[str, str]]]:
        """The whole files and the single tests of which the record does not hold on this tree."""
        if old.files == self._index.files:
            return set(), set()
        if selector is None or not selector.rests_on(old, self._index):
            selector = Selector(self._index, self._index, old)
        files, tests = selector.outdated()
        return files, {(test.path, test.id) for test in old.tests_in(tests)}

    def _describe_tree(self, old: Record, new: Record) -> None:
        index = self._index
        edited = set(differences(index.files, index.ws.worktree().files)) & index.files.keys()
        new.files = {path: "" if path in edited else blob for path, blob in index.files.items()}
        languages = {index.language(path) for path, name in new.met if name == WATCHED}
        paths = [p for each in languages for p in index.languages.get(each, ()) if p not in edited]
        same = {p for p in paths if p in old.fingerprints and old.files.get(p) == index.files[p]}
        index.load(path for path in paths if path not in same)
        for path in paths:
            new.fingerprints[path] = (
                old.fingerprints[path] if path in same else fingerprints(index, path)
            )


def unwatched(tests: Iterable[str], has_passed: bool, seconds: float) -> Recording:
    """What a command's exit code says of test files that no recorder reported on."""
    paths = list(tests)
    run = TestRun("unknown" if has_passed else "failed", seconds / max(len(paths), 1))
    return Recording({(path, ""): run for path in paths}, {path: {""} for path in paths})


def _add_runs(record: Record, runs: dict[tuple[str, str], TestRun]) -> None:
    met: dict[Key, int] = defaultdict(int, record.met)
    # The tests of a command have the same two sets.
    watching: dict[frozenset[str], int] = defaultdict(int)
    sharing: dict[frozenset[Key], int] = defaultdict(int)
    for number, test in enumerate(record.tests):
        if run := runs.get((test.path, test.id)):
            bit = 1 << number
            watching[run.watched] |= bit
            sharing[run.shared] |= bit
            for key in run.met:
                met[key] |= bit
    for paths, mask in watching.items():
        for path in paths:
            met[path, WATCHED] |= mask
    for keys, mask in sharing.items():
        for key in keys:
            met[observed.as_shared(key)] |= mask
    record.met = dict(met)


def _carried(old: Record, new: Record, tests: set[tuple[str, str]]) -> dict[Key, int]:
    """The old masks of some tests, with their bits at the new places."""
    places = {(test.path, test.id): bit for bit, test in enumerate(new.tests)}
    # Most tests move by the same few distances, so each distance takes one shift.
    by_distance: dict[int, int] = {}
    for bit, test in enumerate(old.tests):
        if (test.path, test.id) in tests:
            distance = bit - places[test.path, test.id]
            by_distance[distance] = by_distance.get(distance, 0) | 1 << bit
    masks = (
        (key, sum((mask & moved) >> distance for distance, moved in by_distance.items()))
        for key, mask in old.met.items()
    )
    return {key: mask for key, mask in masks if mask}

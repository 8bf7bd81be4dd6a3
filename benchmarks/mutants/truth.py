"""Which tests fail for which mutant. It is kept in a JSON file, so that nothing runs twice.

commit    what was broken
tests     the suite's files
unbroken  for a test file, its tests that fail with nothing broken; they count for no mutant
mutants   for each `Mutant.key`: `mutant`, its fields; `ran`, the test files that have run with
          it; and `failed`, for each of those that noticed, the names of its failing tests
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from common import git

from mutants.breaking import Mutant, broken
from mutants.suites import Failures, Suite, file_of


class Truth:
    def __init__(self, file: Path, suite: Suite) -> None:
        self._file, self._suite = file, suite
        commit = git(suite.root, "rev-parse", "HEAD")
        if file.exists():
            self._data = json.loads(file.read_bytes())
        else:
            self._data = {"commit": commit, "tests": suite.files(), "unbroken": {}, "mutants": {}}
        if self._data["commit"] != commit:
            sys.exit(f"{file} is about another commit. Remove it, or name another file.")
        if not self._data["tests"]:
            sys.exit("The command lists no test files.")
        self.tests: list[str] = self._data["tests"]
        self.unbroken: Failures = self._data["unbroken"]

    def failed(self, mutant: Mutant) -> Failures:
        return self._entry(mutant)["failed"]

    def run_whole_suite(self, mutant: Mutant) -> None:
        self.run_alone(mutant, self.tests)

    def run_alone(self, mutant: Mutant, tests: list[str]) -> None:
        if files := self._not_run(mutant, set(tests)):
            self._run([mutant], files)

    def run_together(self, wanted: dict[Mutant, set[str]]) -> None:
        """Run each test file once, with all the mutants that it is wanted for in place at once.

        If it fails, they are halved until each one that makes it fail stands alone.
        """
        by_file: dict[str, list[Mutant]] = defaultdict(list)
        for mutant, files in wanted.items():
            for file in self._not_run(mutant, files):
                by_file[file].append(mutant)
        groups: dict[tuple[Mutant, ...], list[str]] = defaultdict(list)
        for file, chosen in by_file.items():
            groups[tuple(chosen)].append(file)
        for number, (chosen, files) in enumerate(groups.items(), 1):
            print(f"run {number} of {len(groups)}", file=sys.stderr, flush=True)
            self._run(list(chosen), files)

    def run_around(self, selected: dict[Mutant, set[str]], every: set[str]) -> None:
        """For each mutant, run all the single tests that are not selected for it.

        Mutants share a run, which leaves out the tests that are selected for any of them. Each
        then has fewer tests to wait for, and meets other mutants in its next run.
        """
        waiting = {}
        for mutant, tests in selected.items():
            ran = set(self._entry(mutant)["ran"])
            waiting[mutant] = {test for test in every - tests if file_of(test) not in ran}
        while waiting := {mutant: tests for mutant, tests in waiting.items() if tests}:
            group, left_out = _group(waiting, selected)
            tests = set().union(*(waiting[mutant] for mutant in group)) - left_out
            print(
                f"{len(group)} of {len(waiting)}, {len(tests)} tests", file=sys.stderr, flush=True
            )
            self._run(group, sorted(tests))
            for mutant in group:
                waiting[mutant] -= tests

    def fails_alone(self, mutant: Mutant, tests: list[str]) -> bool:
        """Whether the mutant makes any of the tests fail when no other test runs before them."""
        unbroken = self._suite.run(tests)
        with broken(self._suite.root, [mutant]):
            failures = self._suite.run(tests)
        return any(set(names) - set(unbroken.get(file, ())) for file, names in failures.items())

    def _run(self, chosen: list[Mutant], files: list[str]) -> None:
        with broken(self._suite.root, chosen):
            failures = self._suite.run(files)
        failures = self._beyond_unbroken(failures)
        if len(chosen) == 1:
            known = self.failed(chosen[0])
            known.update({f: sorted({*names, *known.get(f, ())}) for f, names in failures.items()})
        elif failures:
            again = [test for test in files if file_of(test) in failures]
            self._run(chosen[: len(chosen) // 2], again)
            self._run(chosen[len(chosen) // 2 :], again)
        for entry in map(self._entry, chosen):
            entry["ran"] = sorted({*entry["ran"], *set(self.tests).intersection(files)})
        draft = self._file.with_suffix(".part")
        draft.write_text(json.dumps(self._data))
        draft.replace(self._file)

    def _beyond_unbroken(self, failures: Failures) -> Failures:
        if untried := sorted(failures.keys() - self.unbroken.keys()):
            self.unbroken.update({file: [] for file in untried} | self._suite.run(untried))
        new = {f: sorted(set(names) - set(self.unbroken[f])) for f, names in failures.items()}
        return {file: names for file, names in new.items() if names}

    def _not_run(self, mutant: Mutant, files: set[str]) -> list[str]:
        return sorted(files.difference(self._entry(mutant)["ran"]))

    def _entry(self, mutant: Mutant) -> dict:
        empty = {"mutant": mutant._asdict(), "ran": [], "failed": {}}
        return self._data["mutants"].setdefault(mutant.key, empty)


def _group(
    waiting: dict[Mutant, set[str]], selected: dict[Mutant, set[str]]
) -> tuple[list[Mutant], set[str]]:
    """Mutants for one run, in which each gets most of its tests, and the tests to leave out."""
    group: list[Mutant] = []
    left_out: set[str] = set()
    for mutant in sorted(waiting, key=lambda each: -len(waiting[each])):
        more = left_out | selected[mutant]
        if all(len(waiting[it] & more) <= len(waiting[it]) / 3 for it in (*group, mutant)):
            group, left_out = [*group, mutant], more
    return group, left_out

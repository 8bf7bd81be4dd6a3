"""The common tasks in a folder: where each starts, and the command that tests it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import islice

from freshgraph.hints.model import File, Protocol, Workflow
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import sample_of, test_folder_of
from freshgraph.languages.runner import argument
from freshgraph.paths import folder_of
from freshgraph.selection.likeness import likeness
from freshgraph.selection.runners import Assignment, Runners
from freshgraph.shell import shell_line

_MOST_ENTRY_FILES, _MOST_COMMANDS = 3, 3


class Workflows:
    def __init__(self, index: CodeIndex, files: Mapping[str, File]) -> None:
        self._index, self._files = index, files
        self._runners = Runners(index)
        self._command = cache(self._command_for)

    def of(
        self, folder: str, code: list[File], protocols: list[Protocol], most: int
    ) -> list[Workflow]:
        """Add an implementation, change a route or command, change the code that leads the work."""
        own = [file for file in code if not file.test and self._is_own(file, folder)]
        chosen: dict[str, Workflow] = {}
        for workflow in self._tasks(own, protocols):
            if len(chosen) == most:
                break
            chosen.setdefault(workflow.path, workflow)
        return list(chosen.values())

    def commands(self, folder: str, code: list[File]) -> list[str]:
        """For each runner and project among these files, the command of its first test file."""
        tests = (f.path for f in code if f.test and sample_of(f.path) == sample_of(f"{folder}/"))
        # The files of a folder nearly always run alike, so one of each is asked about.
        by_folder: dict[str, str] = {}
        for path in tests:
            by_folder.setdefault(folder_of(path), path)
        examples: dict[Assignment, str] = {}
        for path in by_folder.values():
            if (assigned := self._runners.assignment(path)) and not assigned.suite.left_out:
                examples.setdefault(assigned, path)
        return [self._command((path,)) for path in islice(examples.values(), _MOST_COMMANDS)]

    def _tasks(self, files: list[File], protocols: list[Protocol]) -> Iterator[Workflow]:
        tested = list(filter(self._is_tested, files))
        implementing = set(protocols[0].files) if protocols else set()
        if examples := [file for file in tested if file.path in implementing]:
            example = self._workflow(min(examples, key=lambda f: (not _has_own_test(f), f.path)))
            yield replace(example, adds=protocols[0].name, registry=self._registry(protocols[0]))
        handlers = [file for file in files if file.entry_points and self._index.tests]
        for file in sorted(handlers, key=lambda f: -len(f.entry_points))[:_MOST_ENTRY_FILES]:
            labels = [entry.label for entry in file.entry_points]
            workflow = replace(self._workflow(file), entry_points=labels)
            if not (file.tests and _has_own_test(file)):
                # Routes are tested through a client, so the tests that import the file are few.
                command = shell_line(["freshgraph", "tests", "--run", argument(file.path)])
                workflow = replace(workflow, command=command)
            yield workflow
        others = [
            file
            for file in tested
            if file.exports and not file.entry_points and file.path not in implementing
            if file.dependents or likeness(file.tests[0], file.path)
        ]
        # The files that use most others lead the work. The most used ones are only its helpers.
        others.sort(key=lambda f: (not f.dependents, not _has_own_test(f), -len(f.imports)))
        yield from map(self._workflow, others)

    def _workflow(self, file: File) -> Workflow:
        tests = _first_tests(file) if file.tests else []
        symbol = file.exports[0] if file.exports else file.name
        return Workflow(symbol, file.path, tests, self._command(tuple(tests)))

    def _is_tested(self, file: File) -> bool:
        """False if its first test only reaches it from afar."""
        if not file.tests:
            return False
        first = file.tests[0]
        uses_it = first in self._files and file.path in self._files[first].covers
        return uses_it or first == file.path or likeness(first, file.path) > 0

    def _is_own(self, file: File, folder: str) -> bool:
        """False for what is not to be edited, and for the tests and samples that lie below."""
        if file.generated or file.fixture or test_folder_of(file.path.removeprefix(folder)):
            return False
        if self._index.kind(file.path) == "vendored":
            return False
        return sample_of(file.path) == sample_of(f"{folder}/")

    def _registry(self, protocol: Protocol) -> str:
        """A file that uses every implementation, and so must learn of a new one."""
        users = set.intersection(*(set(self._files[path].dependents) for path in protocol.files))
        return min(filter(self._index.is_shipped, users), default="")

    def _command_for(self, tests: tuple[str, ...]) -> str:
        commands = self._runners.commands(tests)
        return shell_line(commands[0]) if commands else ""


def _has_own_test(file: File) -> bool:
    return likeness(file.tests[0], file.path) == 1


def _first_tests(file: File) -> list[str]:
    """Return the test named after the file, or else up to two tests of one folder."""
    first, *rest = file.tests
    if _has_own_test(file):
        return [first]
    beside = [test for test in rest if folder_of(test) == folder_of(first)]
    return [first, *beside[:1]]

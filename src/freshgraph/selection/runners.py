"""Sorting test files by their runner and project, and the commands that run them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import LANGUAGES
from freshgraph.languages.runner import Command, PlainRunner, Runner, Suite, Tests
from freshgraph.settings import matcher
from freshgraph.shell import from_folder


class Assignment(NamedTuple):
    """How a test file is run."""

    runner: Runner
    suite: Suite
    configured: tuple[str, ...]  # the start of its command, if the settings give one


class Batch(NamedTuple):
    """The tests of one command."""

    runner: Runner
    suite: Suite
    tests: Tests
    argv: Command  # to be started in the suite's folder

    def from_root(self) -> Command:
        return from_folder(self.suite.folder, self.argv)


class Runners:
    def __init__(self, index: CodeIndex) -> None:
        self._index = index
        self._of_language = cache(lambda language: language.runners(index))
        self._plain = PlainRunner(index)
        self.assignment = cache(self._assignment)

    def names(self, paths: Sequence[str]) -> dict[str, str]:
        """The runner of each test file that has one and that its project does not leave out."""
        self._index.load(paths)
        assigned = ((path, self.assignment(path)) for path in paths)
        return {path: it.runner.name for path, it in assigned if it and not it.suite.left_out}

    def unknown(self, paths: Iterable[str]) -> list[str]:
        """The test files that no runner takes."""
        return [path for path in paths if self.assignment(path) is None]

    def left_out(self, paths: Iterable[str]) -> dict[str, list[str]]:
        """The test files that their projects keep out of a run, under the setting that says so."""
        files: dict[str, list[str]] = {}
        for path in paths:
            if (assigned := self.assignment(path)) and assigned.suite.left_out:
                files.setdefault(assigned.suite.left_out, []).append(path)
        return files

    def check_name(self, name: str) -> None:
        runners = (runner for language in LANGUAGES for runner in self._of_language(language))
        names = sorted({self._plain.name, *(runner.name for runner in runners)})
        if name not in names:
            raise FreshgraphError(f"No runner is called {name!r}.", f"Use {', '.join(names)}.")

    def batches(self, tests: Tests, root: Path | None = None) -> list[Batch]:
        """Likeliest first. With a `root`, they use the environments that lie in that checkout."""
        self._index.load(tests)
        groups: dict[Assignment, dict[str, Sequence[str]]] = {}
        for path, ids in tests.items():
            if (assigned := self.assignment(path)) and not assigned.suite.left_out:
                groups.setdefault(assigned, {})[path] = ids
        batches = []
        for (runner, suite, configured), group in groups.items():
            start = list(configured)
            if not start:
                start = runner.start_here(suite, root) if root else runner.start(suite)
            for part in _within_limit(group):
                batches.append(Batch(runner, suite, part, start + runner.arguments(suite, part)))
        return batches

    def commands(self, paths: Iterable[str]) -> list[Command]:
        """Commands that run whole files from the root, and are the same in every checkout."""
        return [batch.from_root() for batch in self.batches(dict.fromkeys(paths, ()))]

    def _assignment(self, path: str) -> Assignment | None:
        runners = self._of_language(self._index.language(path))
        configured = next((argv for matches, argv in self._configured if matches(path)), None)
        if configured == ():
            return Assignment(self._plain, Suite("", left_out="`test_commands`"), ())
        started = (runner for runner in runners if configured and runner.is_started_by(configured))
        runner = next(started, None) or next((each for each in runners if each.takes(path)), None)
        if runner is None:
            return Assignment(self._plain, Suite(""), configured) if configured else None
        suite = runner.suite(path)
        if suite.left_out and self._is_asked_for(path):
            suite = suite._replace(left_out="")
        return Assignment(runner, suite, configured or ())

    @cached_property
    def _configured(self) -> list[tuple[Callable[[str], bool], tuple[str, ...]]]:
        """As in a .gitignore file, the last pattern that fits decides."""
        entries = self._index.ws.settings.test_commands.items()
        return [(matcher((pattern,)), argv) for pattern, argv in reversed(entries)]

    @cached_property
    def _is_asked_for(self) -> Callable[[str], bool]:
        return matcher(self._index.ws.settings.test_patterns)


def _within_limit(tests: Tests) -> Iterator[Tests]:
    """Split tests into parts that each fit on a command line."""
    part: dict[str, Sequence[str]] = {}
    size = 0
    for path, ids in tests.items():
        length = sum(len(each) + 1 for each in ids)
        if not ids or length > limits.COMMAND_CHARACTERS:
            ids, length = (), len(path) + 1
        if part and size + length > limits.COMMAND_CHARACTERS:
            yield part
            part, size = {}, 0
        part[path] = ids
        size += length
    yield part

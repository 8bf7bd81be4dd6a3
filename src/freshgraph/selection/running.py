"""Running a selection with each project's own runner."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from freshgraph import process
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.recorder import Recording
from freshgraph.languages.runner import PlannedRun, Tests
from freshgraph.selection.observed import place
from freshgraph.selection.recording import Update, unwatched
from freshgraph.selection.runners import Batch, Runners
from freshgraph.selection.selector import Selector
from freshgraph.text import count


@dataclass(frozen=True)
class CommandRun:
    runner: str
    folder: str
    argv: list[str]
    files: list[str]
    code: int
    passed: bool
    seconds: float


@dataclass(frozen=True)
class NotRun:
    path: str
    reason: str


class RunOptions(NamedTuple):
    extra: Sequence[str]  # arguments for every runner
    record: bool
    say: Callable[[str], None]
    output: int | None  # the descriptor that runners write to, if not stdout


class Run:
    """Runs every command, also after one has failed."""

    def __init__(self, index: CodeIndex, options: RunOptions) -> None:
        self._index, self._root, self._options = index, index.ws.root, options
        self._update = Update(index)
        self.commands: list[CommandRun] = []
        self.not_run: list[NotRun] = []

    def run(self, tests: Tests, selector: Selector | None) -> None:
        runners = Runners(self._index)
        self.not_run += (
            NotRun(path, "no runner is known for it") for path in runners.unknown(tests)
        )
        batches = runners.batches(tests, self._root)
        for batch in batches:
            with TemporaryDirectory(prefix="freshgraph-", ignore_cleanup_errors=True) as scratch:
                self._run_batch(batch, Path(scratch).resolve())
        # With nothing to run, the record still moves on to this tree.
        if self._options.record and (self.commands or place(self._index.ws).exists()):
            self._update.save(selector)

    def _run_batch(self, batch: Batch, scratch: Path) -> None:
        runner, suite, files, options = batch.runner, batch.suite, list(batch.tests), self._options
        folder, argv = self._root / suite.folder, [*batch.argv, *options.extra]
        env = {**os.environ, **runner.environment(suite, self._root)}
        program = _find(argv[0], folder, env)
        if program is None:
            self.not_run += (NotRun(path, f"`{argv[0]}` was not found") for path in files)
            return
        planned = PlannedRun(suite, argv, self._root, scratch)
        recorder = runner.recorder(planned) if options.record else None
        added = recorder.arguments() if recorder else []
        env.update(recorder.environment(env) if recorder else {})
        where = f" in {suite.folder}" if suite.folder else ""
        options.say(f"Running {_describe(batch.tests)} with {runner.name}{where}.")

        started = time.monotonic()
        command = [str(program), *batch.argv[1:], *added, *options.extra]
        code = process.run_in_foreground(command, folder, env, options.output)
        seconds = round(time.monotonic() - started, 3)
        passed = code in (0, runner.NO_TESTS_CODE)
        done = CommandRun(runner.name, suite.folder, argv, files, code, passed, seconds)
        self.commands.append(done)
        if options.record:
            self._take_in(batch, done, recorder.read() if recorder else Recording())

    def _take_in(self, batch: Batch, done: CommandRun, recording: Recording) -> None:
        reported = {path for path, _ in recording.tests}
        silent = [
            path for path in done.files if path not in reported and path not in recording.found
        ]
        if not reported and not recording.found:
            # Only the exit code tells. A file that passed in part may still hold a failing test.
            whole = [path for path in silent if not (done.passed and batch.tests[path])]
            self._update.add(dict.fromkeys(whole, ()), unwatched(whole, done.passed, done.seconds))
            return
        self._update.add(batch.tests, recording)
        if done.passed and recording.has_every_file:
            reason = f"the settings of {done.runner} do not take it in"
            self.not_run += (NotRun(path, reason) for path in silent)


def _find(name: str, folder: Path, env: dict[str, str]) -> Path | None:
    if os.path.dirname(name):
        path = Path(os.path.normpath(folder / name))
        return path if path.is_file() else None
    return process.find_program(name, os.get_exec_path(env))


def _describe(tests: Tests) -> str:
    whole = sum(not ids for ids in tests.values())
    single = sum(map(len, tests.values()))
    parts = [count(whole, "test file")] if whole else []
    if single:
        parts.append(f"{count(single, 'test')} of {count(len(tests) - whole, 'file')}")
    return " and ".join(parts)

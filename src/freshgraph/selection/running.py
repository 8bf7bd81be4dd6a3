"""Running a selection with each project's own runner."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from freshgraph import process
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.runner import Tests
from freshgraph.selection.runners import Batch, Runners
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


class Run:
    """Runs every command, also after one has failed."""

    def __init__(
        self,
        index: CodeIndex,
        extra: Sequence[str],
        say: Callable[[str], None],
        output: int | None,
    ) -> None:
        self._index, self._root = index, index.ws.root
        self._extra, self._say, self._output = list(extra), say, output
        self.commands: list[CommandRun] = []
        self.not_run: list[NotRun] = []

    def run(self, tests: Tests) -> None:
        runners = Runners(self._index)
        for path in runners.unknown(tests):
            self.not_run.append(NotRun(path, "no runner is known for it"))
        for batch in runners.batches(tests, self._root):
            self._run_batch(batch)

    def _run_batch(self, batch: Batch) -> None:
        runner, suite, files = batch.runner, batch.suite, list(batch.tests)
        folder = self._root / suite.folder
        env = {**os.environ, **runner.environment(suite, self._root)}
        program = _find(batch.argv[0], folder, env)
        if program is None:
            self.not_run += (NotRun(path, f"`{batch.argv[0]}` was not found") for path in files)
            return
        where = f" in {suite.folder}" if suite.folder else ""
        self._say(f"Running {_describe(batch.tests)} with {runner.name}{where}.")
        argv = [*batch.argv, *self._extra]
        started = time.monotonic()
        code = process.run_in_foreground([program, *argv[1:]], folder, env, self._output)
        seconds = round(time.monotonic() - started, 3)
        passed = code in (0, runner.NO_TESTS_CODE)
        self.commands.append(
            CommandRun(runner.name, suite.folder, argv, files, code, passed, seconds)
        )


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

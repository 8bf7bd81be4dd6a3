"""Recording by test file under Vitest and Jest, from V8's own count of calls."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from freshgraph.languages.program import Program
from freshgraph.languages.recorder import Recorder, Recording, TestRun, worst
from freshgraph.languages.runner import PlannedRun
from freshgraph.outline import Outline


class _V8Recorder(Recorder):
    def __init__(self, program: Program, run: PlannedRun) -> None:
        self._program, self._root, self._home = program, run.root, run.scratch
        shutil.copytree(Path(__file__).with_name("tracer"), self._home, dirs_exist_ok=True)

    def read(self) -> Recording:
        journal, recording = self._home / "journal.jsonl", Recording(has_every_file=True)
        for entry in map(json.loads, journal.read_bytes().splitlines() if journal.exists() else ()):
            if path := self._path(entry["file"]):
                recording.found[path] = {""}
                # Several projects may run one file, each with settings of its own.
                self._add(recording.tests.setdefault((path, ""), TestRun()), entry)
        return recording

    def _add(self, run: TestRun, entry: dict[str, Any]) -> None:
        is_seen = "passed" if entry["scripts"] is not None else "unknown"
        run.outcome = worst([run.outcome, entry["outcome"], is_seen])
        run.seconds += entry["seconds"]
        run.is_partial = entry["isPartial"]
        scripts = [(self._path(script["file"]), script) for script in entry["scripts"] or ()]
        paths = {path for path, _ in scripts if path}
        self._program.load(paths)
        run.watched |= paths
        for path, script in scripts:
            if path:
                names = _functions_run(self._program.outline(path), script)
                run.met.update((path, name) for name in names)

    def _path(self, file: str) -> str:
        """The path in the tree, or ""."""
        full = Path(file)
        path = full.relative_to(self._root).as_posix() if full.is_relative_to(self._root) else ""
        return path if path in self._program.files else ""


def _functions_run(outline: Outline, lines: dict[str, list[int]]) -> Iterator[str]:
    """A function counts as run unless V8 shows it idle, so a poor source map only selects more."""
    has_run: dict[str, bool] = {}  # for the names that V8 tells of
    functions = [each for each in outline.definitions if each.kind in ("function", "method")]
    for each in functions:
        if any(each.start <= line <= each.end for line in lines["ran"]):
            has_run[each.name] = True
        elif any(each.line <= line <= each.end for line in lines["idle"]):
            has_run.setdefault(each.name, False)
    # V8 leaves out the idle functions inside an idle one, and a class's fields can span it all.
    for line in lines["idleFields"]:
        around = outline.at(line)
        if around.kind == "class":
            has_run.setdefault(around.name, False)
        elif around.parent and line <= around.line:  # its first field
            has_run.setdefault(around.parent, False)
    for each in outline.definitions:
        has_run.setdefault(each.name, has_run.get(each.parent, True))
    return (each.name for each in functions if has_run[each.name])


class VitestRecorder(_V8Recorder):
    def arguments(self) -> list[str]:
        module = (self._home / "vitest.mjs").as_posix()
        options = ("enabled", "provider=custom", f"customProviderModule={module}")
        return [f"--coverage.{option}" for option in options]

    def environment(self, inherited: dict[str, str]) -> dict[str, str]:
        return {"FRESHGRAPH_TRACE_HELPER": str(self._home / "lines.cjs")}


class JestRecorder(_V8Recorder):
    def arguments(self) -> list[str]:
        return [
            "--coverage",
            "--coverageProvider=v8",
            "--coverageReporters=none",
            "--coverageThreshold={}",
            f"--coverageDirectory={self._home / 'coverage'}",
            "--reporters=default",
            f"--reporters={self._home / 'jest.cjs'}",
        ]

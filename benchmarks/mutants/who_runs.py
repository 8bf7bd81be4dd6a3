"""Which tests really run which function, by a line put into each. It uses nothing of freshgraph."""

import json
import os
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from mutants.breaking import Mutant, broken
from mutants.suites import Pytest, Suite, Vitest

_PYTHON = "__import__('tripwire').hit({number})"
_NODE = (
    "{{ const g = globalThis as any; if (!(g.__hit ??= new Set()).has({number})) try {{"
    " g.process.getBuiltinModule('fs').appendFileSync({log},"
    ' `["${{g.__vitest_worker__.filepath}}", [{number}]]\\n`);'
    " g.__hit.add({number}) }} catch {{}} }}"
)


def who_runs(suite: Suite, functions: list[Mutant], kept: Path) -> dict[str, set[Mutant]]:
    """For each test, or under Vitest each test file. "" has what runs outside any test."""
    if not kept.exists():
        _run_with_tripwires(suite, functions, kept)
    ran: dict[str, set[Mutant]] = defaultdict(set)
    for test, numbers in map(json.loads, kept.read_text().splitlines()):
        ran[test.removeprefix(f"{suite.root}/")].update(functions[each] for each in numbers)
    return ran


def _run_with_tripwires(suite: Suite, functions: list[Mutant], kept: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        log = f"{scratch}/log"
        shutil.copy(Path(__file__).with_name("tripwire.py"), scratch)
        path = os.pathsep.join([scratch, os.environ.get("PYTHONPATH", "")])
        env = {**os.environ, "PYTHONPATH": path, "TRIPWIRE": log}
        options = {Pytest: ["-p", "tripwire"], Vitest: ["run"]}.get(type(suite), [])
        wired = []
        for number, each in enumerate(functions):
            if each.path.endswith(".py"):
                text = each.text.replace("raise SystemError('broken')", _PYTHON)
            else:
                text = _NODE
            wired.append(each._replace(text=text.format(number=number, log=json.dumps(log))))
        with broken(suite.root, wired):
            subprocess.run([*suite.command, *options], cwd=suite.root, env=env, capture_output=True)
        shutil.copy(log, kept)

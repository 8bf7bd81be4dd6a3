"""How safe and how small `freshgraph tests` is, against what a project's tests really run.

    python benchmarks/selection.py REPOSITORY PYTHON [--records DIR] [--sample N]

PYTHON is an interpreter that has pytest and pytest-cov, and imports the project from REPOSITORY.
The tests run once, under calltrace.py and coverage.py. Then, in a private clone, each function
that some test ran gets one new statement, and the selection for that edit is scored.
"""

import argparse
import ast
import json
import random
import shutil
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from common import clone, measure, print_table

from freshgraph.operations.impact import observe, tests
from freshgraph.workspace import Workspace

HEADER = ("Selection", "Functions", "Safe %", "Selects %", "Truth %", "Hit in first three %")
STATEMENT = b"_edited = 1"

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Case(NamedTuple):
    path: str
    function: Function
    ran_by: set[str]


def record(repository: Path, python: Path, folder: Path) -> None:
    env = {
        "TRACE_FILE": str(folder / "truth.json"),
        "COVERAGE_FILE": str(folder / "coverage"),
        "COVERAGE_CORE": "ctrace",
        "PYTHONPATH": str(Path(__file__).resolve().parent),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    plugins = ("-p", "calltrace", "-p", "no:cacheprovider")
    coverage = ("--cov", "--cov-context=test", "--cov-report=", "--cov-fail-under=0")
    measure([python, "-m", "pytest", "-q", *plugins, *coverage], repository, env=env, ok=(0, 1))


def cases(root: Path, truth: dict[str, dict[str, list[int]]]) -> Iterator[Case]:
    """Each function outside the tests' own folders that a test ran."""
    ran: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    folders = tuple({test.partition("/")[0] + "/" for test in truth})
    for test, files in truth.items():
        for path, lines in files.items():
            for line in lines:
                ran[path][line].add(test)
    for path in sorted(ran):
        if path in truth or path.startswith(folders) or not (root / path).is_file():
            continue
        for node in ast.walk(ast.parse((root / path).read_bytes())):
            if isinstance(node, Function) and (found := ran[path].get(first_line(node))):
                yield Case(path, node, found)


def first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def edited(source: bytes, function: Function) -> bytes:
    """The source with a new last statement in the function."""
    last = function.body[-1]
    lines = source.splitlines(keepends=True)
    indent = lines[last.lineno - 1][: last.col_offset]
    end = last.end_lineno or last.lineno
    line = lines[end - 1].rstrip(b"\r\n")
    if indent.strip():  # the body shares its line with the header
        lines[end - 1] = line[: last.end_col_offset] + b"; " + STATEMENT + b"\n"
    else:
        lines[end - 1] = line + b"\n" + indent + STATEMENT + b"\n"
    return b"".join(lines)


def select(root: Path, case: Case) -> list[str]:
    file = root / case.path
    source = file.read_bytes()
    file.write_bytes(edited(source, case.function))
    try:
        with Workspace.open(root) as ws:
            return [test.path for test in tests(ws, base="HEAD").tests]
    finally:
        file.write_bytes(source)


def score(root: Path, chosen: list[Case], suite: set[str], misses: bool) -> list[object]:
    rows = []
    for case in chosen:
        selected = select(root, case)
        if misses and (missed := case.ran_by - set(selected)):
            print(f"missed {case.path}:{case.function.lineno}: {' '.join(sorted(missed))}")
        shares = (len(suite.intersection(files)) / len(suite) for files in (selected, case.ran_by))
        rows.append((case.ran_by <= set(selected), *shares, bool(case.ran_by & set(selected[:3]))))
    means = (100 * statistics.mean(column) for column in zip(*rows, strict=True))
    return [len(rows), *(f"{mean:.1f}" for mean in means)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("python", type=Path)
    parser.add_argument("--records", type=Path, help="keep the test run here, and use it again")
    parser.add_argument("--sample", type=int, help="edit only this many functions")
    parser.add_argument("--misses", action="store_true", help="name each test that was missed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        records = (options.records or Path(scratch)).resolve()
        if not (records / "truth.json").exists():
            records.mkdir(parents=True, exist_ok=True)
            record(options.repository.resolve(), options.python.absolute(), records)
        truth = json.loads((records / "truth.json").read_bytes())
        root = clone(options.repository, Path(scratch) / "clone")
        chosen = list(cases(root, truth))
        chosen = random.Random(0).sample(chosen, min(options.sample or len(chosen), len(chosen)))
        static = score(root, chosen, set(truth), options.misses)
        with Workspace.open(root) as ws:
            # A copy is newer than the clone's files, as the record of a run in it would be.
            observe(ws, str(shutil.copy(records / "coverage", Path(scratch) / "recorded")))
        observed = score(root, chosen, set(truth), options.misses)
    print_table(HEADER, [["without coverage", *static], ["after observe", *observed]])


if __name__ == "__main__":
    main()

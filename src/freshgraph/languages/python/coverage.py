"""From a coverage.py data file to which test files ran which functions."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from freshgraph.errors import FreshgraphError
from freshgraph.languages.program import Program
from freshgraph.languages.python import coverage_file
from freshgraph.languages.python.coverage_file import HOW
from freshgraph.languages.runner import Coverage
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition

_OUTSIDE, _SETUP = "<outside any test>", "<set-up>"
_MOST_DISJOINT = 10  # more tests than this never run without a line in common

Lines = dict[str, int]  # a test file, _OUTSIDE or _SETUP, to a bit for each line


def read_coverage(program: Program, file: Path, root: Path) -> tuple[Coverage, set[str]]:
    measured, runs = coverage_file.read(file)
    python = [path for path in program.visible.files if path.endswith(".py")]
    sources = _Matcher(python, root, file.resolve().parent)
    contexts = {
        context: _test_of(program, sources, context) for context in {run[1] for run in runs}
    }
    late = _edited_after(program, file, root)
    tests = _complete(program, contexts, late)
    if not any(contexts.values()):
        raise FreshgraphError(f"{file} names no test of this repository.", HOW)
    lines: dict[str, Lines] = {
        path: defaultdict(int) for path in map(sources.find, measured) if path
    }
    for name, context, bits in runs:
        if path := sources.find(name):
            lines[path][contexts[context] or _OUTSIDE] |= bits
            lines[path][_SETUP] |= bits if context.endswith("|setup") else 0
    program.load(python)
    ran = {
        path: _functions(program, path, lines[path], tests) for path in lines if path not in late
    }
    if not any(int(mask, 16) for masks in ran.values() for mask in masks.values()):
        cause = "is older than the code" if late else "shows no function that a test ran"
        raise FreshgraphError(f"{file} {cause}.", HOW)
    if _credits_first_test_only(program, runs, lines, ran, tests):
        raise FreshgraphError(
            f"{file} credits each line only to the first test that ran it, as coverage.py's default"
            " core does from Python 3.14 on.",
            HOW,
        )
    return Coverage(tests, [path for path in python if path not in late], ran), late


class _Matcher:
    """Finds our file for a path that was written on another machine, or in an installed copy."""

    def __init__(self, paths: Iterable[str], root: Path, beside: Path) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[path.rpartition("/")[2]].append(path)
        self._root = root.as_posix() + "/"
        self._beside = beside.as_posix().removeprefix(self._root) + "/"
        self._found: dict[str, str | None] = {}

    def find(self, written: str) -> str | None:
        if written not in self._found:
            self._found[written] = self._search(written.replace("\\", "/"))
        return self._found[written]

    def _search(self, written: str) -> str | None:
        ours = self._by_name.get(written.rpartition("/")[2], [])
        _, installed, inner = written.rpartition("-packages/")
        for path in (self._beside + written, written.removeprefix(self._root)):
            if path in ours:
                return path
        if installed or not (written.startswith("/") or written[1:2] == ":"):
            found = [path for path in ours if f"/{path}".endswith(f"/{inner}")]
            return found[0] if len(found) == 1 else None
        elsewhere = [] if written.startswith(self._root) else ours
        return max((p for p in elsewhere if written.endswith(f"/{p}")), key=len, default=None)


def _test_of(program: Program, sources: _Matcher, context: str) -> str | None:
    """pytest-cov writes `path::test|phase`, and coverage.py itself `module.test`."""
    path, marker, _ = context.partition("::")
    parts = context.split(".")
    dotted = ("/".join(parts[:end]) + ".py" for end in range(len(parts) - 1, 0, -1))
    found = map(sources.find, [path] if marker else dotted)
    return next((test for test in found if test and program.is_test(test)), None)


def _complete(program: Program, contexts: dict[str, str | None], late: set[str]) -> list[str]:
    """The test files of which most tests ran. Of a run with `-k`, the others say too little."""
    seen: dict[str, set[str]] = defaultdict(set)
    for context, test in contexts.items():
        if test and test not in late:
            name = context.partition("[")[0].partition("|")[0]
            seen[test].add(name.replace("::", ".").rpartition(".")[2])
    found = []
    for test, names in sorted(seen.items()):
        defined = {each.short for each in program.outline(test).code() if _is_test(each)}
        if 2 * len(defined - names) < max(len(defined), 1):
            found.append(test)
    return found


def _is_test(definition: Definition) -> bool:
    return definition.short.startswith("test") and definition.kind in ("function", "method")


def _credits_first_test_only(
    program: Program,
    runs: list[coverage_file.Run],
    lines: dict[str, Lines],
    ran: dict[str, dict[str, str]],
    tests: list[str],
) -> bool:
    """The file does not name its core, so this looks for what the `sysmon` core leaves out."""
    credited = list(_calls_credited(program, lines, ran, tests))
    if credited.count(False) > max(credited.count(True), 1):
        return True
    seen: dict[str, int] = defaultdict(int)
    for name, _, bits in runs:
        if seen[name] & bits:
            return False
        seen[name] |= bits
    return not all(credited) or len({context for _, context, _ in runs}) > _MOST_DISJOINT


def _calls_credited(
    program: Program, lines: dict[str, Lines], ran: dict[str, dict[str, str]], tests: list[str]
) -> Iterator[bool]:
    """For each function that ran and that a test file calls: whether it ran for that file."""
    for bit, test in enumerate(tests):
        called: set[Symbol] = set()
        for path in {test, *(path for path in ran if lines[path].get(test))}:
            executed = lines[path].get(test, 0) if path in lines else -1  # all, if not measured
            for code in program.outline(path).code():
                if not executed & ((2 << code.end) - (1 << code.line)):
                    continue
                for use in code.uses:
                    if use.kind == "call" and executed >> use.line & 1:
                        called.update(program.resolve(path, code, use).symbols)
        for path, definition in called:
            mask = int(ran.get(path, {}).get(definition.name, "0"), 16)
            if mask and not definition.decorators:  # a decorator may answer from a cache
                yield bool(mask >> bit & 1)


def _edited_after(program: Program, file: Path, root: Path) -> set[str]:
    written = file.stat().st_mtime_ns
    paths = ((path, root / path) for path in program.tree.files)
    return {path for path, full in paths if full.exists() and full.stat().st_mtime_ns > written}


def _functions(program: Program, path: str, lines: Lines, tests: list[str]) -> dict[str, str]:
    found = program.outline(path)
    names = {each.line: each.name for each in found.definitions}
    bodies: dict[str, int] = defaultdict(int)
    for line, first, last in _bodies(program.text(path)):
        if line in names:
            bodies[names[line]] |= (1 << last + 1) - (1 << first)
    masks = {}
    for name, body in bodies.items():
        if not lines[_OUTSIDE] & body:
            mask = sum(1 << bit for bit, test in enumerate(tests) if lines.get(test, 0) & body)
            masks[name] = f"{'+' if lines[_SETUP] & body else ''}{mask:x}"
    return masks


def _bodies(text: str) -> Iterator[tuple[int, int, int]]:
    """Each function's line, and the first and last of its statements. A docstring never runs."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            code = node.body[ast.get_docstring(node) is not None :]
            if code:
                yield node.lineno, code[0].lineno, node.end_lineno or code[-1].lineno

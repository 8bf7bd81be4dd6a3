"""What later steps and jobs get to know."""

import json
from collections.abc import Mapping
from statistics import median
from typing import Any

from freshgraph.impact.model import Report, SelectedTest

MOST_SHARDS = 256  # the jobs that GitHub allows in one matrix
# GitHub allows 1 MB for all outputs of a job, counted as UTF-16. A tenth is left for the others.
JOB_OUTPUT_CHARACTERS = 450_000
_VARIABLE_CHARACTERS = 100_000  # a job gets its tests in a variable, which Linux caps at 128 KiB
_LEAST_SECONDS = 0.01  # loading a file takes time too


def of_report(
    report: Report, shards: int, seconds: Mapping[str, Mapping[str, float]] | None = None
) -> dict[str, Any]:
    """`seconds` has the recorded time of each test of each file."""
    tests = [test.path for test in report.tests]
    return {
        "any-affected": is_consequential(report),
        "changed-count": len(report.changed),
        "broken-count": len(report.broken),
        "suspect-count": len(report.suspect),
        "affected-count": len(report.affected),
        "test-count": len(tests),
        "all-tests": report.all_tests is not None,
        "tests": tests,
        "packages": [
            {"name": row.name, "path": row.path}
            for row in report.packages
            if row.change != "removed"
        ],
        "matrix": _balanced(report.tests, shards, seconds or {})
        or _matrix_that_fits(tests, shards),
    }


def overflow_notice(outputs: dict[str, Any]) -> str:
    """Return what to tell the user when `matrix` had to name folders; otherwise nothing."""
    listed = {path for shard in outputs["matrix"]["include"] for path in shard["tests"]}
    if listed == set(outputs["tests"]):
        return ""
    return (
        f"{len(outputs['tests']):,} test files are too many for a job's outputs, so `matrix` names "
        "the folders that hold them. `tests` names every file, and works within this job only."
    )


def is_consequential(report: Report) -> bool:
    """Whether code may behave differently, as opposed to a change of comments or prose."""
    code = any(row.change != "docs" for row in report.changed)
    news = report.broken or report.entry_points or report.upgrades or report.tests
    return bool(code or news or report.all_tests is not None)


def as_text(outputs: dict[str, Any]) -> dict[str, str]:
    return {name: v if isinstance(v, str) else _as_json(v) for name, v in outputs.items()}


def _balanced(
    tests: list[SelectedTest], shards: int, seconds: Mapping[str, Mapping[str, float]]
) -> dict[str, Any] | None:
    """A matrix whose shards take about as long. None if no time is known, or it is too large."""
    costs = {test.path: _cost(test, seconds[test.path]) for test in tests if test.path in seconds}
    if not costs:
        return None
    usual = median(costs.values())
    costs = {test.path: max(costs.get(test.path, usual), _LEAST_SECONDS) for test in tests}
    totals = [0.0] * min(shards, len(tests))
    shard_of = {}
    for path in sorted(costs, key=costs.__getitem__, reverse=True):
        shard_of[path] = lightest = totals.index(min(totals))
        totals[lightest] += costs[path]
    entries: list[dict[str, Any]] = [
        {"shard": number, "tests": [], "ids": []} for number in range(1, len(totals) + 1)
    ]
    for test in tests:  # each shard starts with its likeliest failures
        entries[shard_of[test.path]]["tests"].append(test.path)
        entries[shard_of[test.path]]["ids"] += test.ids or [test.path]
    for entry in entries:
        if entry["ids"] == entry["tests"] or len(_as_json(entry["ids"])) > _VARIABLE_CHARACTERS:
            del entry["ids"]
    matrix = {"include": entries}
    return matrix if len(_as_json(matrix)) <= JOB_OUTPUT_CHARACTERS else None


def _cost(test: SelectedTest, seconds: Mapping[str, float]) -> float:
    ids = [each.removeprefix(f"{test.path}::") for each in test.ids] or seconds
    return sum(seconds.get(each, 0.0) for each in ids)


def _matrix_that_fits(tests: list[str], shards: int) -> dict[str, Any]:
    """Return the matrix of the test files, or of ever higher folders until it is small enough."""
    paths = [test.split("/") for test in tests]
    for depth in range(max(map(len, paths), default=1), 0, -1):
        # All paths are cut at one depth, so no folder holds another and no test runs twice.
        entries = dict.fromkeys("/".join(parts[:depth]) for parts in paths)
        matrix = _matrix(list(entries), shards)
        if len(_as_json(matrix)) <= JOB_OUTPUT_CHARACTERS:
            return matrix
    return _matrix(["."], shards)


def _matrix(paths: list[str], shards: int) -> dict[str, Any]:
    # Assigned in turn, so that every shard starts with its likeliest failures.
    parts = [paths[first::shards] for first in range(min(shards, len(paths)))]
    return {"include": [{"shard": n, "tests": part} for n, part in enumerate(parts, 1)]}


def _as_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))

"""What later steps and jobs get to know."""

import json
from typing import Any

from freshgraph.impact.model import Report

MOST_SHARDS = 256  # the jobs that GitHub allows in one matrix


def of_report(report: Report, shards: int) -> dict[str, Any]:
    tests = [test.path for test in report.tests]
    # Dealt like cards, so that every shard starts with its likeliest failures.
    dealt = [tests[first::shards] for first in range(min(shards, len(tests)))]
    return {
        "any-affected": is_consequential(report),
        "changed-count": len(report.changed),
        "broken-count": len(report.broken),
        "affected-count": len(report.affected),
        "test-count": len(tests),
        "all-tests": report.all_tests is not None,
        "tests": tests,
        "matrix": {"include": [{"shard": n, "tests": part} for n, part in enumerate(dealt, 1)]},
    }


def is_consequential(report: Report) -> bool:
    """Whether code may behave differently, as opposed to a change of comments or prose."""
    code = any(row.change != "docs" for row in report.changed)
    return bool(code or report.broken or report.tests or report.all_tests is not None)


def as_text(outputs: dict[str, Any]) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        for name, value in outputs.items()
    }

"""Loaded into a measured Python project: which tests come by which function's tripwire."""

import atexit
import json
import os
import unittest

_hits: dict[str, set[int]] = {}
_current = [_hits.setdefault("", set())]  # "" is what runs outside any test


def hit(number: int) -> None:
    _current[0].add(number)


def _begin(name: str) -> None:
    _current[0] = _hits.setdefault(name, set())


def pytest_runtest_logstart(nodeid: str) -> None:
    _begin(nodeid)


def pytest_runtest_logfinish() -> None:
    _begin("")


def _run(test, *args, _original=unittest.TestCase.run, **keywords):
    kind = type(test)
    _begin(f"{kind.__module__.replace('.', '/')}.py::{kind.__name__}::{test._testMethodName}")
    try:
        return _original(test, *args, **keywords)
    finally:
        _begin("")


@atexit.register
def _write(file: str = os.environ["TRIPWIRE"]) -> None:
    with open(file, "a") as log:
        log.writelines(json.dumps([test, list(hits)]) + "\n" for test, hits in _hits.items())


if "PYTEST_VERSION" not in os.environ:
    unittest.TestCase.run = _run

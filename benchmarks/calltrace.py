"""A pytest plugin that writes down which test files run each function of a project.

    TRACE_FILE=truth.json PYTHONPATH=benchmarks pytest -p calltrace

It runs in the measured project's environment, so it needs only pytest. A function is known by
its file and its first line, decorators included. Child processes are not followed.
"""

import json
import os
import sys
import threading
from pathlib import Path

import pytest

_entered: dict[Path, dict] = {}  # for each test file, code objects by their id


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    seen = _entered.setdefault(item.path, {})

    # A profiler leaves the trace function to coverage.py, so one run can serve both.
    def profile(frame, event, _):
        if event == "call":
            seen[id(frame.f_code)] = frame.f_code

    threading.setprofile(profile)
    sys.setprofile(profile)
    yield
    sys.setprofile(None)
    threading.setprofile(None)


def pytest_sessionfinish():
    root = Path.cwd()
    tests: dict[str, dict[str, list[int]]] = {}
    for test, seen in _entered.items():
        files = tests[test.relative_to(root).as_posix()] = {}
        for code in seen.values():
            source = Path(code.co_filename)
            if source.is_relative_to(root) and not code.co_name.startswith("<"):
                files.setdefault(source.relative_to(root).as_posix(), []).append(
                    code.co_firstlineno
                )
    Path(os.environ["TRACE_FILE"]).write_text(json.dumps(tests))

"""Where the tests of unittest and Django begin and end.

unittest has no plugins, so this wraps the steps that `TestSuite.run` takes before each test.
They also cover what Django does around `TestCase.run`, such as loading fixtures.
"""

import os
import sys
import unittest
from collections import Counter
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from .journal import FAILED, UNWATCHED, Journal

_OUTCOMES = {
    "addError": "failed",
    "addFailure": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "unknown",
}


def install(journal: Journal) -> None:
    hooks, suite = _Hooks(journal), unittest.TestSuite
    _wrap(unittest.TestLoader, "loadTestsFromModule", hooks.load_module)
    _wrap(suite, "_tearDownPreviousClass", hooks.tear_down_class)
    _wrap(suite, "_handleModuleTearDown", hooks.tear_down_module)
    _wrap(suite, "_handleModuleFixture", hooks.set_up_module)
    _wrap(suite, "_handleClassSetUp", hooks.set_up_class)
    for name in (*_OUTCOMES, "addSubTest"):
        _wrap(unittest.TestResult, name, hooks.report)


def _wrap(owner: type, name: str, hook: Callable[..., Any]) -> None:
    original = getattr(owner, name)
    setattr(owner, name, lambda *args, **keywords: hook(original, *args, **keywords))


class _Hooks:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._result: object = None  # of the run whose test or fixture is under way
        self._test: object = None
        self._outcome = "passed"
        self._fixture = ""
        self._borrowed: dict[int, str] = {}  # tests that a file takes from elsewhere, with its path

    def load_module(self, original: Any, loader: Any, module: ModuleType, **keywords: Any) -> Any:
        suite = original(loader, module, **keywords)
        path = self._path(module.__name__)
        if path and not self._result:
            tests = list(_tests_in(suite))
            foreign = (test for test in tests if type(test).__module__ != module.__name__)
            self._borrowed.update((id(test), path) for test in foreign)
            if not loader.testNamePatterns:
                self._journal.collected(path, Counter(self._identify(it)[1] for it in tests))
        return suite

    def tear_down_class(self, original: Any, suite: Any, test: Any, result: Any) -> None:
        if self._test is not None and result is self._result:
            self._journal.end_test(self._outcome, _scopes(type(self._test)))
            self._test = self._result = None
        previous = getattr(result, "_previousTestClass", None)
        if previous is None or previous is type(test):
            original(suite, test, result)
        else:
            self._as_fixture(_scopes(previous)[1], result, lambda: original(suite, test, result))

    def tear_down_module(self, original: Any, suite: Any, result: Any) -> None:
        previous = getattr(result, "_previousTestClass", None) or object
        self._as_fixture(_scopes(previous)[0], result, lambda: original(suite, result))

    def set_up_module(self, original: Any, suite: Any, test: Any, result: Any) -> None:
        if type(test) is getattr(result, "_previousTestClass", None):
            original(suite, test, result)
        else:
            self._as_fixture(_scopes(type(test))[0], result, lambda: original(suite, test, result))

    def set_up_class(self, original: Any, suite: Any, test: Any, result: Any) -> None:
        if type(test) is getattr(result, "_previousTestClass", None):
            original(suite, test, result)
        else:
            self._as_fixture(_scopes(type(test))[1], result, lambda: original(suite, test, result))
        if self._result is None and not self._journal.is_child:
            self._result, self._test, self._outcome = result, test, "passed"
            self._journal.begin_test(*self._identify(test))

    def report(self, original: Any, result: Any, *args: Any, **keywords: Any) -> Any:
        outcome = _OUTCOMES.get(original.__name__) or ("failed" if args[-1] else "")
        if outcome and result is self._result:
            if self._fixture:
                self._journal.note(FAILED if outcome == "failed" else UNWATCHED)
            elif self._outcome != "failed":
                self._outcome = outcome
        return original(result, *args, **keywords)

    def _as_fixture(self, scope: str, result: Any, step: Callable[[], None]) -> None:
        if self._result is not None and result is not self._result:  # a test runs a suite itself
            step()
            return
        outer = self._result, self._fixture
        self._result, self._fixture = result, scope
        self._journal.enter(scope)
        try:
            step()
        finally:
            self._journal.leave(scope)
            self._result, self._fixture = outer

    def _identify(self, test: Any) -> tuple[str, str]:
        """A test that its file does not define under its name cannot be asked for alone."""
        if id(test) in self._borrowed:
            return self._borrowed[id(test)], ""
        kind, method = type(test), getattr(test, "_testMethodName", "")
        is_named = getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind
        is_named = is_named and method.isidentifier() and hasattr(kind, method)
        return self._path(kind.__module__), f"{kind.__name__}::{method}" if is_named else ""

    def _path(self, module: str) -> str:
        file = getattr(sys.modules.get(module), "__file__", None)
        return (file and self._journal.inside(os.path.abspath(file))) or ""


def _scopes(kind: type) -> tuple[str, str]:
    return f"fixture:{kind.__module__}", f"fixture:{kind.__module__}:{kind.__qualname__}"


def _tests_in(suite: Any) -> Iterator[object]:
    if isinstance(suite, unittest.TestSuite):
        for each in suite:
            yield from _tests_in(each)
    else:
        yield suite

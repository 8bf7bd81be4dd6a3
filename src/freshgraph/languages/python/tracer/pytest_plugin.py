"""Where pytest's tests and shared fixtures begin and end. An entry point loads this module."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pytest

from . import startup
from .journal import RUNNER, Journal

_plugins: list["_Plugin"] = []


def pytest_configure(config: Any) -> None:
    # A second session is one that a test runs, and all that it does belongs to that test.
    journal = startup.journal
    if journal and not journal.is_child and not _plugins and os.environ.get(RUNNER) == "pytest":
        _plugins.append(_Plugin(journal, config))
        config.pluginmanager.register(_plugins[0])


class _Plugin:
    def __init__(self, journal: Journal, config: Any) -> None:
        self._journal, self._config = journal, config
        self._cases: dict[str, Counter[str]] = {}
        self._fixtures: dict[str, set[str]] = {}  # the places where a shared one has that name
        self._outcomes: set[str] = set()
        self._places: dict[object, tuple[str, str]] = {}  # for a module or a class of tests

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Iterator[None]:
        """The tests are counted before any plugin deselects some."""
        # A test can have many thousand cases, of which one is enough to identify.
        keys = [(item.parent, item.name.partition("[")[0]) for item in items]
        examples = dict(zip(keys, items, strict=True))
        for key, count in Counter(keys).items():
            path, test_id = self._identify(examples[key])
            self._cases.setdefault(path, Counter())[test_id] += count
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Iterator[None]:
        result: Any = yield
        if result.get_result().failed and (path := self._journal.inside(_file_of(collector))):
            self._journal.could_not_collect(path)

    def pytest_collection_finish(self) -> None:
        if not self._config.getoption("lf", False):  # it hides the tests that passed
            for path, cases in self._cases.items():
                self._journal.collected(path, cases)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        self._outcomes = set()
        # pytest drops the request after the test. It also knows the fixtures asked for by name.
        request = getattr(item, "_request", None) or item
        self._journal.begin_test(*self._identify(item))
        yield
        outcome = next((it for it in ("failed", "unknown", "passed") if it in self._outcomes), None)
        scopes = (
            _scope(name, place)
            for name in getattr(request, "fixturenames", ())
            for place in self._fixtures.get(name, ())
            if item.nodeid.startswith(place) or place == "."
        )
        self._journal.end_test(outcome or "unknown", scopes)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self._outcomes.add("failed")
        elif report.skipped and not hasattr(report, "wasxfail"):
            self._outcomes.add("unknown")  # it may run on another machine
        elif report.when == "call" and not self._config.getoption("setuponly", False):
            self._outcomes.add("passed")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        if fixturedef.scope == "function":
            yield
            return
        journal, scope = self._journal, _scope(fixturedef.argname, fixturedef.baseid)
        self._fixtures.setdefault(fixturedef.argname, set()).add(fixturedef.baseid)
        # Finalizers run last to first, so these two enclose the fixture's own.
        fixturedef.addfinalizer(lambda: journal.leave(scope))
        journal.enter(scope)
        yield
        journal.leave(scope)
        fixturedef.addfinalizer(lambda: journal.enter(scope))

    def _identify(self, item: Any) -> tuple[str, str]:
        """The cases of a parametrized test share an id, since their names may be arbitrary."""
        if not isinstance(item, pytest.Function):
            return self._journal.inside(_file_of(item)) or "", ""
        if item.parent not in self._places:
            classes = (each.name for each in item.listchain() if isinstance(each, pytest.Class))
            prefix = "".join(f"{name}::" for name in classes)
            self._places[item.parent] = self._journal.inside(_file_of(item)) or "", prefix
        path, prefix = self._places[item.parent]
        return path, prefix + item.name.partition("[")[0]


def _file_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)  # `path` is new in pytest 7


def _scope(name: str, place: str) -> str:
    return f"fixture:{place}:{name}"

from pathlib import Path

import pytest

from freshgraph.impact.analysis import analyse
from freshgraph.index.code_index import CodeIndex
from freshgraph.workspace import Workspace
from tests.support.change import project, replace


@pytest.fixture
def entry_points():
    """`entry_points(repo)` gives each label with its handler's name."""

    def find(repo, kind="http"):
        with Workspace.open(repo.root) as ws:
            entries = CodeIndex(ws, ws.worktree()).entry_points
        return {e.label: e.handler.definition.name for e in entries if e.kind == kind}

    return find


@pytest.fixture
def report_of():
    """`report_of(repo, path, old, new)` gives the report of that one edit, and takes it back."""

    def report(repo, path, old, new):
        before = (repo.root / path).read_text()
        replace(repo, path, old, new)
        with Workspace.open(repo.root) as ws:
            result = analyse(ws, ws.head(), ws.worktree())
        repo.write({path: before})
        return result

    return report


@pytest.fixture
def reached(report_of):
    """The same, as each entry point's label with its kind of change."""
    return lambda *edit: {row.label: row.change for row in report_of(*edit).entry_points}


@pytest.fixture
def users(report_of):
    """The same, as the names of what is affected."""
    return lambda *edit: {row.name for row in report_of(*edit).affected}


@pytest.fixture
def sample():
    """`sample(name)` gives a project's files, and the routes that its real router lists."""

    def read(name):
        files = project((Path(__file__).with_name("samples") / f"{name}.txt").read_text("utf-8"))
        return files, files.pop("table").splitlines()

    return read

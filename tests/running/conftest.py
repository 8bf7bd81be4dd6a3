import os
import sys
from pathlib import Path

import pytest

from tests.support.programs import TOOLS


@pytest.fixture(autouse=True)
def project_tools(monkeypatch):
    """The projects' runners are the ones installed for us, without our own plugins."""
    folders = [Path(sys.executable).parent, TOOLS / "conda/bin", os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    for name in [name for name in os.environ if name.startswith(("COV_", "COVERAGE_", "PYTEST_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:anyio -p no:pytest_cov")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # an edit may keep a file's size and second


@pytest.fixture(scope="session")
def chosen(cli):
    """The selection as ids, or as files where they are to run whole."""

    def ask(repo, *args):
        rows = cli(repo, "tests", "--json", *args).json["tests"]
        return {name for row in rows for name in row.get("ids", [row["path"]])}

    return ask

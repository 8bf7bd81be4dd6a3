import pytest

from freshgraph.git import remote
from freshgraph.github import client
from tests.github.standin import GitHub
from tests.github.world import World


@pytest.fixture
def github(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with GitHub() as server:
        yield server


@pytest.fixture
def world(tmp_path, github, cli, monkeypatch):
    return World(tmp_path, github, cli, monkeypatch)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that retries would have slept."""
    asked = []
    monkeypatch.setattr(client, "sleep", asked.append)
    monkeypatch.setattr(remote, "sleep", asked.append)
    return asked

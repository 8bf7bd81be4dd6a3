import pytest

from tests.support.hooked import use_git


@pytest.fixture
def old_git(monkeypatch):
    use_git(monkeypatch, "old")


@pytest.fixture
def new_git(monkeypatch):
    use_git(monkeypatch, "new")


@pytest.fixture(params=["old", "new"])
def each_git(request, monkeypatch):
    use_git(monkeypatch, request.param)
    return request.param


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Where the user's own hooks write, as "$LOG". Calling it gives the lines."""
    path = tmp_path / "log"
    path.touch()
    monkeypatch.setenv("LOG", str(path))
    return lambda: path.read_text().splitlines()

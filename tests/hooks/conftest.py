import pytest


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Where the user's own hooks write, as "$LOG". Calling it gives the lines."""
    path = tmp_path / "log"
    path.touch()
    monkeypatch.setenv("LOG", str(path))
    return lambda: path.read_text().splitlines()

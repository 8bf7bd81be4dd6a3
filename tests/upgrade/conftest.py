import pytest

from tests.pi.conftest import agent_folder, model, node, start  # noqa: F401 (fixtures)
from tests.upgrade.installation import Installation, unpack_release


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The folder with the released source."""
    return unpack_release(tmp_path_factory.mktemp("release"))


@pytest.fixture
def installed(release, tmp_path, own_store, monkeypatch):
    """The release, until the test calls `upgrade()`. Each repository has its own store."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return Installation(tmp_path / "environment", release)

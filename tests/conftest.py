import json
import os
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from freshgraph.cli.main import cli as freshgraph
from tests.support.repos import BASIC, Repository

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

GITCONFIG = """\
[user]
name = Test
email = test@example.invalid
[core]
longpaths = true
symlinks = true
[protocol "file"]
allow = always
[gc]
auto = 0
[maintenance]
auto = false
"""
OUTSIDE = ("GIT_", "GITHUB_", "GRAPHIFY_", "XDG_", "FRESHGRAPH_", "PRE_COMMIT", "PI_")


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for the whole run, across xdist workers."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def sealed_home(tmp_path_factory, shared_folder):
    """No test sees the real home folder. All share a store, so each tree is built once."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(GITCONFIG)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(OUTSIDE) or name.endswith("_API_KEY"):
                patch.delenv(name)
        for name in ("HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA"):
            patch.setenv(name, str(home))
        patch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home))  # platformdirs asks Windows itself
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_EDITOR", "true")
        patch.setenv("FRESHGRAPH_STORE", str(shared_folder / "store"))
        yield home


@pytest.fixture
def own_store(monkeypatch):
    """For a test that looks at the store, damages it or needs it empty: back to `.git`."""
    monkeypatch.delenv("FRESHGRAPH_STORE")


@pytest.fixture
def make_repo(tmp_path):
    def make(files=None, name="repo", *init_options):
        return Repository.create(tmp_path / name, files, *init_options)

    return make


@pytest.fixture
def repo(make_repo):
    return make_repo(BASIC)


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def cli():
    """`cli(repo, "status", "--json")` runs a command in this process and checks its exit code."""

    def run(where, *args, code=0, input=None):
        folder = where.root if isinstance(where, Repository) else where
        result = CliRunner().invoke(freshgraph, ["-C", str(folder), *map(str, args)], input=input)
        if not isinstance(result.exception, SystemExit | None):
            raise result.exception
        if result.exit_code == 70 and code != 70:
            pytest.fail(result.stderr + bug_log())
        assert code in (None, result.exit_code), result.output
        return Ran(result.exit_code, result.stdout, result.stderr)

    return run


def bug_log():
    from freshgraph.files import user_cache

    return (user_cache() / "bug.log").read_text()

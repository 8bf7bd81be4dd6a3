"""hooks/run.sh, as git runs it."""

import os
import shutil
import sys
import venv
from pathlib import Path

import pytest

from tests.support.hooked import assert_refreshed, commit, settle, stand_in_for_python
from tests.support.platforms import odd_file_names
from tests.support.repos import BASIC
from tests.support.waiting import eventually


@pytest.fixture
def hooked(repo, cli):
    cli(repo, "init")
    return repo


@pytest.fixture
def calls(hooked, tmp_path):
    return stand_in_for_python(hooked, tmp_path)


def request(repo):
    return repo.root / ".git/freshgraph/state/request"


@pytest.mark.usefixtures("each_git")
def test_every_way_of_moving_head_that_fires_a_hook(hooked):
    first = hooked.git("rev-parse", "HEAD")
    assert commit(hooked).stderr == ""
    second = hooked.git("rev-parse", "HEAD")
    patch = hooked.run("git", "format-patch", "--always", "-1", "--stdout").stdout
    steps = [
        ("switch", "-c", "side", first),
        ("merge", "--no-ff", "--no-edit", "main"),
        ("switch", "--detach", first),
        ("rebase", "main"),
        ("cherry-pick", "--allow-empty", second),
        ("am", "--empty=keep"),
    ]
    for step in steps:
        hooked.git(*step, input=patch)
        assert_refreshed(hooked)
    assert hooked.git("status", "--porcelain") == ""


def test_restoring_a_file_asks_for_nothing(hooked, calls):
    hooked.git("checkout", "--", "a.py")
    assert not request(hooked).exists()
    assert calls() == []


def test_the_switch_in_the_environment(hooked, calls):
    commit(hooked, env={"FRESHGRAPH_HOOKS": "0"})
    assert not request(hooked).exists()
    assert calls() == []


@pytest.mark.usefixtures("each_git")
def test_a_rebase_starts_two_workers_however_long_it_is(hooked, calls):
    for _ in range(6):
        commit(hooked, env={"FRESHGRAPH_HOOKS": "0"})
    hooked.git("rebase", "--force-rebase", "HEAD~6")
    eventually(lambda: len(calls()) >= 2)
    assert calls() == ["freshgraph.cli.worker"] * 2


@pytest.mark.parametrize(("code", "stopped"), [(1, 0), (2, 0), (70, 0), (139, 0), (10, 1)])
@pytest.mark.usefixtures("each_git")
def test_only_a_finding_stops_a_commit(hooked, calls, code, stopped):
    assert commit(hooked, {"a.py": ""}, env={"CODE": str(code)}, check=False).returncode == stopped
    assert calls()[0] == "freshgraph hook pre-commit pre-commit"


def test_a_commit_that_only_adds_files_is_not_checked(hooked, calls):
    commit(hooked, {"new.py": ""}, env={"CODE": "10"})
    assert eventually(calls) == ["freshgraph.cli.worker"]


def test_a_background_failure_shows_at_the_next_commit(hooked):
    commit(hooked, {"freshgraph.toml": "scoop = 'src'\n"})
    assert "scoop" in settle(hooked).last().error
    said = commit(hooked, {"freshgraph.toml": None}).stderr
    assert said.startswith("freshgraph: the last refresh failed. freshgraph.toml has an unknown")
    assert_refreshed(hooked)
    assert commit(hooked).stderr == ""
    settle(hooked)


def test_a_state_folder_that_cannot_be_written_does_not_fail_a_switch(hooked):
    shutil.rmtree(request(hooked).parent)
    request(hooked).parent.touch()
    assert "cannot write in" in hooked.run("git", "switch", "-qc", "side").stderr


@pytest.mark.usefixtures("each_git")
def test_deleting_our_folder_silences_the_hooks(hooked):
    shutil.rmtree(hooked.root / ".git/freshgraph")
    assert commit(hooked).stderr == ""
    assert not (hooked.root / ".git/freshgraph").exists()


def test_the_repository_is_never_imported_from(hooked, log):
    trap = "import os\nopen(os.environ['LOG'], 'a').write('imported')\n"
    hooked.write({".git/info/exclude": "*click.py\n/graphify-out", "click.py": trap})
    env = {"PYTHONPATH": str(hooked.root), "PYTHONHOME": "/nowhere"}
    assert commit(hooked, {"b.py": "# A comment.\n" + BASIC["b.py"]}, env=env).stderr == ""
    assert_refreshed(hooked)
    assert log() == []


@pytest.mark.usefixtures("each_git")
@odd_file_names
def test_spaces_and_quotes_in_the_paths_of_the_repository_and_of_python(make_repo, tmp_path):
    odd = 'it\'s "a" $(b) `c` é'
    repo, environment = make_repo(BASIC, odd), tmp_path / f"env {odd}"
    venv.create(environment, symlinks=True)
    found = os.pathsep.join(folder for folder in sys.path if Path(folder).is_absolute())
    # Such an install is found through PYTHONPATH alone, which git's caller does not set.
    env = {**os.environ, "PYTHONPATH": found}
    repo.run(environment / "bin/python", "-P", "-m", "freshgraph", "init", env=env)
    assert commit(repo).stderr == ""
    assert_refreshed(repo)

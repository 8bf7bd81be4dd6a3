"""Config-based hooks, and a repository in which an older git works too."""

import pytest

from tests.support.hooked import (
    assert_refreshed,
    commit,
    hooks_status,
    picture,
    script,
    stand_in_for_python,
    use_git,
)
from tests.support.repos import Repository
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("new_git")

CHECK, WORKER = "freshgraph hook pre-commit pre-commit", "freshgraph.cli.worker"


def hook_files(repo):
    return picture(Repository(repo.root / ".git/hooks"))


def test_no_hook_file_is_touched_and_a_later_hooks_path_changes_nothing(repo, cli, log):
    script(repo.root / ".git/hooks/post-commit", '#!/bin/sh\necho first >> "$LOG"\n')
    script(repo.root / ".git/second/post-commit", '#!/bin/sh\necho second >> "$LOG"\n')
    before = hook_files(repo)
    assert cli(repo, "init").out.endswith("Hooks: installed.\n")
    assert hook_files(repo) == before
    commit(repo)
    repo.git("config", "core.hooksPath", ".git/second")
    commit(repo)
    assert_refreshed(repo)
    assert log() == ["first", "second"]
    assert hooks_status(cli, repo) == "installed"


def test_they_follow_a_move_and_serve_a_new_worktree(repo, cli, tmp_path):
    cli(repo, "init")
    moved = Repository(repo.root.rename(tmp_path / "moved"))
    moved.git("worktree", "add", "-q", str(tmp_path / "linked"))
    for each in (moved, Repository(tmp_path / "linked")):
        commit(each)
        assert_refreshed(each)


def test_the_usual_ways_to_turn_hooks_off_hold(repo, cli, tmp_path):
    cli(repo, "init")
    stand_in_for_python(repo, tmp_path)
    repo.git("-c", "core.hooksPath=/dev/null", "commit", "--allow-empty", "-m", "Unseen")
    repo.git("config", "hook.freshgraph-post-commit.enabled", "false")
    commit(repo)
    assert not (repo.root / ".git/freshgraph/state/request").exists()
    assert "turned off by hook.freshgraph-post-commit.enabled" in cli(repo, "init").out


def test_the_users_parallel_hooks_stay_parallel(repo, cli):
    cli(repo, "init")
    repo.git("config", "hook.jobs", "3")
    for name, other in (("one", "two"), ("two", "one")):
        wait = f"for _ in $(seq 300); do [ -e .git/{other} ] && exit; sleep 0.1; done"
        repo.git("config", f"hook.{name}.command", f"touch .git/{name}; {wait}; touch .git/alone")
        repo.git("config", f"hook.{name}.event", "post-rewrite")
        repo.git("config", f"hook.{name}.parallel", "true")
    commit(repo, None, "--amend", env={"FRESHGRAPH_HOOKS": "0"})
    assert (repo.root / ".git/two").exists()
    assert not (repo.root / ".git/alone").exists()


@pytest.mark.parametrize("asked_with", ["old", "new"])
def test_with_two_gits_each_runs_us_once(repo, cli, monkeypatch, tmp_path, asked_with):
    before = picture(repo)
    cli(repo, "init")
    use_git(monkeypatch, "old")
    assert hooks_status(cli, repo).endswith("needs git 2.54; run `freshgraph init`")
    use_git(monkeypatch, asked_with)
    cli(repo, "init", *(["--hook-files"] if asked_with == "new" else []))
    use_git(monkeypatch, "new")
    cli(repo, "init")  # which must not take the files away from the older git

    for age in ("old", "new"):
        use_git(monkeypatch, age)
        calls = stand_in_for_python(repo, tmp_path)
        assert hooks_status(cli, repo) == "installed"
        commit(repo, {"a.py": f"{age} = 1\n"})
        eventually(lambda calls=calls: WORKER in calls())
        assert calls() == [CHECK, WORKER]

    cli(repo, "init", "--no-hook-files")
    assert hook_files(repo).items() <= before.items()

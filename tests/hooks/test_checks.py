"""The checks before a commit, under plain git."""

import pytest

from freshgraph.hooks.scripts import REFRESH_HOOKS
from tests.support.hooked import commit, diverge, settle
from tests.support.repos import BASIC

BLOCK = {"freshgraph.toml": "block_broken = true\n"}
NO_F = {"a.py": "def other():\n    return 1\n"}


@pytest.fixture
def hooked(repo, cli):
    """The background refresh is not the subject here, and would cost a build for each commit."""
    cli(repo, "init")
    for name in REFRESH_HOOKS:
        (repo.root / ".git/hooks" / name).unlink(missing_ok=True)
        repo.git("config", f"hook.freshgraph-{name}.enabled", "false")
    return repo


def test_a_broken_reference_only_warns(hooked):
    said = commit(hooked, {"a.py": None}).stderr
    assert said.startswith("freshgraph: warning: ")
    assert "\n  b.py:1  `a.py` was removed" in said


def test_the_gate_stops_a_commit_until_its_waiver_is_added(hooked):
    done = commit(hooked, BLOCK | NO_F, check=False)
    assert done.returncode == 1
    waiver = next(line for line in done.stderr.splitlines() if "waive = " in line)
    assert commit(hooked, {"freshgraph.toml": f"block_broken = true\n{waiver}"}).stderr == ""


def test_the_commit_is_judged_and_not_the_working_tree(hooked):
    hooked.commit(BLOCK)
    hooked.write({**NO_F, "b.py": "def g():\n    return 1\n"})
    hooked.git("add", "b.py")
    # With paths, git commits from an index of its own, which lacks the mended caller.
    assert hooked.run("git", "commit", "-m", "Half", "a.py", check=False).returncode == 1
    assert hooked.run("git", "commit", "-qam", "Whole").stderr == ""


@pytest.mark.usefixtures("each_git")
@pytest.mark.parametrize(("ours", "theirs"), [("adds", "removes"), ("removes", "adds")])
def test_a_merge_of_two_sound_branches_is_checked(hooked, ours, theirs):
    diverge(hooked, BLOCK)
    hooked.git("switch", ours)
    merge = hooked.run("git", "merge", "--no-edit", theirs, check=False)
    assert merge.returncode == 1
    assert "1 finding.\n  user.py:1  " in merge.stderr
    # Git leaves the merge for `git commit` to finish, as after a conflict.
    assert "user.py:1" in commit(hooked, check=False).stderr
    assert commit(hooked, {"user.py": "x = 1\n"}).stderr == ""


@pytest.mark.parametrize("settings", ["block_broken = tru", "block_broken = true\nwaive = 'x'"])
def test_a_fault_of_ours_lets_the_commit_through(hooked, settings):
    said = commit(hooked, {"freshgraph.toml": settings, **NO_F}).stderr
    assert said.startswith("freshgraph: not checked for breaks. ")


def test_it_never_builds(repo, cli, own_store):
    repo.git("rm", "a.py")
    assert "b.py:1" in cli(repo, "hook", "broken", code=1).out
    with repo.workspace() as ws:
        assert ws.store.keys() == []


def test_it_says_what_it_could_not_check(repo, cli):
    repo.write({"a.py": "def f(:\n"})
    repo.git("add", "a.py")
    assert "not checked for breaks: a.py (" in cli(repo, "hook", "broken").out


def test_a_long_list_is_cut(repo, cli):
    repo.commit({f"user{number}.py": BASIC["b.py"] for number in range(12)})
    repo.git("rm", "a.py")
    lines = cli(repo, "hook", "pre-commit").err.splitlines()
    assert lines[11:] == ["  `freshgraph affected` lists all."]


def test_the_tracked_step_does_nothing_where_nothing_is_tracked(repo, cli):
    assert cli(repo, "hook", "tracked").out == ""
    assert not (repo.root / "graphify-out").exists()


def test_the_tracked_step_rewrites_committed_hints(repo, cli):
    cli(repo, "hints", "init", "--track")
    repo.commit()
    repo.git("rm", "test_c.py")
    assert "test_c" in (repo.root / ".pi-map.index.md").read_text()
    assert ".pi-map.index.md" in cli(repo, "hook", "tracked", code=1).out
    assert not any("test_c" in file.read_text() for file in repo.root.glob(".pi-map*.md"))
    repo.git("add", "-u")
    assert cli(repo, "hook", "tracked").out == ""


def test_the_sync_step_tells_of_a_failure_but_never_fails_a_checkout(repo, cli, monkeypatch):
    repo.write({"freshgraph.toml": "scoop = 1"})
    cli(repo, "hook", "sync")
    settle(repo)
    assert "the last refresh failed" in cli(repo, "hook", "sync", code=1).out
    monkeypatch.setenv("PRE_COMMIT_CHECKOUT_TYPE", "1")
    cli(repo, "hook", "sync")
    state = settle(repo)
    monkeypatch.setenv("PRE_COMMIT_CHECKOUT_TYPE", "0")
    assert cli(repo, "hook", "sync").out == ""
    assert not state.pending()

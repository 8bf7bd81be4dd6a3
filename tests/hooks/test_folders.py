"""core.hooksPath, on a git that has no config-based hooks."""

import pytest

from tests.support.hooked import assert_refreshed, commit, hooks_status, picture, script, use_git
from tests.support.repos import BASIC, Repository

pytestmark = pytest.mark.usefixtures("old_git", "log")

SAYS = '#!/bin/sh\necho "${0##*/}" >> "$LOG"\n'
EDIT = "run `freshgraph init --edit-shared-hooks`"


@pytest.fixture
def shared(tmp_path, monkeypatch, sealed_home):
    """A folder of hooks for all of the user's repositories."""
    folder, settings = tmp_path / "my hooks", tmp_path / "gitconfig"
    for name in ("commit-msg", "post-commit"):
        script(folder / name, SAYS)
    own = (sealed_home / ".gitconfig").read_text()
    settings.write_text(f"{own}[core]\nhooksPath = {folder.as_posix()}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    return folder


@pytest.fixture
def tracked(repo):
    """A committed folder of hooks, in which the names that we need are free."""
    script(repo.root / ".githooks/commit-msg", SAYS)
    repo.commit()
    repo.git("config", "core.hooksPath", ".githooks")
    return repo


def test_a_global_folder_is_not_written_in_and_a_newer_git_needs_none(
    repo, shared, cli, log, monkeypatch
):
    before, theirs = picture(repo), picture(Repository(shared))
    assert f"Hooks: not run: {shared} is shared" in cli(repo, "init").out
    assert hooks_status(cli, repo).endswith(EDIT)
    cli(repo, "diagnose", "--fix", code=1)
    assert picture(Repository(shared)) == theirs
    cli(repo, "uninstall")
    assert picture(repo) == before

    cli(repo, "init")
    use_git(monkeypatch, "new")
    commit(repo)
    assert_refreshed(repo)
    assert log() == ["commit-msg", "post-commit"]


def test_lines_in_a_global_folder_serve_only_where_we_are_installed(
    make_repo, repo, shared, cli, log
):
    assert "Hooks: installed." in cli(repo, "init", "--edit-shared-hooks").out
    other = make_repo(BASIC, "other")
    assert commit(other).stderr == ""
    assert not (other.root / ".git/freshgraph").exists()
    assert log() == ["commit-msg", "post-commit"] * 2
    assert "Hooks: installed." in cli(other, "init").out
    assert f"Our lines in {shared} stay" in cli(repo, "uninstall").out
    commit(other)
    assert_refreshed(other)


@pytest.mark.parametrize("way", ["setting", "absolute", "link"])
def test_a_tracked_folder_stays_clean_in_every_worktree(tracked, cli, log, tmp_path, way):
    repo, linked = tracked, Repository(tmp_path / "linked")
    if way == "absolute":
        repo.git("config", "core.hooksPath", str(repo.root / ".githooks"))
    if way == "link":
        repo.git("config", "--unset", "core.hooksPath")
        (repo.root / ".git/hooks").rename(tmp_path / "samples")
        (repo.root / ".git/hooks").symlink_to("../.githooks")
    repo.git("worktree", "add", "-q", str(linked.root))
    assert "Hooks: installed, without the check at pre-commit" in cli(linked, "init").out
    for each in (repo, linked):
        commit(each)
        assert_refreshed(each)
        assert each.git("status", "--porcelain") == ""
    assert log() == ["commit-msg"] * 2
    cli(repo, "uninstall")
    for each in (repo, linked):
        assert each.git("status", "--porcelain", "--ignored") == ""


def test_a_gate_takes_the_free_names_of_the_check(tracked, cli):
    tracked.commit({"freshgraph.toml": "block_broken = true\n"})
    assert "Hooks: installed." in cli(tracked, "init").out
    assert tracked.git("status", "--porcelain") == ""
    assert commit(tracked, {"a.py": None}, check=False).returncode == 1


def test_a_committed_hook_is_edited_only_on_request(tracked, cli, log):
    script(tracked.root / ".githooks/post-commit", SAYS)
    tracked.commit()
    said = cli(tracked, "init").out
    assert "not run at pre-commit, pre-merge-commit, post-commit: " in said
    assert tracked.git("status", "--porcelain") == ""

    cli(tracked, "init", "--edit-shared-hooks")
    assert tracked.git("status", "--porcelain") == "M .githooks/post-commit"
    cli(tracked, "uninstall")
    assert tracked.git("status", "--porcelain") == ""

    cli(tracked, "init", "--edit-shared-hooks")
    commit(tracked)
    assert_refreshed(tracked)
    assert "stay" in cli(tracked, "uninstall").out
    assert tracked.git("status", "--porcelain") == ""
    assert commit(tracked).stderr == ""
    assert log() == ["commit-msg", "post-commit"] * 3


def test_a_committed_hook_that_is_no_shell_script_gets_other_advice(tracked, cli):
    hook = script(tracked.root / ".githooks/post-commit", "#!/usr/bin/env python3\n")
    tracked.commit()
    assert "have it run `freshgraph hook sync`" in cli(tracked, "init", "--edit-shared-hooks").out
    script(hook, '#!/usr/bin/env python3\nrun(["freshgraph", "hook", "sync"])\n')
    assert hooks_status(cli, tracked) == "installed"


@pytest.mark.parametrize("command", [("merge", "--no-ff"), ("merge",), ("rebase",), ("switch",)])
def test_a_teammates_new_hook_replaces_ours(tracked, cli, command, monkeypatch):
    tracked.git("switch", "-c", "team")
    hook = script(tracked.root / ".githooks/post-merge", SAYS)
    tracked.commit()
    tracked.git("switch", "main")
    cli(tracked, "init")
    monkeypatch.setenv("FRESHGRAPH_HOOKS", "0")
    tracked.git(*command, "team")
    assert hook.read_text() == SAYS
    assert "post-merge: " in hooks_status(cli, tracked)


def test_a_hook_that_the_user_writes_over_ours_is_shown_to_git_again(tracked, cli, tmp_path):
    linked = Repository(tmp_path / "linked")
    tracked.git("worktree", "add", "-q", str(linked.root))
    cli(tracked, "init")
    script(tracked.root / ".githooks/post-merge", SAYS)
    assert hooks_status(cli, tracked).startswith("hiding .githooks/post-merge from git")
    cli(tracked, "init")
    assert tracked.git("status", "--porcelain") == "?? .githooks/post-merge"
    assert linked.git("status", "--porcelain") == ""


def test_a_change_of_the_setting_is_followed_and_nothing_is_left_behind(make_repo, cli):
    repo = make_repo(BASIC)
    before = picture(repo)
    cli(repo, "init")
    for folder in ("tools/[odd] hooks", ".git/private"):
        repo.git("config", "core.hooksPath", folder)
        assert hooks_status(cli, repo).startswith("not run: git looks for hooks in")
        assert "hooks" in cli(repo, "diagnose", "--fix", "--json").json["fixed"]
        assert repo.git("status", "--porcelain") == ""
    repo.git("config", "--unset", "core.hooksPath")
    cli(repo, "uninstall")
    assert picture(repo) == before


@pytest.mark.parametrize("value", ["/dev/null", "", "a.py/hooks"])
def test_hooks_that_are_switched_off_stay_off(repo, cli, value):
    repo.git("config", "core.hooksPath", value)
    assert "Hooks: off: core.hooksPath names no folder." in cli(repo, "init").out
    cli(repo, "diagnose")
    cli(repo, "uninstall")

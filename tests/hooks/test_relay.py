"""Hook folders that are not ours to write in."""

import os

import pytest

from tests.support.hooked import assert_refreshed, commit, picture, script
from tests.support.programs import need
from tests.support.repos import BASIC, Repository

SAYS = '#!/bin/sh\necho "${0##*/}" >> "$LOG"\n'


def hooks(cli, repo):
    return cli(repo, "status", "--json").json["hooks"]


@pytest.fixture
def shared(tmp_path, monkeypatch, sealed_home):
    """A folder of hooks for all of the user's repositories."""
    folder, settings = tmp_path / "my hooks", tmp_path / "gitconfig"
    for name in ("commit-msg", "post-commit"):
        script(folder / name, SAYS)
    own = (sealed_home / ".gitconfig").read_text()
    settings.write_text(f"{own}[core]\nhooksPath = {folder}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    return folder


def test_a_global_folder_keeps_running_and_is_not_written_in(repo, shared, cli, log):
    before, theirs = picture(repo), picture(Repository(shared))
    assert f"ahead of {shared}" in cli(repo, "init").out
    installed = picture(repo).keys()
    cli(repo, "init")
    assert picture(repo).keys() == installed
    assert len(repo.git("config", "--get-all", "include.path").splitlines()) == 1
    commit(repo)
    assert_refreshed(repo)
    assert log() == ["commit-msg", "post-commit"]
    assert picture(Repository(shared)) == theirs
    cli(repo, "uninstall")
    assert picture(repo) == before


def test_the_users_hook_gets_its_input_and_helpers_and_has_the_last_word(repo, shared, cli, log):
    script(shared / "lib/words.sh", "word=helped\n")
    script(
        shared / "pre-push",
        '#!/bin/sh\n. "$(git config core.hooksPath)/lib/words.sh"\n'
        'read -r ref rest; echo "$word $1 $ref" >> "$LOG"; exit 1\n',
    )
    cli(repo, "init")
    repo.git("remote", "add", "home", str(repo.root))
    assert repo.run("git", "push", "home", "main:other", check=False).returncode == 1
    assert log() == ["helped home refs/heads/main"]


@pytest.mark.parametrize("way", ["setting", "link"])
def test_a_tracked_folder_stays_clean_in_every_worktree(repo, cli, log, tmp_path, way):
    script(repo.root / ".githooks/post-commit", SAYS)
    repo.commit()
    if way == "setting":
        repo.git("config", "core.hooksPath", ".githooks")
    else:
        (repo.root / ".git/hooks").rename(tmp_path / "samples")
        (repo.root / ".git/hooks").symlink_to("../.githooks")
    cli(repo, "init")
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    for each in (repo, Repository(tmp_path / "linked")):
        commit(each)
        assert_refreshed(each)
        assert each.git("status", "--porcelain") == ""
    assert log() == ["post-commit"] * 2


def test_a_later_change_of_the_setting_takes_effect(repo, cli, log):
    repo.git("config", "core.hooksPath", ".git/first")
    cli(repo, "init")
    for name in ("second", "hooks"):
        script(repo.root / f".git/{name}/post-commit", f'#!/bin/sh\necho {name} >> "$LOG"\n')
    repo.git("config", "core.hooksPath", ".git/second")
    commit(repo)
    repo.git("config", "--unset", "core.hooksPath")
    commit(repo)
    assert_refreshed(repo)
    assert log() == ["second", "hooks"]
    assert "Hooks: installed.\n" in cli(repo, "init").out
    assert repo.git("config", "core.hooksPath", check=False) == ""


def test_a_moved_repository_falls_back_to_the_users_hooks(make_repo, shared, cli, log, tmp_path):
    repo = make_repo(BASIC, 'it\'s "[odd]" *\\ é')
    cli(repo, "init")
    commit(repo)
    assert_refreshed(repo)
    moved = Repository(repo.root.rename(tmp_path / "moved"))
    commit(moved, None, "--amend")
    assert log() == ["commit-msg", "post-commit"] * 3
    assert hooks(cli, moved).startswith("not run: git looks for hooks in")
    cli(moved, "init")
    commit(moved)
    assert_refreshed(moved)


def test_a_busy_hook_is_passed_on_only_if_the_user_has_it(repo, shared, cli, log):
    cli(repo, "init")
    script(shared / "reference-transaction", SAYS)
    assert hooks(cli, repo) == "missing: reference-transaction; run `freshgraph init`"
    cli(repo, "init")
    repo.git("branch", "other")
    assert set(log()) == {"reference-transaction"}


def test_what_another_installer_put_in_our_folder_is_kept(repo, shared, cli):
    cli(repo, "init")
    script(repo.root / repo.git("rev-parse", "--git-path", "hooks/pre-push"), "theirs\n")
    kept = repo.root / ".git/hooks.before-freshgraph/pre-push.1"
    assert str(kept) in cli(repo, "init").out
    assert kept.read_text() == "theirs\n"


def test_a_setting_that_outranks_ours_is_refused(repo, cli):
    repo.git("config", "extensions.worktreeConfig", "true")
    repo.git("config", "--worktree", "core.hooksPath", "elsewhere")
    before = (repo.root / ".git/config").read_bytes()
    assert "git config --show-origin core.hooksPath" in cli(repo, "init", code=2).err
    assert (repo.root / ".git/config").read_bytes() == before


def test_husky_may_come_later_and_may_run_again(repo, cli, log):
    husky = need("husky")
    script(repo.root / ".husky/pre-commit", 'echo husky >> "$LOG"\n', 0o644)
    repo.commit()
    cli(repo, "init")
    repo.run(husky)
    assert hooks(cli, repo).startswith("not run")
    cli(repo, "init")
    repo.run(husky)  # as every `npm install` does
    commit(repo)
    assert_refreshed(repo)
    assert log() == ["husky"]
    assert repo.git("status", "--porcelain") == ""
    cli(repo, "uninstall")
    assert repo.git("config", "core.hooksPath") == ".husky/_"
    assert not [name for name in os.listdir(repo.root / ".git/hooks") if "sample" not in name]

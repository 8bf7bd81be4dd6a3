"""Leaving the parts of the release's hooks that changed what other tools do."""

import re

import pytest

from tests.support.hooked import commit, picture, script, use_git
from tests.support.programs import need
from tests.support.repos import BASIC, Repository

RELAY = ".git/freshgraph/hooks/relay"
SAYS = '#!/bin/sh\necho "{}" >&2\n'
OFF = {"FRESHGRAPH_HOOKS": "0"}


@pytest.fixture(params=["old", "new"])
def repo(make_repo, monkeypatch, request):
    use_git(monkeypatch, request.param)
    return make_repo(BASIC)


def test_lfs_files_that_the_relay_kept_back_are_named_and_can_be_sent(installed, repo, tmp_path):
    need("git-lfs")
    remote = tmp_path / "remote"
    repo.git("init", "--bare", str(remote))
    repo.git("remote", "add", "origin", remote.as_uri())
    repo.git("config", "core.hooksPath", ".githooks")
    repo.git("lfs", "install", "--local", "--skip-repo")
    installed.run(repo, "init")
    repo.git("lfs", "track", "*.bin")
    commit(repo, {"one.bin": "1"}, env=OFF)
    repo.git("push", "origin", "main")
    assert not list(remote.glob("lfs/objects/*/*/*"))

    installed.upgrade()
    assert "keeping Git LFS from uploading" in installed.json(repo, "status")["hooks"]
    assert (
        "Run `freshgraph init` before you push"
        in commit(repo, {"a.py": BASIC["a.py"] + "\n"}).stderr
    )
    notes = "\n".join(installed.json(repo, "init")["notes"])
    assert "kept Git LFS from installing its pre-push hook" in notes
    repo.run(*re.search("Upload them with `(.*)`", notes)[1].split())
    commit(repo, {"two.bin": "2"}, env=OFF)
    repo.git("push", "origin", "main")
    assert len(list(remote.glob("lfs/objects/*/*/*"))) == 2
    assert repo.git("config", "--get-all", "core.hooksPath") == ".githooks"
    assert not (repo.root / RELAY).exists()


def test_hooks_that_others_put_in_the_relay_keep_running(installed, repo):
    repo.git("config", "core.hooksPath", ".git/mine")
    clash = script(repo.root / ".git/mine/commit-msg", SAYS.format("hidden"))
    installed.run(repo, "init")
    for name in ("pre-commit", "commit-msg"):
        script(repo.root / RELAY / name, SAYS.format(name))

    installed.upgrade()
    refused = repo.freshgraph("init", check=False)
    assert refused.returncode == 2
    assert "Another tool put commit-msg in" in refused.stderr
    assert commit(repo, env=OFF).stderr == "pre-commit\ncommit-msg\n"
    clash.unlink()
    assert installed.json(repo, "init")["hooks"] == "installed"
    assert commit(repo, env=OFF).stderr == "pre-commit\ncommit-msg\n"


def test_an_older_git_says_what_committed_hooks_now_need(installed, make_repo, monkeypatch):
    use_git(monkeypatch, "old")
    repo = make_repo({**BASIC, "freshgraph.toml": "block_broken = true\n"})
    script(repo.root / ".githooks/pre-commit", SAYS.format("own"))
    repo.commit()
    repo.git("config", "core.hooksPath", ".githooks")
    installed.run(repo, "init")

    installed.upgrade()
    hooks = installed.json(repo, "init")["hooks"]
    assert "without the check at pre-commit" in hooks
    assert repo.git("status", "--porcelain") == ""
    installed.run(repo, *hooks.split("`")[1].split()[1:])
    assert "b.py:1" in commit(repo, {"a.py": None}, check=False).stderr


def test_lefthooks_setting_and_a_wrapped_hook_are_put_back(installed, repo):
    lefthook = need("lefthook")
    repo.commit({"lefthook.yml": "post-commit:\n  jobs:\n    - run: 'true'\n"})
    repo.write({"lefthook-local.yml": "colors: false\n"})
    repo.run(lefthook, "install")
    script(repo.root / ".git/hooks/post-merge", "true\n")
    hooks = Repository(repo.root / ".git/hooks")
    before = picture(hooks)
    installed.run(repo, "init")
    repo.run(lefthook, "install")
    assert "entry.sh" in (hooks.root / "post-commit").read_text()

    installed.upgrade()
    assert installed.json(repo, "init")["hooks"] == "installed"
    assert (repo.root / "lefthook-local.yml").read_text() == "colors: false\n"
    installed.run(repo, "uninstall")
    assert picture(hooks) == before
    assert not (repo.root / ".git/hooks.before-freshgraph").exists()

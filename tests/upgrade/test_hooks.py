"""Hooks that the release installed, after an upgrade in place."""

import pytest

from tests.support.clean import assert_exact
from tests.support.hooked import commit, script, use_git
from tests.support.repos import BASIC
from tests.support.waiting import eventually

USERS_HOOKS = ("pre-commit", "commit-msg", "post-commit")
LOGGING = '#!/bin/sh\necho {name} >>"$(git rev-parse --git-dir)/ran"\n'


def assert_a_commit_runs_every_hook(installed, repo, function):
    log = repo.root / ".git/ran"
    log.write_text("")
    commit(repo, {f"{function}.py": f"def {function}():\n    pass\n"})
    assert log.read_text().split() == list(USERS_HOOKS)
    # `wait` would start a worker that the hook had failed to start, so it comes second.
    eventually(lambda: f"{function}()" in repo.labels())
    installed.run(repo, "wait")
    assert repo.git("status", "--porcelain") == ""


def assert_a_broken_commit_is_stopped(repo):
    stopped = commit(repo, {"a.py": "def other():\n    pass\n"}, check=False)
    assert stopped.returncode == 1
    assert "b.py:1" in stopped.stderr
    repo.git("checkout", "HEAD", "--", "a.py")


def users_setup(repo, folder):
    """Git's settings, and the bytes and mode of each hook."""
    files = [*(repo.root / ".git/hooks").iterdir(), *folder.iterdir()]
    hooks = {file: (file.read_bytes(), file.stat().st_mode) for file in files}
    return repo.git("config", "--local", "--list"), hooks


# What an older git does with committed hooks is in test_relay.py.
@pytest.mark.parametrize(
    ("git", "hooks_path"), [("old", None), ("new", None), ("new", ".githooks")]
)
def test_they_work_before_and_after_a_new_init_and_can_be_removed(
    installed, make_repo, monkeypatch, git, hooks_path
):
    use_git(monkeypatch, git)
    repo = make_repo({**BASIC, "freshgraph.toml": "block_broken = true\n"})
    folder = repo.root / (hooks_path or ".git/hooks")
    for name in USERS_HOOKS:
        script(folder / name, LOGGING.format(name=name))
    repo.commit()
    if hooks_path:
        repo.git("config", "core.hooksPath", hooks_path)
    without_freshgraph = users_setup(repo, folder)
    installed.run(repo, "init")

    installed.upgrade()
    assert installed.json(repo, "status")["head"]["fresh"] is True
    assert_a_broken_commit_is_stopped(repo)
    assert_a_commit_runs_every_hook(installed, repo, "after_upgrade")

    installed.run(repo, "init")
    assert_a_broken_commit_is_stopped(repo)
    assert_a_commit_runs_every_hook(installed, repo, "after_init")
    assert_exact(repo.root)

    installed.run(repo, "uninstall")
    assert users_setup(repo, folder) == without_freshgraph

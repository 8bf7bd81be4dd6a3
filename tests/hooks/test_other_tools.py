"""Five real tools, installed before and after `init`, against a control without freshgraph."""

import json
import os
import shutil
import sys

import pytest

from freshgraph.git.repo import Repo
from freshgraph.hooks.health import health
from freshgraph.hooks.install import install
from tests.support.hooked import picture, script, stand_in_for_python
from tests.support.platforms import shell_stand_ins
from tests.support.programs import need
from tests.support.repos import Repository

EVENTS = ("pre-commit", "post-commit", "post-checkout", "post-merge", "pre-push")
SAY = 'echo {} >> "$LOG"'
# They hold times, or the ids of commits.
VOLATILE = (".git/lfs", ".git/info/lefthook.checksum", ".git/AUTO_MERGE")


def install_lfs(repo):
    repo.write({".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text lockable\n"})
    return repo.run("git", "lfs", "install", "--local", check=False)


def install_husky(repo):
    repo.write({f".husky/{event}": SAY.format(event) for event in EVENTS})
    return repo.run(need("husky"))


def install_lefthook(repo):
    jobs = {event: {"scripts": {"say": {"runner": "sh"}}} for event in EVENTS}
    repo.write({"lefthook.json": json.dumps(jobs)})
    for event in EVENTS:
        script(repo.root / ".lefthook" / event / "say", SAY.format(event))
    # Without --force it refuses to install under core.hooksPath.
    return repo.run(need("lefthook"), "install", "--force")


def install_framework(repo, module):
    common = {"name": "say", "language": "system", "always_run": True, "pass_filenames": False}
    hooks = [
        {"id": event, "entry": f"sh -c '{SAY.format(event)}'", "stages": [event], **common}
        for event in EVENTS
    ]
    settings = {"default_install_hook_types": EVENTS, "repos": [{"repo": "local", "hooks": hooks}]}
    repo.write({".pre-commit-config.yaml": json.dumps(settings)})
    # pre-commit refuses to install under core.hooksPath.
    return repo.run(sys.executable, "-m", module, "install", check=False)


TOOLS = {
    "lfs": install_lfs,
    "husky": install_husky,
    "lefthook": install_lefthook,
    "pre-commit": lambda repo: install_framework(repo, "pre_commit"),
    "prek": lambda repo: install_framework(repo, "prek"),
}


@pytest.fixture
def logged_lfs(tmp_path, monkeypatch):
    """The real Git LFS, behind a script that logs when it runs as a hook."""
    log_hooks = f"case $1 in pre-* | post-*) {SAY.format('$1')} ;; esac"
    script(tmp_path / "bin/git-lfs", f'#!/bin/sh\n{log_hooks}\nexec {need("git-lfs")} "$@"\n')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)


def work(repo):
    """Commit, check out, merge and push."""
    repo.write({"data.bin": "large"})
    # Not the hooks folder: what the tools wrote there is compared as files.
    repo.git("add", "--all", "--", ":!.githooks")
    repo.git("commit", "-m", "Set up")
    repo.write({"data.bin": None})
    repo.git("checkout", "--", "data.bin")
    repo.git("merge", repo.git("commit-tree", "-p", "HEAD", "-m", "Ahead", "HEAD^{tree}"))
    repo.git("push", "origin", "main")


def asks_for_a_refresh(repo):
    """Whether a commit does."""
    request = repo.root / ".git/freshgraph/state/request"
    request.unlink(missing_ok=True)
    repo.git("commit", "--allow-empty", "-m", "Again")
    return request.exists()


def live(folder, tool, hooks_path, order, cli, log):
    """Set a repository up in this order, work in it and remove freshgraph.

    Returns all that the user sees of their own set-up, with every file.
    """
    shutil.rmtree(folder, ignore_errors=True)
    repo = Repository.create(folder / "repo", {"a.py": "x = 1\n"})
    repo.git("init", "--bare", str(folder / "remote"))
    repo.git("remote", "add", "origin", (folder / "remote").as_uri())
    if hooks_path:
        repo.git("config", "core.hooksPath", hooks_path)
    script(
        repo.root / (hooks_path or ".git/hooks") / "commit-msg", f"#!/bin/sh\n{SAY.format('own')}"
    )
    seen, start = {}, len(log())

    for step in order:
        if step == "tool":
            seen["exit code"] = TOOLS[tool](repo).returncode
        else:
            cli(repo, "init")
            stand_in_for_python(repo, folder)
    work(repo)

    if "init" not in order:
        assert not asks_for_a_refresh(repo)
        assert not asks_for_a_refresh(repo)
    else:
        # Either both run, or the fix that `status` names makes them.
        git_repo = Repo.discover(repo.root)
        is_fault = health(git_repo).is_fault
        assert asks_for_a_refresh(repo) or is_fault
        assert not (is_fault and "git-new" in shutil.which("git"))
        for _ in range(2):  # in a committed folder, the first fix may only uncover the second
            if (state := health(git_repo)).is_fault:
                install(git_repo, gate=False, edit_shared="--edit-shared-hooks" in state.fix)
                stand_in_for_python(repo, folder)
        assert asks_for_a_refresh(repo)

    seen["hooks folder"] = repo.git("rev-parse", "--git-path", "hooks")
    seen["ran"] = log()[start:]
    seen["uploaded"] = len(list(folder.glob("remote/lfs/objects/*/*/*")))
    seen["checked out"] = (repo.root / "data.bin").read_bytes()
    if "init" in order:
        cli(repo, "uninstall")
    seen["git status"] = repo.git("status", "--porcelain", "--ignored", "--untracked-files")
    for path, about in picture(repo).items():
        name = path.relative_to(repo.root).as_posix()
        if not name.startswith(VOLATILE):
            seen[name] = about
    # Git LFS writes its settings in no fixed order.
    seen[".git/config"] = sorted(seen[".git/config"][1].splitlines())
    return seen


@pytest.mark.parametrize("hooks_path", [None, ".githooks"])
@pytest.mark.parametrize("tool", TOOLS)
@shell_stand_ins
def test_the_tool_works_as_without_us(each_git, tool, hooks_path, tmp_path, cli, log, request):
    if tool == "lfs":
        request.getfixturevalue("logged_lfs")
    folder = tmp_path / "world"
    control = live(folder, tool, hooks_path, ["tool"], cli, log)
    if tool == "pre-commit" and hooks_path:
        assert (control["exit code"], set(control["ran"])) == (1, {"own"})
    else:
        assert {"post-commit", "post-merge", "pre-push"} <= set(control["ran"])
    assert (control["uploaded"], control["checked out"]) == (int(tool == "lfs"), b"large")

    assert live(folder, tool, hooks_path, ["tool", "init"], cli, log) == control

    tool_last = live(folder, tool, hooks_path, ["init", "tool"], cli, log)
    if (tool, each_git) == ("lfs", "old"):
        # The one difference: its installer objects to our scripts, which then run its hooks.
        assert tool_last["exit code"] == 2
        tool_last["exit code"] = 0
    assert tool_last == control

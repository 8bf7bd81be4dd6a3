"""Repositories whose graph only the real hooks keep fresh."""

import os
import shutil
import subprocess
from pathlib import Path

from freshgraph.refresh.worker import any_alive, is_running
from tests.support.clean import assert_exact
from tests.support.programs import TOOLS, lacking
from tests.support.waiting import eventually


def use_git(monkeypatch, age):
    """Put an "old" git, which has no config-based hooks, or a "new" one first on PATH."""
    folder = TOOLS / f"git-{age}" / "bin"
    if shutil.which("git", path=folder):
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
        return
    version = subprocess.check_output(["git", "version"], text=True).split()[2]
    is_new = tuple(map(int, version.split(".")[:2])) >= (2, 54)
    if is_new != (age == "new"):
        lacking("git 2.54 or newer" if age == "new" else "a git older than 2.54")


def hooks_status(cli, repo):
    return cli(repo, "status", "--json").json["hooks"]


def stand_in_for_python(repo, folder):
    """Have the hooks run a script that logs its arguments and exits with $CODE. Returns a
    function that gives the lines. It spares a build where only the call matters."""
    calls = folder / "calls"
    calls.write_text("")
    python = script(
        folder / "python", f"#!/bin/sh\nshift 2; echo $* >> '{calls}'\nexit ${{CODE:-0}}\n"
    )
    repo.write({".git/freshgraph/hooks/environment": f"{python}\n{python}\n\n"})
    return lambda: calls.read_text().splitlines()


def settle(repo):
    """Wait for the worker that a hook started. Unlike `freshgraph wait`, this starts none."""
    with repo.workspace() as ws:
        eventually(lambda: not ws.state.pending() and not is_running(ws), seconds=180)
        eventually(lambda: not any_alive(ws), seconds=180)
        return ws.state


def assert_refreshed(repo):
    state = settle(repo)
    assert state.last().error == ""
    assert state.published().label == repo.git("rev-parse", "HEAD")


def assert_fresh(repo):
    assert_refreshed(repo)
    assert_exact(repo.root)


def commit(repo, files=None, *options, env=None, check=True):
    """Commit, and hand back what git and its hooks said."""
    repo.write(files or {})
    repo.git("add", "-A")
    repo.commits = getattr(repo, "commits", 0) + 1
    command = ("commit", "-q", "--allow-empty", "-m", f"Change {repo.commits}", *options)
    return repo.run("git", *command, env=env and {**os.environ, **env}, check=check)


def diverge(repo, files=None):
    """Two sound branches that merge cleanly into a broken one: `removes` a function that `adds`
    begins to use in `user.py`."""
    quietly = ("-c", "core.hooksPath=/dev/null")
    steps = {
        "base": ("HEAD", {"lib.py": "def helper():\n    return 1\n", **(files or {})}),
        "adds": ("base", {"user.py": "from lib import helper\n"}),
        "removes": ("base", {"lib.py": "x = 1\n"}),
    }
    for branch, (start, changes) in steps.items():
        repo.git(*quietly, "switch", "-c", branch, start)
        repo.write(changes)
        repo.git("add", "-A")
        repo.git(*quietly, "commit", "-m", branch)


def script(path: Path, text: str, mode=0o755):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    path.chmod(mode)
    return path


def picture(repo):
    """Every byte, link and mode that installing could touch."""
    skipped = {"objects", "logs", "refs", "index", "COMMIT_EDITMSG", "ORIG_HEAD"}
    found = {}
    for folder, inner, names in os.walk(repo.root):
        inner[:] = [name for name in inner if name not in skipped]
        for path in (Path(folder, name) for name in (*inner, *names) if name not in skipped):
            if path.is_symlink():
                found[path] = os.readlink(path)
            else:
                found[path] = path.stat().st_mode, path.is_file() and path.read_bytes()
    return found

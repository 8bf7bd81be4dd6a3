"""Repositories whose graph only the real hooks keep fresh."""

import os
from pathlib import Path

from freshgraph.refresh.worker import is_running
from tests.support.clean import assert_exact
from tests.support.waiting import eventually


def settle(repo):
    """Wait for the worker that a hook started. Unlike `freshgraph wait`, this starts none."""
    with repo.workspace() as ws:
        eventually(lambda: not ws.state.pending() and not is_running(ws), seconds=180)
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

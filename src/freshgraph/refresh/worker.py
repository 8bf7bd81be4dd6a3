"""The background refresh of one worktree."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from freshgraph import process
from freshgraph.errors import FreshgraphError, from_os_error
from freshgraph.files import lock, user_cache, write_atomic
from freshgraph.git.repo import clean_environment
from freshgraph.git.tree import Tree
from freshgraph.text import one_line
from freshgraph.workspace import Workspace

# -P keeps the repository, our working folder, off the import path.
COMMAND = (sys.executable, "-P", "-m", "freshgraph.cli.worker")

Job = Callable[[Workspace, Tree, int], object]


def request(ws: Workspace, wanted: str = "HEAD") -> None:
    """Ask for a refresh and return at once, as a hook does."""
    write_atomic(ws.state.request, wanted.encode())
    start(ws)


def start(ws: Workspace) -> None:
    env = clean_environment()
    if "FRESHGRAPH_STORE" in env:
        env["FRESHGRAPH_STORE"] = str(ws.store.folder)  # it may be relative to another folder
    process.detach(COMMAND, cwd=ws.root, env=env)


def is_running(ws: Workspace) -> bool:
    with ws.state.worker_lock() as free:
        return not free


def work(ws: Workspace, job: Job) -> bool:
    """Serve the newest request until there is none. False if another worker is doing that."""
    worked = False
    # The outer loop looks once more after letting go of the lock: a hook may have found it held.
    while ws.state.pending() and _await_turn(ws, job):
        worked = True
    return worked


def tree_of(ws: Workspace, wanted: str) -> Tree:
    states = {"HEAD": ws.head, "worktree": ws.worktree, "staged": ws.staged}
    return states[wanted]() if wanted in states else ws.tree(wanted)


def _await_turn(ws: Workspace, job: Job) -> bool:
    for _ in range(3):  # `status` and `wait` hold the lock for an instant to see if it is free
        with ws.state.worker_lock() as mine:
            if mine:
                while claimed := ws.state.claim():
                    # A new workspace for each request, since the settings may have changed.
                    with Workspace(ws.repo, ws.cwd) as fresh:
                        _serve(fresh, job, *claimed)
                return True
        time.sleep(0.03)
    return False


def _serve(ws: Workspace, job: Job, number: int, wanted: str) -> None:
    started, error = time.time(), "The refresh stopped on a bug. Run `freshgraph sync` to see it."
    try:
        tree = tree_of(ws, wanted)
        with nullcontext() if _is_known(ws, tree) else _build_slot():
            if ws.state.running.exists() and not ws.state.request.exists():
                job(ws, tree, number)
        error = ""
    except FreshgraphError as fault:
        error = str(fault)
    except OSError as fault:
        error = str(from_os_error(fault))
    finally:
        # If even this cannot be written, the request stays pending and `wait` tries it itself.
        ws.state.record_refresh(started, one_line(error))
        ws.state.running.unlink(missing_ok=True)


def _is_known(ws: Workspace, tree: Tree) -> bool:
    with suppress(FreshgraphError):  # the job mends a damaged store
        return ws.known(tree) is not None
    return False


@contextmanager
def _build_slot() -> Iterator[None]:
    """One of this user's few places for a background build, across all repositories."""
    slots = range(max(1, (os.cpu_count() or 1) // 4))
    while True:
        for slot in slots:
            try:
                folder = user_cache() / "slots"
                folder.mkdir(parents=True, exist_ok=True)
            except OSError:  # with no home folder there is nowhere to queue
                yield
                return
            with lock(folder / f"{slot}.lock", wait=False) as mine:
                if mine:
                    yield
                    return
        time.sleep(0.1)

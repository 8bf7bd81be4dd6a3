"""The queue of background refreshes of one worktree."""

import os
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from itertools import count

from freshgraph import process
from freshgraph.errors import FreshgraphError
from freshgraph.files import lock, user_cache, write_atomic
from freshgraph.git.repo import clean_environment
from freshgraph.git.tree import Tree
from freshgraph.workspace import Workspace

# -P keeps the repository, our working folder, off the import path.
COMMAND = (sys.executable, "-P", "-m", "freshgraph.cli.worker")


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


@contextmanager
def alive(ws: Workspace) -> Iterator[None]:
    """Hold a lock for all of a worker's life, since it still writes after its last request."""
    for number in count():
        with lock(ws.keep.parent / f"worker-{number}.lock", wait=False) as mine:
            if mine:
                yield
                return


def any_alive(ws: Workspace) -> bool:
    """Whether any worktree of the repository has a worker, even one that only warms caches."""
    for path in ws.keep.parent.glob("worker-*.lock"):
        with lock(path, wait=False) as free:
            if not free:
                return True
    return False


def claims(ws: Workspace) -> Generator[tuple[int, str], None, None]:
    """Yield the number and tree name of the newest request, until there is none.

    The worker's lock is held meanwhile. Nothing is yielded if another worker has it.
    """
    attempts = 3  # `status` and `wait` hold the lock for an instant to see if it is free
    # This looks once more after letting go of the lock, since a hook may have found it held.
    while attempts and ws.state.pending():
        with ws.state.worker_lock() as mine:
            if mine:
                yield from iter(ws.state.claim, None)
                attempts = 3
                continue
        attempts -= 1
        time.sleep(0.03)


def tree_of(ws: Workspace, wanted: str) -> Tree:
    states = {"HEAD": ws.head, "worktree": ws.worktree, "staged": ws.staged}
    return states[wanted]() if wanted in states else ws.tree(wanted)


@contextmanager
def build_slot(ws: Workspace, tree: Tree) -> Iterator[None]:
    """Wait for one of this user's few places for a background build, if the tree needs one."""
    needs_slot = True
    with suppress(FreshgraphError):  # a damaged store is rebuilt
        needs_slot = ws.known(tree) is None
    try:
        folder = user_cache() / "slots"
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:  # with no home folder there is nowhere to queue
        needs_slot = False
    if not needs_slot:
        yield
        return
    while True:
        for slot in range(max(1, (os.cpu_count() or 1) // 4)):
            with lock(folder / f"{slot}.lock", wait=False) as mine:
                if mine:
                    yield
                    return
        time.sleep(0.1)

"""The worker's entry point: `python -P -m freshgraph.cli.worker`, run in a worktree."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from freshgraph.cli import collect_rarely
from freshgraph.git.repo import Repo
from freshgraph.git.tree import Tree
from freshgraph.refresh import worker
from freshgraph.workspace import Workspace


def _refresh(ws: Workspace, tree: Tree, number: int) -> None:
    # Late, because most workers that a rebase starts find another at work and leave.
    from freshgraph.operations.followers import refresh

    refresh(ws, tree, number)


def main() -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # we may lead a session already
            os.setsid()
        os.nice(10)
    collect_rarely()
    # A hook's GIT_INDEX_FILE may be gone by now.
    repo = replace(Repo.discover(Path()), index=None)
    with Workspace(repo, repo.root) as ws:
        if worker.work(ws, _refresh):
            from freshgraph.operations.followers import afterwards

            afterwards(ws)


if __name__ == "__main__":
    main()

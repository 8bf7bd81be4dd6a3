"""The worker's entry point: `python -P -m freshgraph.cli.worker`, run in a worktree."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from freshgraph.cli import collect_rarely
from freshgraph.git.repo import Repo
from freshgraph.refresh import worker
from freshgraph.workspace import Workspace


def main() -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # we may lead a session already
            os.setsid()
        os.nice(10)
    collect_rarely()
    # A hook's GIT_INDEX_FILE may be gone by now.
    repo = replace(Repo.discover(Path()), index=None)
    with Workspace(repo, repo.root) as ws:
        # With nothing to do, write nothing: `uninstall` may have run while Python started.
        if ws.state.pending():
            with worker.alive(ws):
                _work(ws)


def _work(ws: Workspace) -> None:
    served = False
    for number, wanted in worker.claims(ws):
        # Imported late, because most workers that a rebase starts find another one at work.
        from freshgraph.operations.refresh import serve, warm_slow_caches

        serve(ws, number, wanted)
        served = True
    if served:
        warm_slow_caches(ws)


if __name__ == "__main__":
    main()

"""What `watch` does when files have changed."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from freshgraph.errors import Cancelled, FreshgraphError
from freshgraph.git.repo import Repo
from freshgraph.git.tree import Tree, differences
from freshgraph.operations.base import Result, recovering
from freshgraph.operations.core import Synced, sync_now
from freshgraph.refresh.publish import Outcome, is_ours
from freshgraph.workspace import Progress, Workspace


@dataclass(frozen=True)
class Refreshed(Synced):
    seconds: float = 0.0
    event: str = "refreshed"

    def text(self) -> str:
        return f"{time.strftime('%X')}  {super().text()}"


@dataclass(frozen=True)
class Failed(Result):
    error: str
    event: str = "failed"

    def text(self) -> str:
        return f"{time.strftime('%X')}  The refresh failed. {self.error}"


class Refresher:
    def __init__(self, repo: Repo, progress: Progress) -> None:
        self.repo, self.progress = repo, progress
        self.last: Refreshed | Failed | None = None
        self.files: Mapping[str, str] = {}

    def refresh(self) -> Refreshed | Failed | None:
        """Publish the working tree. None when there is no news; a failure is news, not the end."""
        event: Refreshed | Failed | None
        try:
            # A new workspace each time, since the settings may have changed.
            with Workspace(self.repo, self.repo.root, self.progress) as ws:
                event = recovering(self._refresh)(ws)
        except Cancelled:
            raise
        except FreshgraphError as error:
            event = Failed(str(error))
        if event is None or (isinstance(event, Failed) and event == self.last):
            return None
        self.last = event
        return event

    def _refresh(self, ws: Workspace) -> Refreshed | None:
        started, tree = time.monotonic(), ws.worktree()
        if self._is_old_news(ws, tree):
            return None
        self.files = tree.files
        # Nobody is looking, so a tracked graph.json stays as it is.
        synced = sync_now(ws, "worktree", write_tracked=False)
        return Refreshed(**vars(synced), seconds=round(time.monotonic() - started, 3))

    def _is_old_news(self, ws: Workspace, tree: Tree) -> bool:
        if not isinstance(last := self.last, Refreshed):
            return False
        still_there = is_ours(ws) and ws.state.published().key == last.revision
        if not still_there and last.outcome != Outcome.TRACKED:
            return False
        changed = [ws.root / path for path in differences(self.files, tree.files)]
        return last.revision == ws.key(tree) or (bool(changed) and all(map(_is_our_log, changed)))


def _is_our_log(path: Path) -> bool:
    """Or else `freshgraph watch > watch.log` would feed itself."""
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(stream)) for stream in (1, 2))
    return False

"""Whether a pending refresh will ever end. `status` asks too, so this imports little."""

import time
from contextlib import suppress

from freshgraph.refresh import worker
from freshgraph.workspace import Workspace

_SECONDS_TO_START = 30


def is_interrupted(ws: Workspace) -> bool:
    """No worker is at work, and none can still be starting."""
    unclaimed = False
    with suppress(FileNotFoundError):
        unclaimed = time.time() - ws.state.request.stat().st_mtime > _SECONDS_TO_START
    return (unclaimed or ws.state.running.exists()) and not worker.is_running(ws)

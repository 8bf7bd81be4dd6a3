"""A refresh, step by step."""

import threading
import time
from contextlib import suppress

from freshgraph import hints
from freshgraph.errors import FreshgraphError, from_os_error
from freshgraph.files import lock, remove, user_cache
from freshgraph.git.tree import Tree
from freshgraph.operations.base import recovering
from freshgraph.refresh import worker
from freshgraph.refresh.publish import Outcome, is_current, publish
from freshgraph.text import one_line
from freshgraph.workspace import Workspace


@recovering
def refresh(ws: Workspace, tree: Tree, number: int, *, write_tracked: bool = False) -> Outcome:
    """Build a tree, publish it as request `number`, then finish the caches and the hints."""
    indexer = None
    if not is_current(ws, tree) and not ws.known(tree):
        # Graphify is another process, so indexing can overlap it. Publishing never waits for that.
        indexer = threading.Thread(target=_index_files, args=(ws, tree), daemon=True)
        indexer.start()
        ws.snapshot(tree)
    outcome = publish(ws, tree, number, write_tracked=write_tracked)
    if indexer:
        indexer.join()
    if outcome is not Outcome.SUPERSEDED:
        hints.follow(ws, tree, write_tracked=write_tracked)
    return outcome


def serve(ws: Workspace, number: int, wanted: str) -> None:
    """Refresh for a request that the worker has claimed, and record how that ended."""
    started, error = time.time(), "The refresh stopped on a bug. Run `freshgraph sync` to see it."
    try:
        # A new workspace for each request, since the settings may have changed.
        with Workspace(ws.repo, ws.cwd) as fresh:
            tree = worker.tree_of(fresh, wanted)
            with worker.build_slot(fresh, tree):
                # A newer request may have come during the wait for a slot.
                if ws.state.running.exists() and not ws.state.request.exists():
                    refresh(fresh, tree, number)
        error = ""
    except FreshgraphError as fault:
        error = str(fault)
    except OSError as fault:
        error = str(from_os_error(fault))
    finally:
        # If even this cannot be written, the request stays pending and `wait` tries it itself.
        ws.state.record_refresh(started, one_line(error))
        remove(ws.state.running)


def warm_slow_caches(ws: Workspace) -> None:
    """Prepare test selection for HEAD, and update GitNexus. No request waits for these."""
    from freshgraph.companions import gitnexus_index
    from freshgraph.impact.analysis import warm

    # One at a time. If this is skipped or fails, the first reader does the work.
    turn = lock(user_cache() / "slots" / "warm.lock", wait=False)
    with suppress(FreshgraphError, OSError), turn as mine:
        if mine and ws.known(head := ws.head()):
            warm(ws, head)
    gitnexus_index.follow(ws)


def _index_files(ws: Workspace, tree: Tree) -> None:
    """Cache outlines and names, which the next commit's check needs and has no time to make."""
    from freshgraph.index.name_cache import load_name_index
    from freshgraph.store import outlines

    # Its own workspace, so that it shares no database connection with the main thread.
    with suppress(FreshgraphError, OSError), Workspace(ws.repo, ws.cwd) as own:
        outlines.warm(own.store.cache, own.scoped(tree))
        load_name_index(own, own.scoped(tree))

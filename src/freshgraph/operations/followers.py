"""A refresh: the graph first, then all that follows it."""

from contextlib import suppress

from freshgraph import hints
from freshgraph.errors import FreshgraphError
from freshgraph.files import lock, user_cache
from freshgraph.git.tree import Tree
from freshgraph.operations.base import recovering
from freshgraph.refresh.publish import Outcome, publish
from freshgraph.workspace import Workspace

# In a larger tree, preparing test selection beside the engine can double the memory in use.
_MOST_FILES_TO_PREPARE = 4000


@recovering
def refresh(ws: Workspace, tree: Tree, number: int, *, asked: bool = False) -> Outcome:
    """Publish a tree as request `number`. Tracked files are written only when the user `asked`."""
    meanwhile = _prepare_as_base if len(tree.files) <= _MOST_FILES_TO_PREPARE else _index_names
    outcome = publish(ws, tree, number, asked=asked, meanwhile=meanwhile)
    if outcome is not Outcome.SUPERSEDED:
        hints.follow(ws, tree, asked=asked)
    return outcome


def afterwards(ws: Workspace) -> None:
    """What the worker does once its lock is free, so that no refresh waits for it."""
    from freshgraph.companions import gitnexus_index

    # Only one at a time, and no matter if not: a read works it out itself.
    turn = lock(user_cache() / "slots" / "warm.lock", wait=False)
    with suppress(FreshgraphError, OSError), turn as mine:
        if mine and ws.known(head := ws.head()):
            _prepare_as_base(ws, head)
    gitnexus_index.follow(ws)


def _prepare_as_base(ws: Workspace, tree: Tree) -> None:
    """The next edit will be compared with this tree."""
    from freshgraph.impact.analysis import warm

    warm(ws, tree)


def _index_names(ws: Workspace, tree: Tree) -> None:
    """The next commit's check may need this, and has no time to make it."""
    from freshgraph.index.name_index import Mentions

    Mentions(ws, ws.scoped(tree))

"""A refresh: the graph first, then all that follows it."""

from freshgraph import hints
from freshgraph.git.tree import Tree
from freshgraph.operations.base import recovering
from freshgraph.refresh.publish import Outcome, publish
from freshgraph.refresh.workspace import Workspace


@recovering
def refresh(ws: Workspace, tree: Tree, number: int, *, asked: bool = False) -> Outcome:
    """Publish a tree as request `number`. Tracked files are written only when the user `asked`."""
    outcome = publish(ws, tree, number, asked=asked)
    if outcome is not Outcome.SUPERSEDED:
        hints.follow(ws, tree, asked=asked)
    return outcome

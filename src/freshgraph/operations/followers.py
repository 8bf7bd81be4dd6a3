"""A refresh: the graph first, then all that follows it."""

from freshgraph.git.tree import Tree
from freshgraph.operations.base import recovering
from freshgraph.refresh.publish import Outcome, publish
from freshgraph.refresh.workspace import Workspace


@recovering
def refresh(ws: Workspace, tree: Tree, number: int, *, asked: bool = False) -> Outcome:
    """Publish a tree as request `number`. Tracked files are written only when the user `asked`."""
    return publish(ws, tree, number, asked=asked)

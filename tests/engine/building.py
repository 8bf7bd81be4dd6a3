"""A repository's HEAD, built as a refresh builds it and by the plain path."""

from freshgraph.engine import builder
from freshgraph.workspace import Workspace


def built(repo):
    """The graph, and whether it came without resolving the tree."""
    said = []
    with Workspace.open(repo.root, said.append) as ws:
        graph = ws.snapshot(ws.head()).whole()
    assert not any("without shortcuts" in line for line in said), said
    return graph, not any("Assembling" in line for line in said)


def built_plainly(repo):
    with Workspace.open(repo.root) as ws:
        return builder.build(ws.head(), support=(), memo=None, progress=ws.progress, plain=True)

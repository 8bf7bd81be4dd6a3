import pytest

from freshgraph.index.code_index import CodeIndex
from freshgraph.workspace import Workspace


@pytest.fixture
def entry_points():
    """`entry_points(repo)` gives each label with its handler's name."""

    def find(repo, kind="http"):
        with Workspace.open(repo.root) as ws:
            entries = CodeIndex(ws, ws.worktree()).entry_points
        return {e.label: e.handler.definition.name for e in entries if e.kind == kind}

    return find

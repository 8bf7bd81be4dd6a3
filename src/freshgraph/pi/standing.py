"""Whether there is a graph, and which revision of it the agent's questions would be put to."""

from freshgraph.text import one_line
from freshgraph.workspace import Workspace

NO_GRAPH = (
    "This repository has no code graph yet. "
    "/graphify-build (or the graphify_build tool, or `freshgraph init`) builds it."
)


def has_graph(ws: Workspace) -> bool:
    """Whether the first, full build has been done. A shared store may hold others' graphs."""
    published = ws.store.find(ws.state.published().key)
    return bool(published or ws.known(ws.head()) or ws.known(ws.worktree()))


def revision_note(ws: Workspace, revision: str, known: str) -> str:
    """Nothing if the model knows of this revision."""
    if revision == known:
        return ""
    branch = ws.repo.ask("symbolic-ref", "--quiet", "--short", "HEAD")
    where = f"the working tree on {one_line(branch) if branch else 'a detached HEAD'}"
    note = f"Code graph revision {revision[:8]}: {where}."
    return f"{note} Earlier graph answers may be out of date." if known else note

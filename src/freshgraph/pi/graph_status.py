"""Whether there is a graph, and which revision of it the agent's questions would be put to."""

from freshgraph.git.history import current_branch
from freshgraph.refresh import output_folder
from freshgraph.text import one_line
from freshgraph.workspace import Workspace

_NO_GRAPH = (
    "This repository has no code graph yet. "
    "/graphify-build (or the graphify_build tool, or `freshgraph init`) builds it."
)
_ONLY_IN_SUBFOLDERS = (
    "The repository as a whole has no code graph. {} "
    "/graphify-build (or the graphify_build tool, or `freshgraph init`) builds that one."
)


def has_graph(ws: Workspace) -> bool:
    """Whether the user has chosen to have a graph here, with freshgraph or with Graphify alone.

    A store that is shared may hold other repositories' graphs, so only this one's count.
    """
    if ws.graph_file.is_file():
        return True
    published = ws.store.find(ws.state.published().key)
    return bool(published or ws.known(ws.head()) or ws.known(ws.worktree()))


def no_graph_note(ws: Workspace) -> str:
    if others := output_folder.other_graphs(ws, ws.worktree()):
        return _ONLY_IN_SUBFOLDERS.format(output_folder.not_kept(others))
    return _NO_GRAPH


def revision_note(ws: Workspace, revision: str, known: str) -> str:
    """Nothing if the model knows of this revision."""
    if revision == known:
        return ""
    branch = current_branch(ws.repo)
    where = f"the working tree on {one_line(branch) if branch else 'a detached HEAD'}"
    note = f"Code graph revision {revision[:8]}: {where}."
    return f"{note} Earlier graph answers may be out of date." if known else note

"""What several checks look at, read once."""

from contextlib import suppress
from functools import cached_property

from freshgraph.diagnose.census import Census, census_by_lines
from freshgraph.diagnose.model import Finding, Fix, Unchecked, run
from freshgraph.errors import FreshgraphError
from freshgraph.git.tracked import staged_under
from freshgraph.git.tree import Tree
from freshgraph.graph import Json
from freshgraph.refresh.publish import is_ours
from freshgraph.refresh.semantic_import import GRAPH_PATH, read_graph
from freshgraph.workspace import Workspace


class Subject:
    def __init__(self, ws: Workspace) -> None:
        self.ws = ws

    @cached_property
    def head(self) -> Tree:
        """HEAD; the working tree before the first commit."""
        head = self.ws.head()
        return head if head.commit else self.worktree

    @cached_property
    def worktree(self) -> Tree:
        return self.ws.worktree()

    @cached_property
    def graph(self) -> Json:
        try:
            graph = read_graph(self.ws.graph_file)
        except (OSError, FreshgraphError) as error:
            raise Unchecked from error
        if graph is None:
            raise Unchecked
        return graph

    @cached_property
    def census(self) -> Census:
        """The ids in `graph.json`. Only a file that others wrote is read whole."""
        with suppress(OSError):  # reading it whole meets the same fault
            if is_ours(self.ws) and (census := census_by_lines(self.ws.graph_file)):
                return census
        census = Census()
        census.add(self.graph)
        return census

    @cached_property
    def is_tracked(self) -> bool:
        return bool(staged_under(self.ws.repo, GRAPH_PATH))

    def republish(self, detail: str, items: tuple[str, ...] = ()) -> Finding:
        """A fault that publishing again mends."""
        if self.is_tracked:
            mend = f"Run `freshgraph sync`, then `git add {GRAPH_PATH}`."
            return Finding("fault", detail, mend, None, items)
        command = "freshgraph sync --rev HEAD" if self.head.commit else "freshgraph sync"
        return Finding("fault", detail, run(command), Fix.PUBLISH, items)

"""One tree, with all that answers about it share. Each part loads when it is first needed."""

from collections.abc import Mapping
from functools import cached_property

from freshgraph.git.tree import Tree
from freshgraph.impact.conventions import find_tests
from freshgraph.impact.mentions import Mentions
from freshgraph.outline.model import Outline
from freshgraph.refresh.workspace import Workspace


class Project:
    def __init__(self, ws: Workspace, tree: Tree) -> None:
        self.ws = ws
        self.tree = tree

    @cached_property
    def outlines(self) -> Mapping[str, Outline]:
        return self.ws.outlines(self.tree)

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.ws, self.tree)

    @cached_property
    def tests(self) -> list[str]:
        """The test files, sorted."""
        return find_tests(self.tree, self.mentions, self.ws.settings.test_patterns)

    def is_test(self, path: str) -> bool:
        return path in self._tests

    @cached_property
    def _tests(self) -> frozenset[str]:
        return frozenset(self.tests)

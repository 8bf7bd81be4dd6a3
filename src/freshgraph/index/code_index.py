"""One tree, with all that answers about it share. Each part loads when it is first needed."""

from functools import cached_property

from freshgraph.git.tree import Tree
from freshgraph.index.file_kinds import find_tests, nearest, suggests_test
from freshgraph.index.name_index import Mentions
from freshgraph.languages.program import Program, Symbol
from freshgraph.outline import family_of
from freshgraph.workspace import Workspace

_MANIFESTS = ("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml")


class Project:
    """Give it a whole tree. With `share`, files that two trees have in common are decoded once."""

    def __init__(self, ws: Workspace, tree: Tree, share: "Project | None" = None) -> None:
        self.ws = ws
        self.tree = tree
        self.program: Program = Program(ws, tree, share.program if share else None)

    @cached_property
    def visible(self) -> Tree:
        """The user's scope, and the tests that lie outside it but belong to a project in it."""
        inside = self.ws.scoped(self.tree)
        if not self.ws.settings.scope:
            return inside
        ours = {nearest(self.tree, path, *_MANIFESTS) for path in inside.files}
        outside = (path for path in self.tree.files if path not in inside.files)
        tests = [
            p for p in outside if suggests_test(p) and nearest(self.tree, p, *_MANIFESTS) in ours
        ]
        return self.tree.only([*inside.files, *tests])

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.ws, self.visible) if self.ws.settings.scope else self.program.mentions

    @cached_property
    def tests(self) -> list[str]:
        """The test files, sorted."""
        return find_tests(self.visible, self.mentions, self.ws.settings.test_patterns)

    def is_test(self, path: str) -> bool:
        return path in self._tests

    def is_test_code(self, symbol: Symbol) -> bool:
        """Whether it is a test or helps one. Rust keeps those in the file that they test."""
        path = symbol.path
        if suggests_test(path):
            return self.is_test(path) or not self.program.is_shipped(path)
        return symbol.definition.test if family_of(path) == "rust" else self.is_test(path)

    def symbols(self, path: str, name: str) -> list[Symbol]:
        """The definitions of a qualified name; for a nested function, the one around it."""
        found = self.program.outline(path)
        return [Symbol(path, found.holder(each)) for each in found.named(name)]

    @cached_property
    def _tests(self) -> frozenset[str]:
        return frozenset(self.tests)

"""From two trees, or from targets, to a report."""

from collections.abc import Sequence
from dataclasses import dataclass

from freshgraph.git.tree import Tree, differences
from freshgraph.impact import likely, runners, targets
from freshgraph.impact.model import Changed, Report, SelectedTest
from freshgraph.impact.project import Project
from freshgraph.refresh.workspace import Workspace

DEPTH = 3


def analyse(
    ws: Workspace, base: Tree, head: Tree, *, build: bool = True, depth: int = DEPTH
) -> Report:
    """The report of a change. Without `build` it never waits for the engine."""
    return of_change(ws, base, head).report(depth, build=build)


def everything(ws: Workspace, head: Tree, reason: str) -> Report:
    """A report that selects every test, for when there is no base to compare with."""
    project = Project(ws, head)
    tests = [SelectedTest(path, False, reason) for path in project.tests]
    commands = runners.commands(project, project.tests)
    return Report("", head.label, tests=tests, all_tests=reason, test_commands=commands)


@dataclass
class Analysis:
    base: str
    project: Project
    changed: list[Changed]

    def report(self, depth: int, *, build: bool = True) -> Report:
        return self.tests(False)

    def tests(self, short: bool) -> Report:
        found = (likely.for_symbol(self.project, row.path, row.name) for row in self.changed)
        paths = {path for each in found for path in each}
        tests = [SelectedTest(p, p in paths, "") for p in self.project.tests if self.changed]
        return Report(self.base, self.project.tree.label, self.changed, tests=tests)


def of_change(ws: Workspace, base: Tree, head: Tree, notes: Sequence[str] = ()) -> Analysis:
    paths = differences(base.files, head.files)
    rows = [Changed("<module>", path, 1, "body") for path in paths]
    return Analysis(base.label, Project(ws, head), rows)


def of_targets(ws: Workspace, tree: Tree, texts: Sequence[str]) -> Analysis:
    found = [target for text in texts for target in targets.resolve(ws, tree, text)]
    rows = [Changed(d.name if d else "<module>", path, 1, "body") for path, d in found]
    return Analysis(tree.label, Project(ws, tree), rows)

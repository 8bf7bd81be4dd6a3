"""From two trees, or from targets, to a report."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from freshgraph.git.tree import Tree, differences
from freshgraph.impact import structure, unknown
from freshgraph.impact.changes.edits import Edit
from freshgraph.impact.changes.rows import changes
from freshgraph.impact.kinds import file_kinds
from freshgraph.impact.model import Changed, Report, SelectedTest
from freshgraph.impact.prioritize import EVERY_TEST, Picked, pick
from freshgraph.impact.upgrades import Upgrades, find_upgrades
from freshgraph.index import targets
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import dialect_of, language_of, level_of
from freshgraph.languages.target import Symbol
from freshgraph.selection.other_files import PackageChange
from freshgraph.selection.runners import Runners
from freshgraph.selection.selector import Selector
from freshgraph.workspace import Workspace

DEPTH = 3


def analyse(ws: Workspace, base: Tree, head: Tree, *, depth: int = DEPTH) -> Report:
    return of_change(ws, base, head).report(depth)


def everything(ws: Workspace, head: Tree, reason: str) -> Report:
    """A report that selects every test and package, for when there is no base to compare with."""
    from freshgraph.impact.packages import every_package

    project = CodeIndex(ws, head)
    tests = [SelectedTest(path, False, EVERY_TEST) for path in project.tests]
    report = Report("", head.label, tests=tests, all_tests=reason, packages=every_package(project))
    return _with_runners(report, Runners(project))


def _with_runners(report: Report, runners: Runners) -> Report:
    paths = [test.path for test in report.tests]
    names = runners.names(paths)
    tests = [replace(test, runner=names.get(test.path)) for test in report.tests]
    return replace(report, tests=tests, test_commands=runners.commands(paths))


def warm(ws: Workspace, tree: Tree) -> None:
    """Prepare what `affected` and `tests` need when this tree is their base."""
    from freshgraph.selection.roots import reach_of

    project = CodeIndex(ws, tree)
    if project.tests:
        reach_of(project)
    project.routes.warm()


def of_change(ws: Workspace, base: Tree, head: Tree, notes: Sequence[str] = ()) -> "Analysis":
    return Analysis(*CodeIndex.pair(ws, base, head), list(notes))


def of_targets(index: CodeIndex, texts: Sequence[str]) -> "Analysis":
    each = (
        targets.routes(index, text)
        or targets.resolve(index.ws, index.tree, text, lambda: index.mentions)
        for text in texts
    )
    found = dict.fromkeys(target for some in each for target in some)
    return _WhatIf(index, list(found), list(texts))


class Analysis:
    def __init__(self, base: CodeIndex, head: CodeIndex, notes: list[str]) -> None:
        self._base, self._head = base, head
        self._notes = notes
        self.runners = Runners(head)
        self.selector: Selector | None = None  # of the last answer

    @cached_property
    def _paths(self) -> list[str]:
        return differences(self._base.tree.files, self._head.tree.files)

    @cached_property
    def _edits(self) -> list[Edit]:
        return changes(self._base, self._head, self._paths)

    @cached_property
    def _upgrades(self) -> Upgrades:
        return find_upgrades(self._base, self._head, self._paths)

    def _select(self, selector: Selector) -> None:
        for path in differences(self._base.tree.links, self._head.tree.links):
            selector.add_unread(path)
        # Once a file selects everything, the code of the others need not be followed.
        for path in sorted(self._paths, key=lambda path: level_of(path) == "full"):
            selector.add_file(path, packages_read=path in self._upgrades.read)
        for row, _, folder, routes, askers in self._upgrades.packages:
            importers = {use.user.path for route in routes for use in route.uses}
            unimported = askers - {route.chain[0] for route in routes}
            is_new = row.old is None
            selector.add_package(
                PackageChange(row.name, row.path, folder, is_new, importers, askers, unimported)
            )
        selector.add_failures()

    def _pick(self) -> Picked:
        selector = self.selector = Selector(self._base, self._head)
        self._select(selector)
        for path in self._head.unreadable_settings(self._unread([])):
            selector.add_unreadable_settings(path)
        return pick(selector, (self._base, self._head), self._edits if self._head.tests else [])

    def tests(self, short: bool) -> Report:
        """Only the parts of a report that are about tests."""
        return self._with_tests(self._pick(), short)

    def _with_tests(self, picked: Picked, short: bool = False) -> Report:
        tests = [test for test in picked.tests if test.likely or not short]
        report = Report(
            self._base.tree.label,
            self._head.tree.label,
            tests=tests,
            all_tests=picked.all_tests,
            blind=picked.blind,
            notes=[*self._notes, *picked.notes],
        )
        return _with_runners(report, self.runners)

    def report(self, depth: int) -> Report:
        from freshgraph.impact.blind import find_blind
        from freshgraph.impact.broken.check import find_breaks
        from freshgraph.impact.changes.graph_only import graph_only_changes
        from freshgraph.impact.changes.linked_files import linked_file_changes
        from freshgraph.impact.dependents import find_dependents
        from freshgraph.impact.entry_points import find_entry_points
        from freshgraph.impact.owners import owners
        from freshgraph.impact.packages import find_packages
        from freshgraph.impact.unused import find_unused

        base, head = self._base, self._head
        inside = list(filter(head.ws.settings.in_scope, self._paths))
        picked = self._pick()
        edits = [*self._edits, *graph_only_changes(base, head, inside)]
        edits += linked_file_changes(base, head, inside)
        upgraded = self._upgrades.packages
        entry_points = find_entry_points(base, head, edits, upgraded)
        dependents = find_dependents(base, head, edits, depth, upgraded, entry_points.clients)
        affected = sorted([*dependents.rows, *picked.observed], key=lambda row: row.depth)
        changed = [
            replace(
                edit.row,
                callers=callers,
                tests=picked.of(edit),
                may_be_tested=picked.may_reach(edit),
            )
            for edit, callers in zip(edits, dependents.callers, strict=True)
            if edit.shown
        ]
        report = self._with_tests(picked)
        importing = structure.with_new_imports(base, head, inside)
        broken, suspect = find_breaks(base, head, inside)
        touched = [
            *self._paths,
            *(row.path for rows in (changed, broken, affected) for row in rows),
        ]
        return replace(
            report,
            changed=changed,
            broken=broken,
            suspect=suspect,
            affected=affected,
            unknown=unknown.rows(base, head, self._unread(edits), self._upgrades),
            entry_points=entry_points.rows,
            upgrades=[each.row for each in upgraded],
            packages=find_packages(base, head, self._edited(inside), affected, upgraded),
            unused=find_unused(base, head, self._edits),
            blind=list(dict.fromkeys([*find_blind(head, edits, affected, depth), *report.blind])),
            kinds=file_kinds(base, head, touched),
            levels=_levels(changed),
            dependencies=structure.new_dependencies(base, head, importing),
            cycles=structure.new_cycles(base, head, importing),
            owners=owners(base.tree if base.files else head.tree, touched),
            notes=[*report.notes, *dependents.notes, *entry_points.notes],
        )

    def _edited(self, paths: list[str]) -> list[str]:
        """The files that count as changed for their packages."""
        return paths

    def _unread(self, edits: list[Edit]) -> list[str]:
        """The paths to look at for `unknown`."""
        from_graph = {edit.row.path for edit in edits if level_of(edit.row.path) == "none"}
        linked = differences(self._base.tree.links, self._head.tree.links)
        return sorted({*self._paths, *linked} - from_graph)


class _WhatIf(Analysis):
    def __init__(self, index: CodeIndex, found: list[targets.Target], texts: list[str]) -> None:
        super().__init__(index, index, [])
        self._targets, self._texts = found, texts

    @cached_property
    def _edits(self) -> list[Edit]:
        self._head.load(target.path for target in self._targets)
        return [self._edit(target) for target in self._targets]

    def _edit(self, target: targets.Target) -> Edit:
        program, path = self._head, target.path
        outline = program.outline(path)
        found = target.definition or outline.module
        symbol = Symbol(path, outline.holder(found))
        public = program.is_public(Symbol(path, found))
        row = Changed(found.name, path, found.line, "body", found.kind, target.route, public=public)
        inside = (each for each in outline.code() if each.name.startswith(found.name + "."))
        members = [Symbol(path, each) for each in (inside if target.definition else outline.code())]
        return Edit(row, symbol, symbol, found.line, tuple((each, each) for each in members))

    def _select(self, selector: Selector) -> None:
        for edit in self._edits:
            selector.add_target(edit.row.path, edit.row.name)

    def _edited(self, paths: list[str]) -> list[str]:
        return self._unread([])

    def _unread(self, edits: list[Edit]) -> list[str]:
        return sorted({target.path for target in self._targets})

    def report(self, depth: int) -> Report:
        base = self._head.tree.commit or self._head.ws.repo.resolve("HEAD") or "empty"
        return replace(super().report(depth), base=base, targets=self._texts)


def _levels(changed: list[Changed]) -> dict[str, str]:
    paths = {row.path for row in changed if not language_of(row.path).is_document}
    found = {dialect_of(p) or p.rpartition(".")[2]: level_of(p) for p in paths if "." in p}
    return {name: "full" if found[name] == "full" else "basic" for name in sorted(found)}

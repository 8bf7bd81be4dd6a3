"""Where each test file starts, and from there the table of what it reaches."""

from collections import defaultdict
from collections.abc import Iterator

from freshgraph.impact import implicit
from freshgraph.impact.conventions import suggests_test
from freshgraph.impact.entries import Entries
from freshgraph.impact.flow import Node
from freshgraph.impact.project import Project
from freshgraph.impact.reach import Reach
from freshgraph.impact.wiring import (
    AT_IMPORT,
    BLIND,
    DYNAMIC,
    EVERY,
    PACKAGE,
    SCRIPT,
    SPAWNS,
    Wiring,
)
from freshgraph.outline import MODULE, family_of


def compute(project: Project) -> Reach:
    reach = Reach(project.tests, [], {}, {})
    wiring = Wiring(project)
    flow, entries = wiring.flow, wiring.entries
    project.program.load(project.tests)
    around: set[str] = set()
    for bit, path in enumerate(project.tests):
        for node in _own(project, path):
            flow.mark(node, 1 << bit)
        for other in entries.around_test(path):
            around.add(other)
            flow.mark((other, MODULE if other.endswith(".py") else EVERY), 1 << bit)
    for path in around:
        for definition in filter(implicit.is_shared_fixture, project.program.outline(path).code()):
            flow.mark((path, definition.name), reach.shared)
    masks = flow.solve()
    if SPAWNS in masks:
        for node in _programs(project, entries):
            flow.mark(node, reach.spawned)
        masks = flow.solve()
    _fill(reach, masks)
    return reach


def _own(project: Project, path: str) -> Iterator[Node]:
    if family_of(path) == "rust" and not suggests_test(path):
        yield from ((path, each.name) for each in project.program.outline(path).code() if each.test)
    else:
        yield path, EVERY


def _programs(project: Project, entries: Entries) -> Iterator[Node]:
    """Any module may be imported or run as a script."""
    for path in project.visible.files:
        if path.endswith(".py") and not suggests_test(path):
            yield path, SCRIPT
    yield from ((path, name or EVERY) for path, name in entries.programs())


def _fill(reach: Reach, masks: dict[Node, int]) -> None:
    numbers: dict[int, int] = {}
    merged: dict[Node, int] = defaultdict(int)
    for (path, name), mask in masks.items():
        if path:
            merged[path, name.removeprefix(AT_IMPORT)] |= mask
    for (path, name), mask in merged.items():
        if not name.endswith((EVERY, PACKAGE, SCRIPT)):
            reach.files.setdefault(path, {})[name] = numbers.setdefault(mask, len(numbers))
    for name, node in (("spawns", SPAWNS), ("blind", BLIND), ("dynamic", DYNAMIC)):
        reach.events[name] = numbers.setdefault(masks.get(node, 0), len(numbers))
    reach.masks.extend(f"{mask:x}" for mask in numbers)

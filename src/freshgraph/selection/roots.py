"""Where each test file starts, and from there the table of what it reaches."""

import re
from collections.abc import Iterator

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import family_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.outline.name_index import words_of
from freshgraph.selection import implicit, nodes
from freshgraph.selection.call_graph import Wiring
from freshgraph.selection.dynamic_imports import is_apart
from freshgraph.selection.harness import Harness
from freshgraph.selection.nodes import AT_IMPORT, EVERY, PACKAGE, SCRIPT, suggests_test
from freshgraph.selection.reach import Reach
from freshgraph.selection.reachability import Node

_STRING = re.compile(r"""("{3}|'{3})(.*?)\1|(?:(["'])(?:\\.|(?!\3)[^\\\n])*\3\s*)+""", re.DOTALL)


def compute(project: CodeIndex) -> Reach:
    reach = Reach(project.tests, [], {}, {})
    wiring = Wiring(project)
    flow, harness = wiring.flow, Harness(project, wiring.named)
    project.load(project.tests)
    around: set[str] = set()
    for bit, path in enumerate(project.tests):
        before = list(harness.around(path))
        around.update(other for other, _ in before)
        for node in (*_own(project, path), *before):
            flow.mark(node, 1 << bit)
    if flow.may_reach(nodes.SPAWNS):
        for node in _programs(project, wiring):
            flow.mark(node, reach.spawned)
    masks = flow.solve()
    code = ((path, each) for path in around for each in project.outline(path).code())
    shared = ((path, each.name) for path, each in code if implicit.is_shared_fixture(each))
    for node in flow.beyond(shared, lambda node: node[1] == MODULE):
        masks[node] = masks.get(node, 0) | reach.shared
    _fill(reach, masks)
    return reach


def _own(project: CodeIndex, path: str) -> Iterator[Node]:
    if family_of(path) == "rust" and not suggests_test(path):
        yield from ((path, each.name) for each in project.outline(path).code() if each.test)
    else:
        yield path, EVERY


def _programs(project: CodeIndex, wiring: Wiring) -> Iterator[Node]:
    """A new Python can import any module, run it as a script, or run code from a test's string."""
    yield from wiring.named.programs()
    for path in wiring.named.modules:
        code = (Symbol(path, each) for each in project.outline(path).code())
        if not suggests_test(path):
            yield from () if is_apart(path) else [(path, SCRIPT)]
        elif any(map(wiring.escapes.starts_python, code)):
            texts = (match[0] for match in _STRING.finditer(project.text(path)))
            inline = (text.replace("\\n", " ") for text in texts if "import " in text)
            for word in {word for text in inline for word in words_of(text)}:
                yield from (nodes.name_event(word), nodes.member_event(word))


def _fill(reach: Reach, masks: dict[Node, int]) -> None:
    numbers: dict[int, int] = {}
    for path, written in masks:
        if path and not written.endswith((EVERY, PACKAGE, SCRIPT)):
            name = written.removeprefix(AT_IMPORT)
            mask = masks.get((path, name), 0) | masks.get((path, AT_IMPORT + name), 0)
            reach.files.setdefault(path, {})[name] = numbers.setdefault(mask, len(numbers))
    for event in (nodes.SPAWNS, nodes.FORKS, nodes.BLIND, nodes.DYNAMIC):
        reach.events[event[1]] = numbers.setdefault(masks.get(event, 0), len(numbers))
    reach.masks.extend(f"{mask:x}" for mask in numbers)

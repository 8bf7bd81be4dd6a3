"""Where each test file starts, and from there the table of what it reaches."""

from freshgraph.index.code_index import CodeIndex
from freshgraph.index.reuse import Results
from freshgraph.languages import nodes
from freshgraph.languages.nodes import AT_IMPORT, EVERY, PACKAGE, SCRIPT, Node
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.outline import MODULE
from freshgraph.paths import ancestors
from freshgraph.selection.file_edges import FileEdges, Replay
from freshgraph.selection.reach import FORMAT, Reach, load_reach, save_reach
from freshgraph.selection.reachability import ReachabilitySolver


def reach_of(index: CodeIndex) -> Reach:
    """The table of a tree, from the store if it is there."""
    reach = load_reach(index)
    if reach is None:
        results = Results(index, "reach", FileEdges(index), FORMAT)
        reach = Reach(*results.get("table", _solve).value())
        save_reach(index, reach)
    return reach


def _solve(index: CodeIndex, edges: FileEdges) -> Reach:
    reach = Reach(index.tests, [], {}, {}, [])
    all_rules = index.all_selection_rules()

    def expand(node: Node) -> None:
        path, name = node
        if node == nodes.DYNAMIC:
            for other, word in (each for rules in all_rules for each in rules.loadable()):
                solver.gate(node, nodes.string_event(word) if word else node, (other, EVERY))
        elif path:
            if name not in (MODULE, EVERY, PACKAGE) and not name.startswith(AT_IMPORT):
                solver.edge(node, (path, MODULE))
            replay.expand(node)

    solver = ReachabilitySolver(expand)
    replay = Replay(edges, solver)
    for rules in all_rules:
        rules.add_tree_edges(solver)
    below: dict[tuple[SelectionRules, str], int] = {}  # the tests of a language under a folder
    for bit, test in enumerate(index.tests):
        rules = index.selection_rules(test)
        for node in rules.test_roots(test):
            solver.mark(node, 1 << bit)
        for folder in ancestors(test):
            below[rules, folder] = below.get((rules, folder), 0) | 1 << bit
    shared: list[Node] = []
    for (rules, folder), mask in below.items():
        for path, name in rules.harness(folder):
            solver.mark((path, name), mask)
            if path:
                code = index.outline(path).code()
                shared += ((path, each.name) for each in code if rules.is_shared_setup(each))
    if solver.may_reach(nodes.SPAWNS):
        for rules in all_rules:
            for node in rules.programs():
                solver.mark(node, reach.spawned)
    masks = solver.solve()
    for node in solver.beyond(shared, lambda node: node[1] == MODULE):
        masks[node] = masks.get(node, 0) | reach.shared
    _fill(reach, masks)
    return reach


def _fill(reach: Reach, masks: dict[Node, int]) -> None:
    numbers: dict[int, int] = {}
    for path, written in masks:
        if path and not written.endswith((EVERY, PACKAGE, SCRIPT)):
            name = written.removeprefix(AT_IMPORT)
            mask = masks.get((path, name), 0) | masks.get((path, AT_IMPORT + name), 0)
            reach.files.setdefault(path, {})[name] = numbers.setdefault(mask, len(numbers))
        elif spot := nodes.blind_spot((path, written)):
            reach.blind.append((spot, numbers.setdefault(masks[path, written], len(numbers))))
    for event in (nodes.SPAWNS, nodes.FORKS, nodes.DYNAMIC, nodes.READS_DOCS, nodes.RUNS_DOCS):
        reach.events[event[1]] = numbers.setdefault(masks.get(event, 0), len(numbers))
    reach.masks.extend(f"{mask:x}" for mask in numbers)

"""Changes to files that only Graphify reads. Its nodes have no spans, so a file is one row."""

from collections.abc import Iterator

from freshgraph.impact.changes.edits import Edit
from freshgraph.impact.changes.lines import first_difference
from freshgraph.impact.model import Change, Changed
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.graph_edges import name_of
from freshgraph.languages.registry import language_of
from freshgraph.outline import MODULE


def graph_only_changes(base: CodeIndex, head: CodeIndex, paths: list[str]) -> Iterator[Edit]:
    for path in paths:
        language = language_of(path)
        if not language.uses_graph or language.level != "none":
            continue
        nodes = head.graph.snapshot.nodes_in(path)
        old, new = _code(base.text(path)), _code(head.text(path))
        if not nodes or [text for _, text in old] == [text for _, text in new]:
            continue
        change: Change = "body"
        if not old:
            change = "added"
        elif not new:
            change = "removed"
        line = first_difference(old, new, 1)
        whole = head.graph.stand_in(path, MODULE)
        inside = (head.graph.stand_in(path, name) for name in sorted(set(map(name_of, nodes))))
        members = tuple((each, each) for each in inside)
        yield Edit(Changed(MODULE, path, line, change, "module"), whole, whole, line, members)


def _code(text: str) -> list[tuple[int, str]]:
    lines = enumerate(text.splitlines(), 1)
    return [(number, "".join(line.split())) for number, line in lines if line.strip()]

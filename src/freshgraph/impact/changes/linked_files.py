"""Changes to files that are no code, but that code renders or imports. A file is one row."""

from collections.abc import Iterator

from freshgraph.impact.changes.edits import Edit
from freshgraph.impact.changes.lines import first_difference
from freshgraph.impact.model import Change, Changed
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import language_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE


def linked_file_changes(base: CodeIndex, head: CodeIndex, paths: list[str]) -> Iterator[Edit]:
    for path in paths:
        if language_of(path).level != "none" or language_of(path).uses_graph:
            continue
        index = head if path in head.files else base
        whole = Symbol(path, index.outline(path).module)
        if not index.references_to(whole, graph=False):
            continue
        before = whole if path in base.files else None
        after = whole if path in head.files else None
        change: Change = "body"
        if not (before and after):
            change = "added" if after else "removed"
        old, new = (list(enumerate(each.text(path).splitlines(), 1)) for each in (base, head))
        line = first_difference(old, new, 1)
        yield Edit(Changed(MODULE, path, line, change, "module"), before, after, line)

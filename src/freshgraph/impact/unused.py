"""Private symbols whose last use a change removed."""

import re
from collections.abc import Iterator

from freshgraph.impact.changes.edits import Edit
from freshgraph.impact.model import Unused
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.target import Symbol


def find_unused(base: CodeIndex, head: CodeIndex, edits: list[Edit]) -> list[Unused]:
    let_go = {symbol.key: symbol for edit in edits for symbol in _let_go(base, edit)}
    rows = []
    for path, old in let_go.values():
        for symbol in head.symbols(path, old.name)[:1]:
            if _is_private(head, symbol) and not _is_used(head, symbol):
                rows.append(Unused(old.name, path, symbol.definition.line))
    return sorted(rows, key=lambda row: (row.path, row.line))


def _let_go(base: CodeIndex, edit: Edit) -> Iterator[Symbol]:
    """What the edited code used in the base, by a name that it no longer has."""
    for before, after in edit.pairs:
        if before is None or base.outline(before.path).level != "full":
            continue
        lost = {*before.definition.names, *before.definition.attributes}
        if after:
            lost -= {*after.definition.names, *after.definition.attributes}
        for name in lost:
            for use in before.definition.uses_of(name):
                yield from base.resolve(*before, use).symbols


def _is_private(head: CodeIndex, symbol: Symbol) -> bool:
    """Whether only a use of its name can put it to work."""
    path, definition = symbol
    if definition.exported or definition.local or head.kind(path) != "source":
        return False
    if definition.kind in ("attribute", "module") or definition.decorators:
        return False
    owner = head.owner(symbol) if definition.parent else None
    # A base class from outside may call any method.
    return owner is None or not (definition.bases or head.ancestors(owner)[1])


def _is_used(head: CodeIndex, symbol: Symbol) -> bool:
    path, definition = symbol
    if head.outline(path).problem or head.references_to(symbol, guesses=True, graph=False):
        return True
    # A string, a macro or an export can name it where no reference is recorded.
    lines = head.text(path).split("\n")
    del lines[definition.start - 1 : definition.end]
    if re.search(rf"(?<!\w){re.escape(definition.short)}(?!\w)", "\n".join(lines)):
        return True
    others = set(head.mentions.using(definition.short)) - {path}
    return bool(others - set(head.mentions.defining(definition.short)))

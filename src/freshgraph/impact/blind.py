"""The lines at which a chain of dependents may go on, though no reference shows it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from freshgraph.impact.changes.edits import Edit
from freshgraph.impact.model import Affected, Blind
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.references import is_distinctive
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.paths import base_name

_MOST_SYMBOLS = 50
_MOST_GUESSES = 20  # of one symbol; past that, its name is too common to tell anything
_LINES_FOR_EACH = 3


def find_blind(
    head: CodeIndex, edits: Sequence[Edit], affected: Sequence[Affected], depth: int
) -> list[Blind]:
    """For the changed symbols and their files, and for the nearest of their callers."""
    changed = [edit.after for edit in edits if edit.after and edit.row.change != "docs"]
    files = [Symbol(path, head.outline(path).module) for path, _ in changed]
    callers = [
        symbol
        for row in affected[:_MOST_SYMBOLS]
        if row.depth < depth and row.relation == "calls"
        for symbol in head.symbols(row.path, row.name)[:1]
    ]
    symbols = {each.key: each for each in (*changed, *files, *callers) if _is_followed(head, each)}
    passed = {step for row in affected for step in row.via}
    rows: dict[tuple[str, int], Blind] = {}
    for symbol in islice(symbols.values(), _MOST_SYMBOLS):
        is_changed = symbol in changed or symbol in files
        spots = _guessed(head, symbol, is_changed)
        if is_changed or symbol.key not in passed:
            spots = chain(_computed(head, symbol), spots)
        for row in islice(spots, _LINES_FOR_EACH):
            rows.setdefault((row.path, row.line), row)
    return list(rows.values())


def _is_followed(head: CodeIndex, symbol: Symbol) -> bool:
    return head.outline(symbol.path).level == "full" and head.is_shipped(symbol.path)


def _computed(head: CodeIndex, symbol: Symbol) -> Iterator[Blind]:
    path, definition = symbol
    if definition.name == MODULE:
        reason = f"it imports a computed name, which may be `{base_name(path)}`"
    else:
        reason = f"it looks up a computed name, which may be `{definition.name}`"
    for use in head.selection_rules(path).computed_uses(symbol):
        if use.source.key != symbol.key and _is_shipped(head, use):
            yield Blind(use.source.path, use.line, reason)


def _guessed(head: CodeIndex, symbol: Symbol, is_changed: bool) -> Iterator[Blind]:
    path, definition = symbol
    if definition.kind != "method":
        return
    # Common names are called on all kinds of values, so a guess is only worth a line where the
    # chain would end without it, or where the value is named after the class.
    uses = head.references_to(symbol, guesses=True, graph=False)
    uses = [use for use in uses if _is_shipped(head, use)]
    guesses = [use for use in uses if use.confidence == "guess" and use.kind == "calls"]
    is_telling = is_changed or is_distinctive(definition.short.strip("_"), path)
    is_end = is_telling and all(use.confidence == "guess" for use in uses)
    reason = f"it calls a method on a value of unknown type, which may be `{definition.name}`"
    guesses = guesses[:_MOST_GUESSES]
    if not is_end:
        # Only a file that knows the class is likely to name a value after it.
        owner = definition.parent.rpartition(".")[2]
        knows = {path, *head.mentions.using(owner)} if guesses else set()
        guesses = [use for use in guesses if use.source.path in knows]
    head.texts({use.source.path for use in guesses})  # one read for them all
    for use in guesses:
        if is_end or _is_named_after_class(head, use):
            yield Blind(use.source.path, use.line, reason)


def _is_named_after_class(head: CodeIndex, use: Reference) -> bool:
    method = use.target.definition
    call = re.escape(f"{method.parent.rpartition('.')[2]}.{method.short}".replace("_", ""))
    line = "".join(head.text(use.source.path).split("\n")[use.line - 1 : use.line])
    return re.search(rf"{call}\b", line.replace("_", ""), re.IGNORECASE) is not None


def _is_shipped(head: CodeIndex, use: Reference) -> bool:
    return head.is_shipped(use.source.path) and not head.is_test_code(use.source)

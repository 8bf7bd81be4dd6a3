"""From what was passed as a handler or as middleware to the code that it stands for."""

from freshgraph.languages.framework import EntryKind, EntryPoint, Span
from freshgraph.languages.program import Program
from freshgraph.languages.routing.values import Attribute, Closure, Named, Value, pieces
from freshgraph.languages.target import Symbol
from freshgraph.outline.name_index import words_of


def entry_point(
    program: Program, kind: EntryKind, label: str, handler: Value, others: list[Value], at: Span
) -> EntryPoint:
    """`others` is what runs besides the handler, and `at` is the call that registers it."""
    symbols, spans = _code_in([handler, *others])
    registered = at
    for piece in sorted(pieces(handler), key=_is_no_function):
        if isinstance(piece, Named | Closure) and piece.symbol:
            return EntryPoint(
                kind, label, piece.symbol, piece.symbol.definition.line, symbols, spans, at
            )
        if isinstance(piece, Closure):
            at = piece.span
            break
    else:
        # The handler is another package's, and only its arguments are ours.
        spans += (at,)
    holder = Symbol(at.path, program.outline(at.path).at(at.first))
    return EntryPoint(kind, label, holder, at.first, symbols, spans, registered)


def _is_no_function(piece: Value) -> bool:
    return isinstance(piece, Named) and piece.symbol.definition.kind in ("variable", "attribute")


def _code_in(values: list[Value]) -> tuple[tuple[Symbol, ...], tuple[Span, ...]]:
    """The definitions among some values, and the lines of the code that is no definition."""
    symbols: list[Symbol] = []
    spans: list[Span] = []
    pending = list(pieces(values))
    for piece in pending:  # it grows by the local functions that a local function uses
        if isinstance(piece, Named):
            symbols.append(piece.symbol)
        elif isinstance(piece, Attribute):
            spans.append(piece.span)
        elif isinstance(piece, Closure):
            if piece.symbol and not piece.symbol.definition.local:
                symbols.append(piece.symbol)
            else:
                spans.append(piece.span)
                pending += [each for each in _captured(piece) if each not in pending]
    return tuple(dict.fromkeys(symbols)), tuple(dict.fromkeys(spans))


def _captured(closure: Closure) -> list[Named | Closure]:
    """The functions that a closure takes from the variables of the functions around it."""
    captured: list[Named | Closure] = []
    for word in dict.fromkeys(words_of((closure.function.node.text or b"").decode())):
        frame = closure.frame.declaring(word)
        value = frame.variables[word] if frame and frame.parent else None
        if isinstance(value, Named | Closure):
            captured.append(value)
    return captured

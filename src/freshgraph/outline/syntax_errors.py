"""Confining a syntax error to the definition or the statement that holds it."""

from tree_sitter import Node

from freshgraph.outline.model import Definition, Outline
from freshgraph.outline.name_index import words_of
from freshgraph.outline.nodes import last_line_of, line_of

_MOST_ERRORS = 50  # with more, the whole file counts as unparsed
_SELF_CONTAINED = ("function", "method", "test")


def mark_errors(outline: Outline, root: Node, text: str) -> Outline:
    """Set `problem` and `unparsed_words`, and flag the definitions that were hit as "unparsed"."""
    errors = _errors(root)
    lines = text.split("\n")
    words: set[str] = set() if len(errors) <= _MOST_ERRORS else {"*"}
    spans = [] if len(errors) <= _MOST_ERRORS else [(1, len(lines))]
    for error, statement in errors[:_MOST_ERRORS]:
        holder = outline.holder(outline.at(line_of(error)))
        is_contained = holder.kind in _SELF_CONTAINED and last_line_of(error) <= holder.end
        first, last = line_of(statement), last_line_of(statement)
        if is_contained:
            first, last = holder.start, holder.end
        region = "\n".join(lines[first - 1 : last])
        words.update(words_of(region))
        if not is_contained and "*" in region:  # it may be an import of every name
            words.add("*")
        spans.append((first, last))

    def flagged(definition: Definition) -> Definition:
        if any(first <= definition.end and definition.start <= last for first, last in spans):
            return definition._replace(flags=f"{definition.flags} unparsed".strip())
        return definition

    return outline._replace(
        problem=f"syntax error at line {line_of(_innermost(root))}",
        module=flagged(outline.module),
        definitions=list(map(flagged, outline.definitions)),
        unparsed_words=" ".join(sorted(words)),
    )


def damaged_bytes(root: Node) -> int:
    """How many bytes the errors of a tree cover. A token that is missing counts as one."""
    if not root.has_error:
        return 0
    return sum(max(1, error.end_byte - error.start_byte) for error, _ in _errors(root))


def _errors(root: Node) -> list[tuple[Node, Node]]:
    """Each outermost error, with the statement at the top of the file that holds it."""
    errors = []
    pending = [(root, root)]
    while pending:
        node, statement = pending.pop()
        inner = [child for child in node.children if child.has_error]
        if node.is_error or not inner:
            errors.append((node, statement))
        else:
            pending += [(child, child if node == root else statement) for child in inner]
    return errors


def _innermost(node: Node) -> Node:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node

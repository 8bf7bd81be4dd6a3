"""Small questions about syntax nodes."""

from tree_sitter import Node


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def last_line_of(node: Node) -> int:
    row, column = node.end_point
    return max(row + 1 if column else row, line_of(node))


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def child(node: Node | None, *kinds: str) -> Node | None:
    return next((found for found in node.children if found.type in kinds), None) if node else None


def parts(node: Node | None) -> list[Node]:
    """The named children of a node, without comments."""
    return [found for found in node.named_children if not found.is_extra] if node else []

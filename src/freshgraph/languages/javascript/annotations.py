"""TypeScript: from a declared type to the receiver chain for a value of it."""

from tree_sitter import Node

from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import field, parts
from freshgraph.outline.scopes import called, joined

# It reads as unknown, so that a function named `string` is not taken for the type.
PRIMITIVE = f"{UNKNOWN}primitive"

_TRANSPARENT = ("type_annotation", "parenthesized_type", "readonly_type")
_NAMES = ("type_identifier", "nested_type_identifier")
_EMPTY = (b"undefined", b"null")
# By a generic type's name: its wrapper, and which of its arguments is inside.
_WRAPPERS = {
    "Array": ("<list>", 0),
    "ReadonlyArray": ("<list>", 0),
    "Set": ("<set>", 0),
    "ReadonlySet": ("<set>", 0),
    "Iterable": ("<set>", 0),
    "Map": ("<map>", 1),
    "ReadonlyMap": ("<map>", 1),
    "WeakMap": ("<map>", 1),
    "Record": ("<record>", 1),
    "Promise": ("<awaitable>", 0),
}
_MOST_DEPTH = 6


def instance_chain(node: Node | None, depth: int = 0) -> str:
    if node is None or depth > _MOST_DEPTH:
        return UNKNOWN
    if node.type == "this_type":
        return "this"
    if node.type == "predefined_type" and _text(node) in ("boolean", "number", "string"):
        return PRIMITIVE
    if node.type in _NAMES:
        name = _text(node)
        return called(name) if all(map(_is_name, name.split("."))) else UNKNOWN
    inner = [part for part in parts(node) if part.text not in _EMPTY]
    if node.type in (*_TRANSPARENT, "union_type") and len(inner) == 1:
        return instance_chain(inner[0], depth + 1)
    if node.type == "array_type" and inner:
        return joined(instance_chain(inner[0], depth + 1), "<list>")
    if node.type == "generic_type":
        return _generic(node, depth)
    return UNKNOWN


def property_type(annotation: Node | None, name: str) -> Node | None:
    """The declared type of a property of a type that is written in place: `{ name: Type }`."""
    for literal in parts(annotation):
        for member in parts(literal) if literal.type == "object_type" else ():
            if member.type == "property_signature" and _text(field(member, "name")) == name:
                return field(member, "type")
    return None


def _generic(node: Node, depth: int) -> str:
    name, arguments = field(node, "name"), parts(field(node, "type_arguments"))
    if _text(name) == "Readonly" and arguments:
        return instance_chain(arguments[0], depth + 1)
    wrapper, position = _WRAPPERS.get(_text(name), ("", 0))
    if wrapper and position < len(arguments):
        element = instance_chain(arguments[position], depth + 1)
        if element != UNKNOWN:
            return joined(element, wrapper)
    return instance_chain(name, depth + 1)


def _text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def _is_name(text: str) -> bool:
    return text.replace("$", "_").isidentifier()

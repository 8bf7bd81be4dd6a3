"""Every other language: definitions, spans and hashes, from a table of node types.

Each word of code is recorded as a bare name that is read, since nothing more is known.
"""

import re

from tree_sitter import Node

from freshgraph.outline.model import Kind
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.outline.walker import Walker

_C: dict[Kind, str] = {
    "function": "function_definition",
    "class": "struct_specifier union_specifier enum_specifier class_specifier",
    "type": "type_definition alias_declaration",
    "macro": "preproc_def preproc_function_def",
    "module": "namespace_definition",
}
_DEFINITIONS: dict[str, dict[Kind, str]] = {
    "bash": {"function": "function_definition"},
    "c": _C,
    "cpp": _C,
    "objc": {
        **_C,
        "function": "function_definition method_definition method_declaration",
        "class": _C["class"] + " class_interface class_implementation",
        "interface": "protocol_declaration",
    },
    "elixir": {
        "function": "def defp defmacro defmacrop defguard",
        "class": "defmodule defprotocol",
    },
    "fortran": {
        "function": "function subroutine program",
        "class": "derived_type_definition",
        "module": "module",
    },
    "groovy": {
        "function": "method_declaration function_definition constructor_declaration",
        "class": "class_declaration enum_declaration",
        "interface": "interface_declaration",
    },
    "julia": {
        "function": "function_definition macro_definition",
        "class": "struct_definition abstract_definition",
        "module": "module_definition",
    },
    "kts": {"function": "function_declaration", "class": "class_declaration object_declaration"},
    "lua": {"function": "function_declaration"},
    "php": {
        "function": "function_definition method_declaration",
        "class": "class_declaration enum_declaration",
        "interface": "interface_declaration trait_declaration",
    },
    "powershell": {
        "function": "function_statement class_method_definition",
        "class": "class_statement enum_statement",
    },
    "ruby": {"function": "method singleton_method", "class": "class module"},
    "scala": {
        "function": "function_definition function_declaration",
        "class": "class_definition object_definition enum_definition",
        "interface": "trait_definition",
    },
    "swift": {
        "function": "function_declaration protocol_function_declaration init_declaration",
        "class": "class_declaration",
        "interface": "protocol_declaration",
    },
    "verilog": {
        "function": "function_body_declaration task_body_declaration",
        "class": "module_declaration class_declaration interface_declaration package_declaration",
    },
    "zig": {"function": "function_declaration test_declaration"},
}
_NAME = re.compile(r"identifier$|^(?:name|word|constant|alias|\w+_name)$")
_WORD = re.compile(r"[^\W\d][\w-]*[?!]?")
_QUALIFIER = re.compile(r"(?<=\w)(?:::|[.:])(?=[\w~])")
_BODY = re.compile(r"body$|block$|^compound_statement$|declaration_list$")
_NOT_NAMES = re.compile(r"modifier|attribute|annotation|comment|method_type|data_type|parameter")


class Reader(Walker):
    LEVEL = "basic"
    LAYOUT = frozenset(";\n")

    def __init__(self, language: str, source: bytes) -> None:
        super().__init__(language, source)
        table = _DEFINITIONS[language].items()
        self._kinds = {node: kind for kind, nodes in table for node in nodes.split()}

    def other(self, node: Node) -> None:
        if "comment" in node.type:
            self.note(node)
        elif not node.child_count:
            self._leaf(node)
        elif not self._definition(node):
            self._children(node, node.children)

    def _leaf(self, node: Node) -> None:
        text = self.text(node)
        if "string" in node.type:
            self.literal(text.strip("\"'"))
        elif _NAME.search(node.type) and _WORD.fullmatch(text):
            self.use(node)
        else:
            self.tokens.append(text.strip())

    def _children(self, node: Node, children: list[Node], name: Node | None = None) -> None:
        """Visit children, and the text between them that some grammars leave unnamed."""
        end = node.start_byte if not children or children[0] == node.child(0) else None
        for part in children:
            if end is not None:
                self._gap(end, part.start_byte, node)
            end = part.end_byte
            if name and part.start_byte <= name.start_byte and name.end_byte <= end:
                self._children(part, [] if part == name else part.children, name)
            elif part.is_named:
                self.visit(part)
            elif part.type not in self.LAYOUT:
                self.tokens.append(self.text(part))
        if end is not None and children and children[-1].next_sibling is None:
            self._gap(end, node.end_byte, node)

    def _gap(self, start: int, end: int, node: Node) -> None:
        if start < end:
            text = self.source[start:end].decode("utf-8", "replace")
            self.tokens += [text] if "string" in node.type else text.split()

    def _definition(self, node: Node) -> bool:
        key, header = node.type, node
        if self.language == "elixir":
            key = self.text(field(node, "target")) if key == "call" else ""
            header = child(node, "arguments") or node
        word = self._kinds.get(key)
        if word is None:
            return False
        body = field(node, "body") or next((p for p in parts(node) if _BODY.search(p.type)), None)
        name = _name(header)
        if name is None or (key.endswith("_specifier") and body is None):
            return False
        member = word == "function" and self.draft.kind in ("class", "interface")
        kind: Kind = "method" if member else word
        children = node.children
        first_line = [part for part in children if part.start_point[0] <= name.end_point[0]]
        split = children.index(body) if body and body.start_byte > name.start_byte else None
        split = len(first_line) if split is None else split
        text = self.flat(name)
        *outer, short = _QUALIFIER.split(text) if word == "function" else [text]
        around = [] if self.draft is self.module else [self.draft.name]
        parent = ".".join([*around, *outer])
        with self.define(short, "method" if outer else kind, node, parent) as draft:
            draft.line = line_of(name)
            if not children[split:]:  # all on one line, with no body that the grammar names
                self.tokens = draft.body
            self._children(node, children[:split], name)
            self.begin_body(node, children[split] if children[split:] else None)
            draft.signature = draft.signature.rstrip(" {=")
            if "private" not in draft.signature.split() and key not in ("defp", "defmacrop"):
                draft.flags.add("exported")
            with self.scoped("function" if word == "function" else "members"):
                self._children(node, children[split:])
        return True


def _name(node: Node, depth: int = 0) -> Node | None:
    """The name that a definition gives: its `name`, or else its first identifier."""
    if named := field(node, "name"):
        return node if node.type == "qualified_identifier" else named
    if inner := field(node, "declarator"):
        return _name(inner, depth + 1) or inner
    if depth and (_NAME.search(node.type) or node.type == "string"):
        return node
    for part in parts(node) if depth < 6 else ():
        skipped = _NOT_NAMES.search(part.type) or part.type in ("compound_statement", "block")
        if not skipped and not part.type.endswith("_list") and (found := _name(part, depth + 1)):
            return found
    return None

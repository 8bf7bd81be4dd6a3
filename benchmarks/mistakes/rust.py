"""Mistakes in Rust, judged by `cargo check`. The project's dependencies must be at hand."""

import re
from collections.abc import Callable

from mistakes.compiled import (
    CompilerJudge,
    Seeds,
    field,
    prepended,
    text_of,
    with_text,
    without_last,
)
from tree_sitter import Node

CHECKER = "cargo check"


class Judge(CompilerJudge):
    ERROR = re.compile(r"^(\S+\.rs):(\d+):\d+: error(.*)", re.MULTILINE)

    def output(self) -> str:
        options = (
            "--offline",
            "--workspace",
            "--all-targets",
            "--keep-going",
            "--message-format=short",
        )
        return self.run("cargo", "check", *options)


_seeds = Seeds("rust", r"(?:.*/)?src/.*\.rs")
_name = field("name")


def _is_member(node: Node) -> bool:
    holder = node.parent and node.parent.parent
    return holder is not None and holder.type in ("impl_item", "trait_item")


def _function_name(node: Node) -> Node | None:
    return None if _is_member(node) else _name(node)


def _method_name(node: Node) -> Node | None:
    """Of a method that is visible outside its module, and implements no trait."""
    return _name(node) if _is_member(node) and text_of(node).startswith("pub") else None


def _public_name(node: Node) -> Node | None:
    return _name(node) if text_of(node).startswith("pub") else None


def _callee(node: Node) -> Node | None:
    function = node.child_by_field_name("function")
    if re.match(r"(?:std|env|fs|io|mem)::", text_of(function)):
        return None
    return function and (function.child_by_field_name("field") or _name(function) or function)


def _add_parameter(node: Node) -> str | None:
    listed = node.child_by_field_name("parameters")
    if listed is None or not listed.named_children:
        return prepended(node, listed, "_added: u8")
    return with_text(node, listed, text_of(listed)[:-1].rstrip(", \n") + ", _added: u8)")


def _add_item(item: str) -> Callable[[Node], str | None]:
    def change(node: Node) -> str | None:
        body = node.child_by_field_name("body")
        return prepended(node, body, item, "") if text_of(body).startswith("{") else None

    return change


_FUNCTIONS, _METHODS = ("function_item", _function_name), ("function_item", _method_name)

KINDS = {
    "function renamed": _seeds.rename(*_FUNCTIONS),
    "type renamed": _seeds.rename("struct_item enum_item trait_item", _name),
    "method renamed": _seeds.rename(*_METHODS),
    "field or variant renamed": _seeds.rename(
        "field_declaration enum_variant",
        lambda node: _name(node) if node.type == "enum_variant" else _public_name(node),
    ),
    "file not added": _seeds.remove_file,
    "visibility narrowed": _seeds.edit(
        "function_item struct_item field_declaration",
        _public_name,
        lambda node: with_text(node, node.children[0], ""),
    ),
    "parameter added": _seeds.edit("function_item", _name, _add_parameter),
    "field added": _seeds.edit("struct_item", _name, _add_item("added: u8,")),
    "required member added": _seeds.edit("trait_item", _name, _add_item("fn added(&self);")),
    "new call of no such function": _seeds.misuse("call_expression", _callee, _FUNCTIONS),
    "new call of no such method": _seeds.misuse("call_expression", _callee, _METHODS),
    "new call lacks an argument": _seeds.misuse(
        "call_expression",
        _callee,
        ("function_item", _name),
        lambda node: without_last(node, node.child_by_field_name("arguments")),
    ),
}

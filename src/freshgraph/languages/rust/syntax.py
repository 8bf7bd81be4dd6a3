"""Rust as the expressions that finding routes needs."""

import re
from typing import ClassVar

from tree_sitter import Node

from freshgraph.languages.routing import expressions as ex
from freshgraph.languages.routing.expressions import Expression, Syntax, text_of
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.text import word_set

_ROOTS = {"self": "mod", "super": "mod.super"}  # as an outline writes them
_FORMATTED = re.compile(r"(\{\{|\}\}|\{\w*\})")


class RustSyntax(Syntax):
    GRAMMARS: ClassVar[dict[str, str]] = {"rust": "rust"}
    GROUPING = word_set("""
        await_expression expression_statement generic_function generic_type
        parenthesized_expression try_expression
    """)
    CONDITIONAL = word_set("if_expression match_expression while_expression")
    IGNORED = word_set("attribute_item enum_item macro_definition struct_item use_declaration")
    NAMES_PACKAGES = True

    on_type_identifier = on_crate = Syntax.on_identifier
    on_array_expression = on_tuple_expression = on_tuple_pattern = Syntax.items
    on_return_expression = Syntax.on_return_statement

    def on_scoped_identifier(self, node: Node) -> Expression:
        path, name = field(node, "path"), field(node, "name")
        if path is None:
            return self.expression(name)
        if path.type in _ROOTS:
            return ex.Member(ex.Name(_ROOTS[path.type]), text_of(name), line_of(node))
        return self.member(path, name)

    on_scoped_type_identifier = on_scoped_identifier

    def on_field_expression(self, node: Node) -> Expression:
        return self.member(field(node, "value"), field(node, "field"))

    def on_reference_expression(self, node: Node) -> Expression:
        return self.expression(field(node, "value"))

    def on_call_expression(self, node: Node) -> Expression:
        function, listed = field(node, "function"), field(node, "arguments")
        if text_of(function) == "Ok":
            return self.expression(next(iter(parts(listed)), None))
        if text_of(field(function, "field")) in ("as_str", "clone", "to_string", "unwrap"):
            return self.expression(field(function, "value"))
        return self.call(function, listed)

    def on_string_literal(self, node: Node) -> Expression:
        return "".join(map(text_of, parts(node)))

    on_raw_string_literal = on_string_literal

    def on_macro_invocation(self, node: Node) -> Expression:
        template, *given = parts(child(node, "token_tree")) or [node]
        if text_of(field(node, "macro")) != "format" or template.type != "string_literal":
            return None
        pieces: list[Expression] = []
        for piece in _FORMATTED.split(text_of(template)[1:-1]):
            if piece == "{}":
                pieces.append(self.expression(given.pop(0)) if given else None)
            elif piece in ("{{", "}}"):
                pieces.append(piece[0])
            else:
                pieces.append(ex.Name(piece[1:-1]) if _FORMATTED.fullmatch(piece) else piece)
        return ex.Sum(pieces)

    def on_let_declaration(self, node: Node) -> Expression:
        target = field(node, "pattern") or field(node, "name") or field(node, "left")
        value = field(node, "value") or field(node, "right")
        return ex.Assignment(self.expression(target), self.expression(value), line_of(node))

    on_const_item = on_static_item = on_assignment_expression = on_let_declaration

    def on_for_expression(self, node: Node) -> Expression:
        pieces = (field(node, name) for name in ("pattern", "value", "body"))
        return ex.Loop(*self.expressions(pieces))

    def on_function_item(self, node: Node) -> Expression:
        name = field(node, "name")
        parameters = [
            ex.Parameter(text_of(field(part, "pattern")), self.expression(field(part, "type")))
            for part in parts(field(node, "parameters"))
            if part.type != "self_parameter"
        ]
        return ex.Function(
            text_of(name), line_of(name or node), node, parameters, lambda: self._body(node)
        )

    on_closure_expression = on_function_item

    def _body(self, function: Node) -> Expression:
        """A block's last expression is its result."""
        body = field(function, "body")
        *statements, last = self.expressions(parts(body)) or [None]
        if body and body.type == "block":
            return ex.Block([*statements, ex.Return(last)])
        return ex.Return(self.expression(body))

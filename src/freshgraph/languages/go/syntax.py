"""Go as the expressions that finding routes needs."""

from typing import ClassVar

from tree_sitter import Node

from freshgraph.languages.routing import expressions as ex
from freshgraph.languages.routing.expressions import Expression, Syntax, text_of
from freshgraph.outline.calls import SPREAD
from freshgraph.outline.nodes import field, line_of, parts
from freshgraph.text import word_set


class GoSyntax(Syntax):
    GRAMMARS: ClassVar[dict[str, str]] = {"go": "go"}
    GROUPING = word_set("""
        expression_statement literal_element parenthesized_expression pointer_type unary_expression
    """)
    CONDITIONAL = word_set("expression_switch_statement if_statement")
    IGNORED = word_set("import_declaration package_clause type_declaration")

    on_type_identifier = on_package_identifier = Syntax.on_identifier
    on_binary_expression = Syntax.binary

    def on_selector_expression(self, node: Node) -> Expression:
        return self.member(field(node, "operand"), field(node, "field"))

    def on_qualified_type(self, node: Node) -> Expression:
        return self.member(field(node, "package"), field(node, "name"))

    def on_call_expression(self, node: Node) -> Expression:
        return self.call(field(node, "function"), field(node, "arguments"))

    def argument(self, node: Node) -> tuple[str, Expression]:
        if node.type == "variadic_argument":
            return SPREAD, self.expression(next(iter(parts(node)), None))
        return super().argument(node)

    def on_interpreted_string_literal(self, node: Node) -> Expression:
        return text_of(node)[1:-1].replace("\\\\", "\\")

    def on_raw_string_literal(self, node: Node) -> Expression:
        return text_of(node)[1:-1]

    def on_expression_list(self, node: Node) -> Expression:
        listed = parts(node)
        return self.expression(listed[0]) if len(listed) == 1 else self.items(node)

    def on_composite_literal(self, node: Node) -> Expression:
        declared, body = field(node, "type"), field(node, "body")
        if body is None or (declared and declared.type in ("slice_type", "array_type")):
            return self.items(body) if body else None
        return self._record(body)._replace(type=self.expression(declared), line=line_of(node))

    def _record(self, node: Node) -> ex.Record:
        pairs = (parts(part) for part in parts(node) if part.type == "keyed_element")
        return ex.Record([(text_of(pair[0]), self.expression(pair[-1])) for pair in pairs])

    on_literal_value = _record

    def on_short_var_declaration(self, node: Node) -> Expression:
        target, value = self.expressions([field(node, "left"), field(node, "right")])
        return ex.Assignment(target, value, line_of(node))

    on_assignment_statement = on_short_var_declaration

    def on_var_spec(self, node: Node) -> Expression:
        names = [("", self.expression(name)) for name in node.children_by_field_name("name")]
        target = names[0][1] if len(names) == 1 else ex.Items(names)
        return ex.Assignment(target, self.expression(field(node, "value")), line_of(node))

    on_const_spec = on_var_spec

    def on_for_statement(self, node: Node) -> Expression:
        clause = next((part for part in parts(node) if part.type == "range_clause"), None)
        item = next(iter(parts(field(clause, "left"))[1:]), None)
        return ex.Loop(*self.expressions([item, field(clause, "right"), field(node, "body")]))

    def on_function_declaration(self, node: Node) -> Expression:
        name = field(node, "name")
        parameters = [
            ex.Parameter(text_of(each), self.expression(field(part, "type")))
            for part in parts(field(node, "parameters"))
            for each in part.children_by_field_name("name") or [part]
        ]
        body = field(node, "body")
        return ex.Function(
            text_of(name), line_of(name or node), node, parameters, lambda: self.expression(body)
        )

    on_method_declaration = on_func_literal = on_function_declaration

"""Python as the expressions that finding routes needs."""

import re
from typing import ClassVar

from tree_sitter import Node

from freshgraph.languages.routing import expressions as ex
from freshgraph.languages.routing.expressions import Expression, Syntax, text_of
from freshgraph.outline.calls import SPREAD
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.text import word_set

_ENVIRONMENT = ("os.getenv", "os.environ.get", "getenv", "environ.get")


class PythonSyntax(Syntax):
    GRAMMARS: ClassVar[dict[str, str]] = {"python": "python"}
    GROUPING = word_set("await decorator expression_statement parenthesized_expression type")
    CONDITIONAL = word_set("except_clause if_statement match_statement while_statement")
    IGNORED = word_set("future_import_statement import_from_statement import_statement")

    on_list = on_tuple = on_set = Syntax.items
    on_expression_list = on_pattern_list = on_tuple_pattern = Syntax.items
    on_boolean_operator = Syntax.binary

    def on_binary_operator(self, node: Node) -> Expression:
        template = self.expression(field(node, "left")) if child(node, "%") else None
        if not isinstance(template, str):
            return self.binary(node)
        given = self.expression(field(node, "right"))
        values = [each for _, each in given.items] if isinstance(given, ex.Items) else [given]
        first, *rest = re.split(r"%(?:\(\w+\))?[sd]", template)
        pairs = zip([*values, *[None] * len(rest)], rest, strict=False)
        return ex.Sum([first, *(piece for pair in pairs for piece in pair)])

    def on_attribute(self, node: Node) -> Expression:
        return self.member(field(node, "object"), field(node, "attribute"))

    def on_call(self, node: Node) -> Expression:
        function, listed = field(node, "function"), field(node, "arguments")
        arguments = parts(listed)
        if text_of(function) in _ENVIRONMENT and len(arguments) == 2:
            return self.argument(arguments[1])[1]
        method = text_of(field(function, "attribute"))
        owner = field(function, "object")
        if method in ("append", "extend", "insert") and owner and arguments:
            added = ex.Items(
                [(SPREAD if method == "extend" else "", self.expression(arguments[-1]))]
            )
            target = self.expression(owner)
            return ex.Assignment(target, ex.Sum([target, added]), line_of(node))
        return self.call(function, listed)

    def argument(self, node: Node) -> tuple[str, Expression]:
        if node.type == "keyword_argument":
            return text_of(field(node, "name")), self.expression(field(node, "value"))
        if node.type == "list_splat":
            return SPREAD, self.expression(next(iter(parts(node)), None))
        if node.type == "dictionary_splat":
            return "**", None
        return super().argument(node)

    def on_string(self, node: Node) -> Expression:
        pieces: list[Expression] = []
        for part in parts(node):
            if part.type == "interpolation":
                pieces.append(self.expression(field(part, "expression")))
            elif part.type == "string_content":
                pieces.append(_content(part, text_of(node.children[0]).lower()))
        if child(node, "interpolation"):
            return ex.Sum(pieces)
        return pieces[0] if pieces else ""

    def on_concatenated_string(self, node: Node) -> Expression:
        return ex.Sum(self.expressions(parts(node)))

    on_true = on_false = Syntax.source

    def on_dictionary(self, node: Node) -> Expression:
        pairs = (part for part in parts(node) if part.type == "pair")
        fields = [
            (self.expression(field(p, "key")), self.expression(field(p, "value"))) for p in pairs
        ]
        return ex.Record([(key, value) for key, value in fields if isinstance(key, str)])

    def on_conditional_expression(self, node: Node) -> Expression:
        return ex.Choice(self.expressions(parts(node)[::2]))

    def on_assignment(self, node: Node) -> Expression:
        target, value = self.expressions([field(node, "left"), field(node, "right")])
        return ex.Assignment(target, value, line_of(node))

    def on_augmented_assignment(self, node: Node) -> Expression:
        target, value = self.expressions([field(node, "left"), field(node, "right")])
        return ex.Assignment(target, ex.Sum([target, value]), line_of(node))

    def on_for_statement(self, node: Node) -> Expression:
        return ex.Loop(*self.expressions(field(node, name) for name in ("left", "right", "body")))

    def on_list_comprehension(self, node: Node) -> Expression:
        clause = child(node, "for_in_clause")
        pieces = [field(clause, "left"), field(clause, "right"), field(node, "body")]
        return ex.Loop(*self.expressions(pieces))

    def on_decorated_definition(self, node: Node) -> Expression:
        defined = self.expression(field(node, "definition"))
        if not isinstance(defined, ex.Function):
            return defined
        decorators = self.expressions(part for part in parts(node) if part.type == "decorator")
        return defined._replace(node=node, decorators=decorators)

    def on_function_definition(self, node: Node) -> Expression:
        name = field(node, "name") or node
        parameters = [self._parameter(part) for part in parts(field(node, "parameters"))]
        passed = [each for each in parameters if each.name not in ("self", "cls", "")]
        return ex.Function(
            text_of(name), line_of(name), node, passed, lambda: self.expression(field(node, "body"))
        )

    def on_lambda(self, node: Node) -> Expression:
        return ex.Function("", line_of(node), node, [], lambda: None)

    def _parameter(self, node: Node) -> ex.Parameter:
        name = node if node.type == "identifier" else child(node, "identifier")
        declared, default = self.expressions([field(node, "type"), field(node, "value")])
        return ex.Parameter(text_of(name), declared, default)

    def on_class_definition(self, node: Node) -> Expression:
        return ex.Class(text_of(field(node, "name")), self.expression(field(node, "body")))


def _content(node: Node, opening: str) -> str:
    text = text_of(node)
    if "f" in opening:
        text = text.replace("{{", "{").replace("}}", "}")
    return text if "r" in opening else text.replace("\\\\", "\\")

"""JavaScript and TypeScript as the expressions that finding routes needs."""

from typing import ClassVar

from tree_sitter import Node

from freshgraph.languages.javascript.grammars import GRAMMARS
from freshgraph.languages.routing import expressions as ex
from freshgraph.languages.routing.expressions import Expression, Syntax, text_of
from freshgraph.outline.calls import SPREAD
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.text import word_set

_EXPORTS = ("exports", "module.exports")


class JavaScriptSyntax(Syntax):
    GRAMMARS: ClassVar[dict[str, str]] = GRAMMARS
    GROUPING = word_set("""
        as_expression await_expression expression_statement non_null_expression
        parenthesized_expression satisfies_expression template_substitution type_annotation
    """) | {"generic_type"}
    CONDITIONAL = word_set("catch_clause if_statement switch_statement while_statement")
    IGNORED = word_set("import_statement interface_declaration type_alias_declaration")

    on_type_identifier = on_shorthand_property_identifier = Syntax.on_identifier
    on_array = on_array_pattern = Syntax.items
    on_binary_expression = Syntax.binary

    def on_member_expression(self, node: Node) -> Expression:
        return self.member(field(node, "object"), field(node, "property"))

    def on_nested_type_identifier(self, node: Node) -> Expression:
        return self.member(field(node, "module"), field(node, "name"))

    def on_call_expression(self, node: Node) -> Expression:
        function, listed = field(node, "function"), field(node, "arguments")
        first = self.expression(next(iter(parts(listed)), None)) if _is_special(function) else None
        if isinstance(first, str) and text_of(function) in ("require", "import"):
            return ex.Loaded(first)
        owner = field(function, "object")
        if isinstance(first, ex.Function) and owner:
            # Routes are also added in the callbacks of `forEach` and `then`.
            item = ex.Name(first.parameters[0].name) if first.parameters else None
            body = ex.Call(first, [("", item)], line_of(node), line_of(node))
            return ex.Loop(item, self.expression(owner), body)
        return self.call(function, listed)

    def on_new_expression(self, node: Node) -> Expression:
        function, listed = field(node, "constructor"), field(node, "arguments")
        if listed is None:
            return ex.Call(self.expression(function), [], line_of(node), line_of(node))
        return self.call(function, listed)

    def argument(self, node: Node) -> tuple[str, Expression]:
        if node.type == "spread_element":
            return SPREAD, self.expression(next(iter(parts(node)), None))
        return super().argument(node)

    def on_string(self, node: Node) -> Expression:
        return text_of(node)[1:-1].replace("\\\\", "\\")

    on_string_fragment = on_regex = Syntax.source

    def on_template_string(self, node: Node) -> Expression:
        return ex.Sum(self.expressions(parts(node)))

    def on_ternary_expression(self, node: Node) -> Expression:
        return ex.Choice(self.expressions(parts(node)[1:]))

    def on_object(self, node: Node) -> Expression:
        fields = []
        for part in parts(node):
            key = field(part, "key") or field(part, "name") or part
            value = self.expression(field(part, "value") or part)
            if isinstance(value, ex.Function):
                value = value._replace(name="")
            fields.append((text_of(key).strip("\"'"), value))
        return ex.Record(fields)

    def on_enum_declaration(self, node: Node) -> Expression:
        return ex.Class(text_of(field(node, "name")), self.expression(field(node, "body")))

    on_class_declaration = on_abstract_class_declaration = on_enum_declaration

    # Binding names

    def on_variable_declarator(self, node: Node) -> Expression:
        target, value = field(node, "name") or field(node, "property"), field(node, "value")
        if target is None or _is_import(value):  # the outline knows what an import binds
            return None
        if target.type == "object_pattern":
            names = (p for p in parts(target) if p.type == "shorthand_property_identifier_pattern")
            return ex.Block([_bound(text_of(n), self.member(value, n), n) for n in names])
        if target.type == "array_pattern":
            return ex.Assignment(self.expression(target), self.expression(value), line_of(node))
        return _bound(text_of(target), self.expression(value), target)

    on_public_field_definition = on_field_definition = on_variable_declarator
    on_enum_assignment = on_variable_declarator

    def on_assignment_expression(self, node: Node) -> Expression:
        target, value = field(node, "left") or node, self.expression(field(node, "right"))
        if text_of(target) == "module.exports" and isinstance(value, ex.Record):
            # Each property is an export of its own.
            fields = (each for each in value.fields if each[1] != ex.Name(each[0]))
            return ex.Block([_bound(name, each, target) for name, each in fields])
        if text_of(target) == "module.exports":
            return _bound("default", value, target)
        if text_of(field(target, "object")) in _EXPORTS:
            return _bound(text_of(field(target, "property")), value, target)
        return ex.Assignment(self.expression(target), value, line_of(node))

    def on_export_statement(self, node: Node) -> Expression:
        if value := field(node, "value"):
            return _bound("default", self.expression(value), node)
        return self.expression(field(node, "declaration"))

    def on_for_in_statement(self, node: Node) -> Expression:
        return ex.Loop(*self.expressions(field(node, name) for name in ("left", "right", "body")))

    # Functions

    def on_function_declaration(self, node: Node) -> Expression:
        name, body = field(node, "name"), field(node, "body")
        single = field(node, "parameter")
        parameters = [single] if single else parts(field(node, "parameters"))

        def statements() -> Expression:
            code = self.expression(body)
            return code if body and body.type == "statement_block" else ex.Return(code)

        listed = list(map(self._parameter, parameters))
        return ex.Function(text_of(name), line_of(name or node), node, listed, statements)

    on_function_expression = on_arrow_function = on_method_definition = on_function_declaration

    def _parameter(self, node: Node) -> ex.Parameter:
        name = node if node.type == "identifier" else child(node, "identifier")
        default = field(node, "value") or field(node, "right")
        return ex.Parameter(text_of(name), *self.expressions([field(node, "type"), default]))


def _bound(name: str, value: Expression, place: Node) -> Expression:
    """A function takes the name that it is assigned to, as it does in an outline."""
    if isinstance(value, ex.Function):
        return value._replace(name=name, line=max(value.line, line_of(place)))
    return ex.Assignment(ex.Name(name), value, line_of(place))


def _is_special(function: Node | None) -> bool:
    name = text_of(field(function, "property") or function)
    return name in ("require", "import", "forEach", "then")


def _is_import(value: Node | None) -> bool:
    if value and value.type == "member_expression":
        value = field(value, "object")
    return text_of(field(value, "function")) == "require"

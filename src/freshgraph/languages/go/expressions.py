"""Go: expressions, and the types that are written in them.

Besides real calls, two things are recorded as calls of a type. A composite literal has the flag
"literal". A value that is given to a variable or a result of that type has the flag "assigns".
"""

import re

from tree_sitter import Node

from freshgraph.outline.calls import SPREAD, Argument
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import field, parts
from freshgraph.outline.scopes import called, joined
from freshgraph.outline.walker import Walker

_BASIC = re.compile(r"(?:any|bool|byte|error|float\d*|rune|string|u?int\d*)\(\)")
# For each type of collection, its wrapper and the field that holds the type of its elements.
_COLLECTIONS = {
    "slice_type": ("<list>", "element"),
    "array_type": ("<list>", "element"),
    "implicit_length_array_type": ("<list>", "element"),
    "map_type": ("<dict>", "value"),
    "channel_type": ("<channel>", "value"),
}
_TAKES_ONE_VALUE = frozenset(
    {"binary_expression", "if_statement", "index_expression", "literal_element"}
    | {"range_clause", "selector_expression", "send_statement", "unary_expression"}
)


class ValueReader(Walker):
    PUNCTUATED = frozenset({"for_clause"})

    results: tuple[str, ...] = ()  # of the innermost function, as chains

    # Types

    def type_name(self, node: Node | None) -> str:
        """The name of a type without its pointer and its type arguments; "" if it has none."""
        if node is None:
            return ""
        if node.type in ("pointer_type", "parenthesized_type", "generic_type", "type_elem"):
            inner = parts(node)
            is_union = node.type == "type_elem" and len(inner) > 1
            return self.type_name(inner[0]) if inner and not is_union else ""
        if node.type in ("type_identifier", "qualified_type", "identifier", "selector_expression"):
            name = self.flat(node).replace(" ", "")
            return name if all(map(str.isidentifier, name.split("."))) else ""
        return ""

    def instance(self, node: Node | None) -> str:
        """The chain of a value of a type."""
        if node is None or node.type not in _COLLECTIONS:
            return called(self.type_name(node))
        wrapper, key = _COLLECTIONS[node.type]
        element = self.instance(field(node, key))
        return UNKNOWN if _BASIC.fullmatch(element) else joined(element, wrapper)

    def result_chains(self, result: Node | None) -> tuple[str, ...]:
        if result is None:
            return ()
        if result.type != "parameter_list":
            return (self.instance(result),)
        chains = []
        for part in parts(result):
            names = [name for name in part.children_by_field_name("name") if name.is_named]
            chains += [self.instance(field(part, "type"))] * (len(names) or 1)
        return tuple(chains)

    def assigns(self, place: str | None, value: str | None, node: Node) -> None:
        """Record that a value must have the type of a place, which may be an interface."""
        if not place or value in (None, UNKNOWN, place) or _BASIC.fullmatch(place):
            return
        if value and not place.endswith(">"):
            self.add_call(node, place.removesuffix("()"), "assigns").append(Argument("", value))

    # Names

    def on_identifier(self, node: Node) -> str:
        return self.use(node)

    def on_type_identifier(self, node: Node) -> str:
        return self.use(node, code="t")

    def on_package_identifier(self, node: Node) -> str:
        return self.use(node)

    def on_selector_expression(self, node: Node) -> str:
        return self.member(node, field(node, "operand"), field(node, "field"))

    def on_qualified_type(self, node: Node) -> str:
        return self.member(node, field(node, "package"), field(node, "name"), "t")

    # Calls

    def on_call_expression(self, node: Node) -> str:
        function, listed = field(node, "function"), field(node, "arguments")
        values = parts(listed)
        forwards = len(values) == 1 and _unparenthesized(values[0]).type == "call_expression"
        wanted = self._values_wanted(node)
        chain = self.callee(function)
        arguments = self.begin_call(
            function, "forwards" if forwards else "", f"values={wanted}" if wanted else ""
        )
        self.descend(node, function, listed)
        for value, value_chain in self.descend_for_chains(listed):
            keyword = SPREAD if value.type == "variadic_argument" else ""
            arguments.append(Argument(keyword, value_chain or UNKNOWN, self._string(value)))
        if values and chain in ("new()", "make()"):
            return self.instance(values[0])
        if arguments and chain == "append()":
            return arguments[0].chain
        return chain

    def _values_wanted(self, call: Node) -> int:
        """How many values the place of a call takes; 0 if any number will do."""
        parent = call.parent
        if parent is None:
            return 0
        if parent.type in _TAKES_ONE_VALUE:
            return 1
        if parent.type not in ("argument_list", "expression_list"):
            return 0
        if len(parts(parent)) > 1:
            return 1
        statement = parent.parent or parent
        if statement.type == "return_statement":
            return len(self.results)
        if statement.type == "var_spec":
            return sum(name.is_named for name in statement.children_by_field_name("name"))
        if statement.type in ("assignment_statement", "short_var_declaration"):
            return len(parts(field(statement, "left")))
        return 0

    def on_return_statement(self, node: Node) -> None:
        self.tokens.append(node.type)
        for part in node.children:
            if part.type != "expression_list":
                self.visit(part)
                continue
            visited = self.descend_for_chains(part)
            for (value, chain), result in zip(visited, self.results, strict=False):
                self.assigns(result, chain, value)
        self.tokens.append(")")

    def on_assignment_statement(self, node: Node) -> None:
        left, right = field(node, "left"), field(node, "right")
        self.tokens.append(node.type)
        places = self.descend_for_chains(left)
        self.each(node, left, right)
        for (_, place), (value, chain) in zip(places, self.descend_for_chains(right), strict=False):
            self.assigns(place, chain, value)
        self.tokens.append(")")

    def on_func_literal(self, node: Node) -> None:
        outer, self.results = self.results, self.result_chains(field(node, "result"))
        self.block(node)
        self.results = outer

    # Operators

    def on_unary_expression(self, node: Node) -> str | None:
        operator = self.text(field(node, "operator"))
        self.tokens.append(operator)
        chain = self.through(node)
        self.tokens.append(")")
        if operator == "<-":
            return joined(chain, "<received>")
        return chain if operator in ("&", "*") else None

    def on_index_expression(self, node: Node) -> str:
        (_, operand), *_ = self.descend_for_chains(node)
        return joined(operand, "<index>")

    def on_slice_expression(self, node: Node) -> str | None:
        (_, operand), *_ = self.descend_for_chains(node)
        return operand

    def on_type_assertion_expression(self, node: Node) -> str:
        self.descend(node)
        return self.instance(field(node, "type"))

    on_binary_expression = Walker.operation
    on_parenthesized_expression = on_parenthesized_type = on_literal_element = Walker.through

    # Literals

    def on_composite_literal(self, node: Node) -> str:
        declared, body = field(node, "type"), field(node, "body")
        self.descend(node, body)
        chain = self.instance(declared)
        if body:
            self.on_literal_value(body, chain)
        return chain

    def on_literal_value(self, node: Node, owner: str = UNKNOWN) -> None:
        self.tokens.append("{")
        is_named = owner.endswith("()")
        arguments = self.add_call(node, owner[:-2], "literal") if is_named else []
        element = owner.rpartition(".")[0] if owner.endswith(">") else UNKNOWN
        for part in node.named_children:
            if part.is_extra:
                self.visit(part)
                continue
            value, keyword = part, ""
            if part.type == "keyed_element":
                key, value = parts(part)[0], parts(part)[-1]
                keyword = self._key(key, owner if is_named else UNKNOWN)
                self.each(part, key, value)
            inner = next(iter(parts(value)), value)
            if inner.type == "literal_value":  # its type is left out
                self.on_literal_value(inner, element)
                chain = None
            else:
                chain = self.visit(value)
                self.assigns(element, chain, value)
            arguments.append(Argument(keyword, chain or UNKNOWN, self._string(inner)))
        self.tokens.append("}")

    def _key(self, key: Node, owner: str) -> str:
        name = self.text(key)
        if not name.isidentifier():
            self.visit(key)
            return UNKNOWN
        # Syntax does not say whether a key is a field or a constant.
        self.record(key, name, owner, "w")
        with self.guarding():
            self.use(key)
        return name

    def on_interpreted_string_literal(self, node: Node) -> None:
        self.literal(self.text(node)[1:-1])

    def on_raw_string_literal(self, node: Node) -> None:
        self.tokens.append("`")
        self.literal(self.text(node)[1:-1])

    def _string(self, node: Node) -> str | None:
        """The value of a string literal that has no escapes."""
        if not node.type.endswith("string_literal") or "\\" in (text := self.text(node)):
            return None
        return text[1:-1]


def _unparenthesized(node: Node) -> Node:
    while node.type == "parenthesized_expression" and parts(node):
        node = parts(node)[0]
    return node

"""C#: names, literals and calls.

A call has the flag "new" if it runs a constructor, "sets=Name" for each member of its initializer,
"types=N" if it gives type arguments, and "into=chain" if its result must convert to the type of
that chain.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from freshgraph.languages.csharp.library import VISITS_ITEMS
from freshgraph.languages.csharp.variables import VariableReader, built_in, last_part
from freshgraph.outline.calls import Argument
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import FIXED, INHERITED, OWN, called, joined
from freshgraph.outline.walker import Walker

_NUMBER_SUFFIXES = {"d": "double", "f": "float", "m": "decimal"}


class Expressions(VariableReader):
    # Names

    def on_identifier(self, node: Node) -> str:
        if self.text(node) in ("_", "nameof") or self.name_of(node) in self.type_parameters:
            self.tokens.append(self.text(node))
            return UNKNOWN
        return self.use(node).removeprefix("@")

    def on_generic_name(self, node: Node) -> str:
        return self.type_name(node)[0]

    def visit(self, node: Node | None) -> str | None:
        chain = super().visit(node)
        if node is not None and node.type in ("this", "base"):
            return OWN if node.type == "this" else INHERITED
        return chain

    def on_member_access_expression(self, node: Node, code: str = "r") -> str:
        receiver, name = self._qualified(node)
        if name is None:
            return UNKNOWN
        word, _, arity = self._generic(name)
        self.use(word, receiver, code)
        return joined(receiver, self.name_of(word) + (f"`{arity}" if arity else ""))

    def _qualified(self, node: Node) -> tuple[str, Node | None]:
        """Visit what stands before the dot of `a.b` or `a?.b`. Returns its chain and the name."""
        owner, binding = node.children[0], child(node, "member_binding_expression")
        name = field(binding or node, "name")
        receiver = self.visit(owner) or UNKNOWN
        self.each(node, owner, binding or name)
        return receiver, name

    on_conditional_access_expression = on_member_access_expression

    def on_member_binding_expression(self, node: Node) -> None:
        self.use(self._generic(last_part(node))[0], UNKNOWN)

    def on_element_access_expression(self, node: Node) -> str:
        chain = self.visit(node.children[0])
        self.descend(node, node.children[0])
        is_slice = re.search(r"\.\.|[Rr]ange", self.text(field(node, "subscript")))
        return UNKNOWN if is_slice else joined(chain, "<index>")

    def on_conditional_expression(self, node: Node) -> None:
        self.expect(field(node, "condition"), "<tested>")
        wanted = self.expected.get(node.id, UNKNOWN)
        self.expect(field(node, "consequence"), wanted)
        self.expect(field(node, "alternative"), wanted)
        self.descend(node)

    def on_implicit_array_creation_expression(self, node: Node) -> str:
        self.descend(node)
        return joined(built_in("object"), "<list>")

    def on_parenthesized_expression(self, node: Node) -> str | None:
        return next(filter(None, [self.visit(part) for part in node.children]), None)

    def on_postfix_unary_expression(self, node: Node) -> str | None:
        chain = self.visit(node.children[0])
        self.descend(node, node.children[0])
        return chain if child(node, "!") else None

    def on_await_expression(self, node: Node) -> str:
        self.expect(value := last_part(node), "<awaited>")
        self.descend(node, value)
        return joined(self.visit(value), "<awaited>")

    on_binary_expression = Walker.operation

    def on_assignment_expression(self, node: Node) -> None:
        left = field(node, "left")
        chain = self.visit(left)
        self.mark(left, "w")
        right = field(node, "right")
        if chain and right and right.type == "invocation_expression" and child(node, "="):
            self.expect(right, self.scope.expand(chain, node.start_byte))
        self.descend(node, left)

    def on_if_statement(self, node: Node) -> None:
        self.expect(field(node, "condition"), "<tested>")
        self.descend(node)

    def on_return_statement(self, node: Node) -> None:
        self.expect(next(iter(parts(node)), None), self.returning)
        self.descend(node)

    on_arrow_expression_clause = on_return_statement

    # Literals

    def on_string_literal(self, node: Node) -> str:
        self.literal(self.string_of(node) or "")
        self.tokens.append(self.text(node))
        return UNKNOWN if self.text(node)[-1] == "8" else built_in("string")

    on_verbatim_string_literal = on_raw_string_literal = on_string_literal

    def string_of(self, node: Node) -> str | None:
        if not node.type.endswith("string_literal"):
            return None
        return self.text(node).removeprefix("@").strip('"').replace("\\\\", "\\")

    def literal(self, text: str) -> None:
        super().literal(text.replace("\\", "/"))  # it may be a path on Windows

    def on_string_content(self, node: Node) -> None:
        self.literal(self.text(node))
        self.tokens.append(self.text(node))

    def on_interpolation_format_clause(self, node: Node) -> None:
        self.tokens.append(self.text(node))

    def on_integer_literal(self, node: Node) -> str:
        self.tokens.append(self.text(node))
        # The type of a longer one depends on its size.
        small = re.fullmatch(r"(?:[\d_]{1,9}|0x[\da-f]{1,7})(l?)", self.text(node).lower())
        if small is None:
            return UNKNOWN
        return built_in("long" if small[1] else "int")

    def on_real_literal(self, node: Node) -> str:
        self.tokens.append(self.text(node))
        return built_in(_NUMBER_SUFFIXES.get(self.text(node)[-1].lower(), "double"))

    def on_boolean_literal(self, node: Node) -> str:
        self.tokens.append(self.text(node))
        return built_in("bool" if node.type == "boolean_literal" else "char")

    on_character_literal = on_boolean_literal

    # Calls

    def on_invocation_expression(self, node: Node) -> str:
        function, listed = node.children[0], field(node, "arguments")
        receiver, name = "", function
        if function.type in ("member_access_expression", "conditional_access_expression"):
            receiver, member = self._qualified(function)
            name = member or node
        elif function.type not in ("identifier", "generic_name") or self.text(name) == "nameof":
            self.descend(node)
            return UNKNOWN
        if name is node:  # `handlers?[0]()`
            self.descend(node, function)
            return UNKNOWN
        word, _, arity = self._generic(name)
        self.use(word, receiver, "c")
        chain = joined(receiver, self.name_of(word)) if receiver else self.name_of(word)
        if receiver and self.text(word) in VISITS_ITEMS and parts(listed):
            self.items[last_part(parts(listed)[0]).id] = joined(receiver, "<item>")
        self.descend(node, function, listed)
        written = f"{receiver}.{self.name_of(word)}".lstrip(".")
        self.call(word, written, listed, f"types={arity}" if arity else "", *self._fate_of(node))
        return called(chain)

    def _fate_of(self, call: Node) -> Iterator[str]:
        expected = self.expected.get(call.id, UNKNOWN).removeprefix(FIXED)
        if expected in ("<awaited>", "<tested>"):
            yield expected[1:-1]
        elif not expected.startswith(UNKNOWN):
            yield f"into={expected}"

    def call(self, site: Node, chain: str, listed: Node | None, *flags: str) -> None:
        """Visit the arguments of a call, and record it."""
        is_dynamic = chain.startswith(UNKNOWN)
        arguments = self.begin_call(site) if is_dynamic else self.add_call(site, chain, *flags)
        self.tokens.append("(")
        for part in listed.children if listed else ():
            if part.type in ("argument", "attribute_argument"):
                arguments += self._argument(part, chain)
            else:
                self.visit(part)
        self.tokens.append(")")

    def _argument(self, node: Node, callee: str) -> list[Argument]:
        name, value = field(node, "name"), last_part(node)
        self.each(node, name, value)
        if name and child(node, "="):  # it sets a property of an attribute
            self.use(name, called(callee), "w")
            self.visit(value)
            return []
        self.tokens.append(self.text(name))
        return [Argument(self.name_of(name), self.visit(value) or UNKNOWN, self.string_of(value))]

    def on_argument(self, node: Node) -> None:
        self._argument(node, UNKNOWN)

    def on_object_creation_expression(self, node: Node) -> str:
        written, listed = field(node, "type"), child(node, "argument_list")
        initializer = child(node, "initializer_expression")
        chain = self.type_of(written) if written else self.expected.get(node.id, UNKNOWN)
        self.descend(node, written, listed, initializer)
        chain = chain if chain.startswith(FIXED) else UNKNOWN
        names = (field(each, "left") for each in parts(initializer))
        flags = [f"sets={self.text(each)}" for each in names if each and each.type == "identifier"]
        self.construct(node, chain[:-2] if chain.endswith("()") else UNKNOWN, listed, *flags)
        self._initializer(initializer, chain)
        return chain

    on_implicit_object_creation_expression = on_object_creation_expression

    def construct(self, node: Node, type_: str, listed: Node | None, *flags: str) -> None:
        receiver, _, name = type_.removeprefix(FIXED).rpartition(".")
        if type_ != UNKNOWN:
            self.record(node, name.partition("`")[0], FIXED + receiver, "c")
        self.call(node, type_, listed, "new", *flags)

    def _initializer(self, node: Node | None, receiver: str) -> None:
        self.tokens.append("{")
        for part in node.children if node else ():
            name, value = field(part, "left"), field(part, "right")
            if part.type != "assignment_expression" or name is None or name.type != "identifier":
                self.visit(part)
            elif value and value.type == "initializer_expression":
                self._initializer(value, self.use(name, receiver))
            else:
                self.use(name, receiver, "w")
                self.descend(part, name)
        self.tokens.append("}")

    def on_initializer_expression(self, node: Node) -> None:
        self._initializer(node, UNKNOWN)

    def on_with_expression(self, node: Node) -> str:
        chain = self.visit(node.children[0]) or UNKNOWN
        for part in node.children[1:]:
            if part.type == "with_initializer":
                self.use(part.children[0], chain, "w")
                self.descend(part, part.children[0])
            else:
                self.visit(part)
        return chain

    def on_anonymous_object_creation_expression(self, node: Node) -> None:
        self.tokens.append(node.type)
        for part, after in zip(node.children, [*node.children[1:], node], strict=True):
            if after.type == "=":
                self.tokens.append(self.text(part))
            else:
                self.visit(part)
        self.tokens.append(")")

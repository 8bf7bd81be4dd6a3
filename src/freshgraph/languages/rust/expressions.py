"""Rust: expressions, paths and what can be read of macro calls.

A call has the flag "method" if it is written `value.name()`, and "conditional" if an attribute may
remove an argument. A struct expression is recorded as a call with the flag "literal".
"""

import re

from tree_sitter import Node

from freshgraph.languages.rust.library import PLAIN_MACROS, TAKING_CLOSURES
from freshgraph.languages.rust.patterns import PATH_ROOTS, PatternReader
from freshgraph.outline.calls import Argument
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import FIXED, called, joined
from freshgraph.outline.walker import Walker

_RESULT_FLAGS = {"await_expression": "awaited", "try_expression": "tried"}
_CAPTURED = re.compile(r"(?<!\{)\{([^\W\d]\w*)[:}]")


class ValueReader(PatternReader):
    LAYOUT = frozenset(",(){}")
    PUNCTUATED = frozenset({"token_tree_pattern", "token_repetition_pattern"})

    _is_plain = False  # whether the tokens of the macro call being read are ordinary expressions

    def on_identifier(self, node: Node) -> str:
        return self._root(node) if self.text(node) == "Self" else self.use(node)

    def on_type_identifier(self, node: Node) -> str:
        return self._root(node, "t") if self.text(node) == "Self" else self.use(node, code="t")

    def on_self(self, node: Node) -> str:
        self.tokens.append("self")
        return self.own_value()

    def _root(self, node: Node, code: str = "r") -> str:
        """The start of a path, which no local variable can hide."""
        name = self.text(node)
        if name == "Self" or name in PATH_ROOTS:
            self.tokens.append(name)
            return PATH_ROOTS.get(name, self.own_type())
        if name[:1].isupper():
            return self.use(node, code=code)
        self.use(node, FIXED, code)
        return FIXED + name

    def on_scoped_identifier(self, node: Node) -> str:
        path, name = field(node, "path"), field(node, "name")
        plain = path and path.type in ("identifier", *PATH_ROOTS)
        receiver = (self._root(path) if path and plain else self.visit(path)) or UNKNOWN
        self.tokens.append("::")
        code = "t" if node.type == "scoped_type_identifier" else "r"
        return self.use(name, receiver, code) if name else UNKNOWN

    on_scoped_type_identifier = on_scoped_identifier

    def on_generic_type(self, node: Node) -> str | None:
        chain = self.visit(node.children[0])
        self.descend(node, node.children[0])
        return chain

    on_generic_function = on_generic_type_with_turbofish = on_generic_type

    def on_field_expression(self, node: Node) -> str:
        name = field(node, "field")
        if name and name.type == "integer_literal":
            (_, owner), *_ = self.descend_for_chains(node)
            return joined(owner, f"<{self.text(name)}>")
        return self.member(node, field(node, "value"), name)

    def on_call_expression(self, node: Node) -> str:
        function, listed = field(node, "function"), field(node, "arguments")
        name = field(function, "function") if field(function, "type_arguments") else function
        chain = self.callee(name)
        arguments = self.begin_call(
            name,
            "method" if name and name.type == "field_expression" else "",
            "conditional" if child(listed, "attribute_item") else "",
            _RESULT_FLAGS.get(node.parent.type, "") if node.parent else "",
        )
        if name != function:
            self.each(function, name)
        self.descend(node, function, listed)
        receiver, _, method = chain.removesuffix("()").rpartition(".")
        is_method = name is not None and name.type == "field_expression"
        if is_method and method in TAKING_CLOSURES and parts(listed):
            self.given[parts(listed)[-1].start_byte] = joined(receiver, "<given>")
        for value, value_chain in self.descend_for_chains(listed):
            if value.type != "attribute_item":
                arguments.append(Argument("", value_chain or UNKNOWN, self._string(value)))
        return receiver if is_method and method == "clone" and receiver else chain

    def _string(self, node: Node) -> str | None:
        """The value of a string literal that has no escapes."""
        if not node.type.endswith("string_literal") or child(node, "escape_sequence"):
            return None
        return self.text(child(node, "string_content"))

    def on_reference_expression(self, node: Node) -> str | None:
        value = field(node, "value")
        chain = self.visit(value)
        self.descend(node, value)
        return chain

    def on_struct_expression(self, node: Node) -> str:
        name, body = field(node, "name"), field(node, "body")
        owner = self.visit(name) or UNKNOWN
        chain = called(owner)
        is_open = child(body, "base_field_initializer") is not None
        arguments = self.add_call(node, owner, "literal", "rest" if is_open else "")
        for part in parts(body):
            key = field(part, "field") or child(part, "identifier")
            if key and part.type != "base_field_initializer":
                self.record(key, self.text(key), chain, "w")
                arguments.append(Argument(self.text(key), UNKNOWN))
        self.descend(node, name)
        return chain

    def on_try_expression(self, node: Node) -> str:
        (_, operand), *_ = self.descend_for_chains(node)
        return joined(operand, "<inner>" if node.type == "try_expression" else "<awaited>")

    on_await_expression = on_try_expression

    def on_index_expression(self, node: Node) -> str | None:
        (_, operand), *_, (index, _) = self.descend_for_chains(node)
        if index.type == "range_expression":
            return None
        return joined(operand, "<index>")

    def on_lifetime(self, node: Node) -> None:
        self.tokens.append(self.text(node))

    on_label = on_char_literal = on_lifetime
    on_block = on_if_expression = on_while_expression = Walker.block
    on_binary_expression = Walker.operation
    on_parenthesized_expression = Walker.through
    on_expression_statement = Walker.each

    # Macros and literals

    def on_macro_invocation(self, node: Node) -> None:
        macro = field(node, "macro")
        if macro and macro.type == "identifier":
            self.use(macro, FIXED, "c")
        else:
            self.callee(macro)
        outer, self._is_plain = self._is_plain, self.text(macro) in PLAIN_MACROS
        if self.in_function and not self._is_plain:
            self.holder.flags.add("expands")  # it may define a local name
        self.descend(node, macro)
        self._is_plain = outer

    def on_token_tree(self, node: Node) -> None:
        """Tokens mean what the macro makes of them, so only calls and paths count as certain."""
        items = [item for item in node.children if not item.is_extra or self.visit(item)]
        kinds = ["", *(item.type for item in items), ""]
        chain = UNKNOWN
        was_plain = self._is_plain
        self._is_plain = was_plain and "|" not in kinds  # a closure's parameters hide variables
        for index, item in enumerate(items):
            before, kind, after = kinds[index : index + 3]
            if kind in ("identifier", *PATH_ROOTS):
                receiver = chain if before in (".", "::") else ""
                is_call = after == "token_tree" and self.text(items[index + 1].children[0]) == "("
                is_field = self._is_plain and before == "." and after != "!"
                is_sure = (is_call and before != "fn") or is_field or "::" in (before, after)
                with self.guarding(not is_sure):
                    chain = self._token_name(item, receiver, after, is_call)
                if is_call and self._is_plain and before != "fn":
                    self._token_call(item, items[index + 1], is_method=before == ".")
            elif item.is_named:
                outer = self._is_plain
                # A block may declare variables, and another macro may mean anything.
                self._is_plain = outer and before != "!" and not self.text(item).startswith("{")
                self.visit(item)
                self._is_plain = outer
                chain = called(chain) if (before, kind) == ("identifier", "token_tree") else UNKNOWN
            elif kind != "," or index != len(items) - 2:
                self.tokens.append(kind)
                chain = chain if kind in (".", "::") else UNKNOWN
        self._is_plain = was_plain

    on_token_repetition = on_token_tree

    def _token_call(self, name: Node, listed: Node, is_method: bool) -> None:
        kinds = [item.type for item in listed.children[1:-1] if not item.is_extra]
        # Between bars or angle brackets, a comma does not end an argument.
        if {"|", "<", "<<", "#", ".."}.isdisjoint(kinds):
            count = kinds[:-1].count(",") + 1 if kinds else 0
            arguments = self.begin_call(name, "method" if is_method else "")
            arguments += [Argument("", UNKNOWN)] * count

    def _token_name(self, node: Node, receiver: str, after: str, is_call: bool) -> str:
        if not receiver and (after == "::" or self.text(node) == "Self"):
            return self._root(node)
        if node.type != "identifier":
            self.tokens.append(node.type)
            return self.own_value() if node.type == "self" else joined(receiver, node.type)
        return self.use(node, receiver, "c" if is_call else "r")

    def on_string_literal(self, node: Node) -> None:
        text = self.text(node)
        prefix, _, inner = text.rstrip("#").partition('"')
        self.tokens.append(prefix.rstrip("#"))
        self.literal(inner[:-1])
        with self.guarding():
            for name in _CAPTURED.findall(text) if "{" in text else ():
                self.record(node, name, "", "r")

    on_raw_string_literal = on_string_literal

    def on_line_comment(self, node: Node) -> None:
        self.note(node, field(node, "inner") is not None)

    on_block_comment = on_line_comment

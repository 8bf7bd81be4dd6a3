"""Rust: expressions, paths, patterns and what can be read of macro calls."""

import re

from tree_sitter import Node

from freshgraph.outline.calls import Argument
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import FIXED, OWN, called, joined
from freshgraph.outline.walker import Walker

# In a chain, `self::` and `super::` are told from SELF and SUPER by a keyword that names nothing.
_PATH_ROOTS = {"self": FIXED + "mod", "super": FIXED + "mod.super", "crate": FIXED + "crate"}
_TYPE_NAME = re.compile(r"(?:&(?:'\w+ )? ?(?:mut )?)*(?:dyn |impl )?([^\W\d][\w:]*)(?:<.*>)?")
_CAPTURED = re.compile(r"(?<!\{)\{([^\W\d]\w*)[:}]")


class ValueReader(Walker):
    LAYOUT = frozenset(",(){}")
    PUNCTUATED = frozenset({"token_tree_pattern", "token_repetition_pattern"})

    def on_identifier(self, node: Node) -> str:
        return self.use(node)

    def on_type_identifier(self, node: Node) -> str:
        return self._root(node, "t") if self.text(node) == "Self" else self.use(node, code="t")

    def on_self(self, node: Node) -> str:
        self.tokens.append("self")
        return UNKNOWN if "local" in self.draft.flags else OWN

    def _root(self, node: Node, code: str = "r") -> str:
        """The start of a path, which no local variable can hide."""
        name = self.text(node)
        if name == "Self" or name in _PATH_ROOTS:
            self.tokens.append(name)
            return _PATH_ROOTS.get(name, UNKNOWN if "local" in self.draft.flags else OWN)
        if name[:1].isupper():
            return self.use(node, code=code)
        self.use(node, FIXED, code)
        return FIXED + name

    def on_scoped_identifier(self, node: Node) -> str:
        path, name = field(node, "path"), field(node, "name")
        plain = path and path.type in ("identifier", *_PATH_ROOTS)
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
            self.descend(node)
            return UNKNOWN
        return self.member(node, field(node, "value"), name)

    def on_call_expression(self, node: Node) -> str:
        function = field(node, "function")
        listed = field(node, "arguments")
        chain = self.callee(function)
        arguments = self.begin_call(function)
        self.descend(node, function, listed)
        for value, value_chain in self.descend_for_chains(listed):
            if value.type != "attribute_item":
                arguments.append(Argument("", value_chain or UNKNOWN, self._string(value)))
        return chain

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
        chain = called(self.visit(name))
        for part in parts(body):
            key = field(part, "field") or child(part, "identifier")
            if key and part.type != "base_field_initializer":
                self.record(key, self.text(key), chain, "w")
        self.descend(node, name)
        return chain

    def type_name(self, node: Node | None) -> str:
        match = _TYPE_NAME.fullmatch(self.flat(node))
        if not match:
            return UNKNOWN
        root, *rest = match[1].split("::")
        start = OWN if root == "Self" else _PATH_ROOTS.get(root, FIXED + root if rest else root)
        return ".".join([start, *rest])

    def instance(self, node: Node | None) -> str:
        return called(self.type_name(node))

    # Patterns

    def pattern(self, node: Node | None, after: Node | None, chain: str | None = None) -> None:
        if node is None:
            return
        if node.type == "identifier" and not self.text(node)[:1].isupper():
            self.bind(node, chain, after or node)
        elif node.type.endswith("_pattern"):
            self._compound_pattern(node, after)
        else:
            self.visit(node)

    def _compound_pattern(self, node: Node, after: Node | None) -> None:
        fixed = field(node, "type"), field(node, "condition")
        self.tokens.append(node.type)
        for part in node.children:
            if part in fixed:
                self.visit(part)
            elif part.type == "shorthand_field_identifier":
                self.record(part, self.text(part), UNKNOWN, "r")
                self.bind(part, None, after or part)
            elif part.type == "field_identifier":
                self.use(part, UNKNOWN)
            else:
                self.pattern(part, after)
        self.tokens.append(")")

    def on_let_declaration(self, node: Node) -> None:
        pattern, declared, value = (field(node, name) for name in ("pattern", "type", "value"))
        chain = self.visit(value)
        self.pattern(pattern, value, self.instance(declared) if declared else chain)
        self.descend(node, pattern, value)

    on_let_condition = on_parameter = on_let_declaration

    def on_for_expression(self, node: Node) -> None:
        pattern = field(node, "pattern")
        with self.scoped():
            self.pattern(pattern, field(node, "value") if node.type == "for_expression" else None)
            self.descend(node, pattern)

    def on_match_arm(self, node: Node) -> None:
        pattern, value = field(node, "pattern"), field(node, "value")
        with self.scoped():
            self.pattern(pattern, None)
            self.descend(node, pattern, value)
            self._braced(value)

    def on_closure_expression(self, node: Node) -> None:
        parameters, body = field(node, "parameters"), field(node, "body")
        with self.scoped():
            for part in parameters.named_children if parameters else ():
                self.pattern(part, None)
            self.descend(node, parameters, body)
            self._braced(body)

    def _braced(self, node: Node | None) -> None:
        """rustfmt adds or drops braces around one expression, by the length of the line."""
        inner = parts(node) if node and node.type == "block" else []
        if node and len(inner) == 1 and not self.text(inner[0]).endswith(";"):
            self.through(node)
        else:
            self.visit(node)

    def on_type_parameter(self, node: Node) -> None:
        name = field(node, "name")
        if name:
            self.bind(name)
        self.descend(node, name)

    on_const_parameter = on_type_parameter

    def on_type_binding(self, node: Node) -> None:
        self.tokens.append(self.text(node.children[0]))
        self.descend(node, node.children[0])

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
        self.descend(node, macro)

    def on_token_tree(self, node: Node) -> None:
        """Tokens mean what the macro makes of them, so only calls and paths count as certain."""
        items = [item for item in node.children if not item.is_extra or self.visit(item)]
        kinds = ["", *(item.type for item in items), ""]
        chain = UNKNOWN
        for index, item in enumerate(items):
            before, kind, after = kinds[index : index + 3]
            if kind in ("identifier", *_PATH_ROOTS):
                receiver = chain if before in (".", "::") else ""
                is_call = after == "token_tree" and self.text(items[index + 1].children[0]) == "("
                with self.guarding(
                    not (is_call and before != "fn") and "::" not in (before, after)
                ):
                    chain = self._token_name(item, receiver, after, is_call)
            elif item.is_named:
                self.visit(item)
                chain = called(chain) if (before, kind) == ("identifier", "token_tree") else UNKNOWN
            elif kind != "," or index != len(items) - 2:
                self.tokens.append(kind)
                chain = chain if kind in (".", "::") else UNKNOWN

    on_token_repetition = on_token_tree

    def _token_name(self, node: Node, receiver: str, after: str, is_call: bool) -> str:
        if not receiver and after == "::":
            return self._root(node)
        if node.type != "identifier":
            self.tokens.append(node.type)
            return OWN if node.type == "self" else joined(receiver, node.type)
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

"""Kotlin: expressions, lambdas, and the types that are written in them.

In a lambda or an extension, a bare name may be a member of an implicit receiver. Such a use has a
key for its receiver: "<2>", or "<2/5>" in a further lambda. The definition's `fields` say what each
key stands for: "this:CHAIN" for a value, or "NAME:CHAIN" for the function that is given the lambda.
Under the keys "<is2>" and so on, they hold the chains that a type check may narrow.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from freshgraph.languages.kotlin.library import COLLECTIONS
from freshgraph.outline.calls import SPREAD, Argument
from freshgraph.outline.draft import OWN_NAME
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import FIXED, INHERITED, OWN, called, joined
from freshgraph.outline.walker import Walker

THIS = "this"
SUBJECT = "<it>"  # after a function of the library: what it gives to its lambda
TYPE_NODES = (
    "user_type",
    "nullable_type",
    "function_type",
    "parenthesized_type",
    "non_nullable_type",
)

_KEYWORDS = frozenset({"true", "false", "null", "break", "continue", "class"})
_TEMPLATE_NAME = re.compile(r"(?<!\\)\$([^\W\d]\w*)")
_BRACE_NEXT = re.compile(rb"\s*\{")
_SUFFIXED = ("navigation_expression", "call_expression", "index_expression")
_NEVER_RETURNS = re.compile(r"(?:return|throw|continue|break|error\(|TODO\()")


class ValueReader(Walker):
    _receiver = ""  # the key of the innermost implicit receiver

    # Names

    def name_of(self, node: Node | None) -> str:
        text = self.text(node)
        return text.strip("`") if text.strip("`").isidentifier() else text

    def _named(self, node: Node, receiver: str, code: str) -> str:
        """Record a use, and return its chain."""
        name = self.name_of(node)
        is_own = name == self.draft.short and receiver in ("", FIXED, OWN, self._receiver)
        self.tokens.append(OWN_NAME if is_own else name)
        self.record(node, name, receiver, code)
        if receiver in ("", FIXED):
            return receiver + name
        return joined(receiver, name)

    def _bare(self, node: Node, code: str) -> str:
        name = self.name_of(node)
        is_label = self.source.endswith((b"break@", b"continue@"), 0, node.start_byte)
        if name in _KEYWORDS or is_label:
            self.tokens.append(name)
            return f"{FIXED}Boolean()" if name in ("true", "false") else UNKNOWN
        binding = self.scope.find(name, node.start_byte)
        if binding and code == "c":  # a function may have the name of a variable
            with self.guarding():
                self._named(node, self._receiver or FIXED, code)
            return UNKNOWN
        return self._named(node, "" if binding else self._receiver, code)

    def reference(self, node: Node | None, code: str) -> str:
        """Visit an expression whose last name is used in a certain way."""
        if node is None:
            return UNKNOWN
        # The grammar takes `make<A>(b)` for two comparisons.
        code = "c" if self.source[node.end_byte : node.end_byte + 1] == b"<" else code
        if node.type == "identifier":
            return self._bare(node, code)
        if node.type == "unary_expression" and not node.children[0].is_named:
            # The grammar takes `!a.b()` for `(!a).b()`.
            self.tokens.append(node.children[0].type)
            return self.reference(field(node, "argument"), code)
        if node.type != "navigation_expression":
            return self.visit(node) or UNKNOWN
        owner, name = node.children[0], node.children[-1]
        receiver = self.reference(owner, "r") if owner.type != node.type else self.visit(owner)
        self.each(node, owner, name)
        if self.text(name) == "class":
            return UNKNOWN
        # A local function, or a parameter of a function type, may be called like a member.
        with self.guarding(code == "c" and bool(self.scope.find(self.text(name), name.start_byte))):
            chain = self._named(name, receiver or UNKNOWN, code)
        return UNKNOWN if child(node, "::") else chain

    def on_identifier(self, node: Node) -> str:
        return self.reference(node, "r")

    on_navigation_expression = on_identifier

    def on_callable_reference(self, node: Node) -> None:
        name, owner = node.children[-1], child(node, *TYPE_NODES)
        self.descend(node, name)
        if self.text(name) != "class":
            self._named(name, self.type_name(owner) if owner else self._receiver, "r")

    def on_this_expression(self, node: Node) -> str:
        self.tokens.append(self.text(node))
        label = self.text(node).partition("@")[2]
        if not label:
            return self.this()
        if label == self.holder.short and "<0>" in self.holder.fields:
            return f"<0>.{THIS}"
        return called(FIXED + label) if label in self.holder.name.split(".")[:-1] else UNKNOWN

    def this(self) -> str:
        return f"{self._receiver}.{THIS}" if self._receiver else OWN

    def on_super_expression(self, node: Node) -> str:
        self.tokens.append(self.text(node))
        return INHERITED if self.text(node) == "super" and not self._receiver else UNKNOWN

    @contextmanager
    def receiving(self, name: str, chain: str, node: Node) -> Iterator[None]:
        """Open the scope of an implicit receiver."""
        outer, fields = self._receiver, self.holder.fields
        key = f"{outer[:-1]}/{len(fields)}>" if outer else f"<{len(fields)}>"
        fields[key] = ""
        self.eventually(chain, node, lambda found: fields.update({key: f"{name}:{found}"}))
        self._receiver = key
        yield
        self._receiver = outer

    def narrows(self, chain: str | None, node: Node) -> None:
        key = f"<is{len(self.holder.fields)}>"
        self.holder.fields[key] = ""
        fields = self.holder.fields
        self.eventually(chain, node, lambda found: fields.update({key: found}))

    # Types

    def on_user_type(self, node: Node) -> None:
        chain = ""
        for part in node.children:
            if part.type == "identifier":
                chain = self._named(part, chain, "t")
            else:
                self.visit(part)

    def type_name(self, node: Node | None) -> str:
        while node and node.type in ("nullable_type", "parenthesized_type", "type_projection"):
            node = child(node, *TYPE_NODES)
        if node is None or node.type != "user_type":
            return UNKNOWN
        return ".".join(self.name_of(part) for part in node.children if part.type == "identifier")

    def instance(self, node: Node | None) -> str:
        """The chain of a value of a type."""
        if node and node.type in ("nullable_type", "type_projection"):
            return self.instance(child(node, *TYPE_NODES))
        name, arguments = self.type_name(node), parts(child(node, "type_arguments"))
        if arguments and name in COLLECTIONS:
            inner = joined(self.instance(arguments[-1]), COLLECTIONS[name])
            return called(name) if inner == UNKNOWN else inner
        return called(name)

    def on_parameter(self, node: Node) -> None:
        """Of a function type, where its name means nothing."""
        self.descend(node, child(node, "identifier"))

    def on_type_parameter(self, node: Node) -> None:
        name = child(node, "identifier")
        self.bind(name or node)
        self.descend(node, name)

    # Calls

    def on_call_expression(self, node: Node) -> str:
        suffixes, callee = node.children[1:], node.children[0]
        if callee.type == node.type and not child(node, "value_arguments"):
            suffixes, callee = [*callee.children[1:], *suffixes], callee.children[0]
        chain = self.reference(callee, "c")
        name = re.split(r"[^\w`]", self.text(callee)[-80:])[-1]
        # If the grammar gave a trailing lambda to something else, an argument is unaccounted for.
        is_partial = _BRACE_NEXT.match(self.source, node.end_byte) is not None
        has_lambda = any(part.type == "annotated_lambda" for part in suffixes)
        arguments = self.begin_call(
            callee, "partial" if is_partial else "", "trailing" if has_lambda else ""
        )
        self.tokens.append(node.type)
        for part in suffixes:
            if part.type == "value_arguments":
                arguments += self.arguments(part)
            elif part.type == "annotated_lambda":
                is_with = name == "with" and len(arguments) == 1 and callee.type == "identifier"
                scope = (THIS, arguments[0].chain) if is_with else (name, chain)
                with self.receiving(*scope, part):
                    self._trailing(part, joined(chain, SUBJECT))
                arguments.append(Argument("", UNKNOWN))
            else:
                self.visit(part)
        self.tokens.append(")")
        if has_lambda and name in ("also", "apply", "takeIf", "takeUnless"):
            return joined(chain, SUBJECT)
        return called(chain)

    def arguments(self, listed: Node | None) -> Iterator[Argument]:
        for part in listed.children if listed else ():
            if part.type != "value_argument":
                self.visit(part)
                continue
            label, value = (part.children[0] if child(part, "=") else None), part.children[-1]
            self.tokens += (",", self.text(label))
            self.each(part, label, value)
            chain = self.visit(value)
            keyword = self.name_of(label) or (SPREAD if self.text(value)[:1] == "*" else "")
            is_plain = value.type == "string_literal" and not re.search(r"[$\\]", self.text(value))
            yield Argument(keyword, chain or UNKNOWN, self.text(value)[1:-1] if is_plain else None)

    def _trailing(self, node: Node, given: str) -> None:
        body = child(node, "lambda_literal")
        self.each(node, body)
        if body:
            self._lambda(body, given)

    def on_lambda_literal(self, node: Node) -> None:
        with self.receiving(THIS, UNKNOWN, node):
            self._lambda(node, UNKNOWN)

    def _lambda(self, node: Node, given: str) -> None:
        listed = child(node, "lambda_parameters")
        with self.scoped():
            if listed is None:
                self.declare("it", given, node.start_byte, node.start_byte + 1)
            for part in parts(listed):
                self.variables(part, given if len(parts(listed)) == 1 else UNKNOWN, part)
            self.descend(node, listed)

    def variables(self, node: Node | None, chain: str | None, after: Node) -> None:
        """Bind the names that a declaration makes."""
        if node and node.type == "multi_variable_declaration":
            for part in parts(node):
                self.variables(part, None, after)
        elif node and (name := child(node, "identifier")):
            declared = child(node, *TYPE_NODES)
            self.descend(node, name)
            self.tokens.append(self.text(name))
            held = self.instance(declared) if declared else chain
            self.declare(self.name_of(name), held, name.start_byte - 1, after.end_byte)

    # Operators

    def on_infix_expression(self, node: Node) -> None:
        """The grammar may give `a to b + c` the wrong shape, so its result is left open."""
        left, name, right = (parts(node) * 3)[:3]
        self._named(name, self.visit(left) or UNKNOWN, "c")
        arguments = self.begin_call(name)
        self.descend(node, left, name, right)
        arguments.append(Argument("", self.visit(right) or UNKNOWN))

    def on_binary_expression(self, node: Node) -> str | None:
        if self.text(field(node, "operator")) != "?:":
            self.operation(node)
            return None
        (_, left), *_, (right, _) = self.descend_for_chains(node)
        return left if _NEVER_RETURNS.match(self.text(right)) else None

    def on_unary_expression(self, node: Node) -> str | None:
        (_, operand), *_ = self.descend_for_chains(node)
        return operand if node.children[-1].type == "!!" else None

    def on_parenthesized_expression(self, node: Node) -> str | None:
        chain = self.through(node)
        is_arguments = self.source[node.start_byte - 1 : node.start_byte] == b">"
        return None if is_arguments else chain

    def on_index_expression(self, node: Node) -> str:
        (_, operand), *_ = self.descend_for_chains(node)
        return joined(operand, "<index>")

    def on_as_expression(self, node: Node) -> str:
        (_, value), *_ = self.descend_for_chains(node)
        self.narrows(value, node)
        return self.instance(field(node, "right")) if node.type == "as_expression" else UNKNOWN

    on_is_expression = on_as_expression

    def on_assignment(self, node: Node) -> None:
        left = field(node, "left")
        self.reference(left, "w")
        self.descend(node, left)

    def on_return_expression(self, node: Node) -> None:
        label = field(node, "label")
        self.tokens.append(self.text(label))
        self.descend(node, label)

    # Statements

    def on_for_statement(self, node: Node) -> None:
        declared = child(node, "variable_declaration", "multi_variable_declaration")
        rest = [part for part in parts(node) if declared and part.start_byte > declared.start_byte]
        with self.scoped():
            for source in rest[:1]:
                self.variables(declared, joined(self.visit(source), "<item>"), source)
            self.descend(node, declared, *rest[:1])

    def on_do_while_statement(self, node: Node) -> None:
        body = child(node, "block")  # the condition sees its variables
        with self.scoped():
            self.each(body)
            self.descend(node, body)

    def on_catch_block(self, node: Node) -> None:
        name = child(node, "identifier")
        with self.scoped():
            self.bind(name or node, self.instance(child(node, *TYPE_NODES)))
            self.descend(node, name)

    def on_when_subject(self, node: Node) -> None:
        declared, value = child(node, "variable_declaration"), (parts(node) or [node])[-1]
        chain = self.visit(value) if value != node else None
        self.variables(declared, chain, value)
        self.descend(node, declared, value)
        if node.parent and any(child(entry, "type_test") for entry in node.parent.children):
            self.narrows(chain, node)

    on_block = on_when_expression = Walker.block

    # Literals

    def on_string_literal(self, node: Node) -> str:
        text = self.text(node)
        self.literal(text.strip('"'))
        for name in _TEMPLATE_NAME.findall(text):
            if name != THIS and not self.scope.find(name, node.start_byte):
                with self.guarding():
                    self.record(node, name, self._receiver, "r")
        for part in node.children:
            if part.type == "interpolation" and self.text(part).startswith("${"):
                is_literal = self.source[node.start_byte - 1 : node.start_byte] == b"$"
                with self.guarding(is_literal):  # after `$$`, it takes two to start a template
                    self.through(part)
        return f"{FIXED}String()"

    on_multiline_string_literal = on_string_literal

    def on_number_literal(self, node: Node) -> str:
        self.tokens.append(self.text(node))
        return UNKNOWN if "u" in self.text(node).lower() else f"{FIXED}Int()"

    def on_character_literal(self, node: Node) -> None:
        self.tokens.append(self.text(node))

    on_line_comment = on_block_comment = Walker.note

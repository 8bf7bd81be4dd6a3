"""TypeScript and JavaScript: calls with their arguments, and object literals.

The properties of an object literal follow it as keyword arguments. `<Card title="a" />` is recorded
as a call of `Card` with one object, and `error instanceof Refusal` as a call with the value on the
left and the flag "instanceof".
"""

import bisect
import re

from tree_sitter import Node

from freshgraph.languages.javascript.expressions import ValueReader
from freshgraph.outline.calls import SPREAD, SPREAD_KEYWORDS, Argument
from freshgraph.outline.draft import Draft
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import child, field, line_of, parts
from freshgraph.outline.scanner import unescaped
from freshgraph.outline.scopes import INHERITED, called, joined
from freshgraph.text import word_set

_ARITHMETIC = word_set("+ - * / % ** << >> >>> & | ^ < <= > >=")
_EQUALITY = word_set("== != === !==")
PRIMITIVE_VALUES = ("string", "template_string", "number", "true", "false")
_TESTS = ("if_statement", "while_statement", "do_statement", "ternary_expression")
# What the first parameter of a callback is, given the value whose method takes the callback.
_CALLBACK_STEPS = {"then": "<awaited>"} | dict.fromkeys(
    word_set("every filter find findIndex findLast flatMap forEach map some"), "<item>"
)
_NARROWING_METHODS = ("filter", "find", "findLast")
_PLAIN_TESTS = ("binary_expression", "unary_expression", "member_expression")
_SUBSCRIPT = re.compile(r"\[[^\[\]]*\]")
_MOST_PROPERTIES = 200


class CallReader(ValueReader):
    def __init__(self, language: str, source: bytes) -> None:
        super().__init__(language, source)
        self._properties: dict[int, list[Argument]] = {}  # by the offset of an object literal
        self._tested_names: set[tuple[Draft, str]] = set()  # as in `"name" in value`
        self._excuses = [match.start() for match in re.finditer(rb"@ts-[ei]", source)]

    def read_file(self, root: Node) -> None:
        super().read_file(root)
        if self._tested_names:
            for index, (holder, *_, name, receiver, code) in enumerate(self._uses):
                if receiver and (holder, name) in self._tested_names:
                    self._uses[index] = (*self._uses[index][:6], code.upper())

    def read_call(self, node: Node, function: Node | None) -> str:
        """Visit a call or a `new`, and return the chain of its value."""
        if function and function.type == "super" and self.owner:
            self.record(function, "constructor", INHERITED, "c")
        # Plain JavaScript calls with `?.` what may well be missing.
        with self.guarding(not self.is_typed and child(node, "optional_chain") is not None):
            chain = self.callee(function)
        listed = field(node, "arguments")
        if listed and listed.type != "arguments":  # a tagged template
            self.descend(node, function)
            return chain
        flags = [_fate_of_result(node), self._excuse(node)]
        # The grammar reads `await f<T>()` as a call of `await f`.
        if function and function.type == "await_expression":
            flags[0], chain = "awaited", chain.replace(".<awaited>()", "().<awaited>")
        if node.type == "new_expression":
            flags.append("new")
        if function and function.type == "super":
            arguments = self.implied_call(function, f"{INHERITED}.constructor", *flags)
        else:
            arguments = self.begin_call(function, *flags)
        receiver, _, method = chain.removesuffix("()").rpartition(".")
        callback = next(iter(parts(listed)), None)
        if callback and method in _CALLBACK_STEPS:
            self.first_parameters[callback.start_byte] = joined(receiver, _CALLBACK_STEPS[method])
        self.descend(node, function, listed)
        for part in listed.children if listed else ():
            value = self.visit(part)
            if part.is_named and not part.is_extra:
                arguments += self._arguments(part, value)
        self.tokens.append(")")
        if method in _NARROWING_METHODS and callback and self._may_narrow(callback):
            return UNKNOWN
        return chain

    def on_new_expression(self, node: Node) -> str:
        return self.read_call(node, field(node, "constructor"))

    def implied_call(self, node: Node, chain: str, *flags: str) -> list[Argument]:
        """Like `begin_call`, for a call of something that is not named where it is called."""
        arguments: list[Argument] = []
        if chain != UNKNOWN:
            receiver, _, name = chain.rpartition(".")
            use = self.holder, self.scope, node.start_byte, line_of(node), name, receiver, "c"
            self._calls.append((use, arguments, set(flags) - {""}))
        return arguments

    def _excuse(self, node: Node) -> str:
        """The flag for a call that holds a `@ts-expect-error`, and so need not fit."""
        index = bisect.bisect_left(self._excuses, node.start_byte)
        if index < len(self._excuses) and self._excuses[index] < node.end_byte:
            return "excused"
        return ""

    def _arguments(self, node: Node, chain: str | None) -> list[Argument]:
        if node.type == "spread_element":
            return [Argument(SPREAD, UNKNOWN)]
        return [Argument("", chain or UNKNOWN, self._plain_text(node)), *self.properties(node)]

    def _plain_text(self, node: Node | None) -> str | None:
        if node is None or node.type not in ("string", "template_string"):
            return None
        if child(node, "template_substitution"):
            return None
        return unescaped(self.text(node)[1:-1])

    def _may_narrow(self, callback: Node) -> bool:
        """Whether a callback may be a type guard, which makes the items of another type."""
        body = field(callback, "body")
        if body is None or body.type not in _PLAIN_TESTS or field(callback, "return_type"):
            return True
        text = self.text(body)
        return "(" in text or " instanceof " in text or " in " in text

    # Object literals

    def on_object(self, node: Node) -> None:
        properties = [self._property(*visited) for visited in self.descend_for_chains(node)]
        self.holder.keys.update({each.keyword for each in properties} - {SPREAD_KEYWORDS})
        if len(properties) > _MOST_PROPERTIES:
            properties[_MOST_PROPERTIES:] = [Argument(SPREAD_KEYWORDS, UNKNOWN)]
        self._properties[node.start_byte] = properties

    def _property(self, node: Node, chain: str | None) -> Argument:
        key = field(node, "key") or field(node, "name") or node
        name = self.text(key).strip("\"'")
        # A key that is computed or unusual may stand for any other, as a spread does.
        if not name.replace("$", "_").replace("-", "_").isidentifier() or name == "__proto__":
            return Argument(SPREAD_KEYWORDS, UNKNOWN)
        return Argument(name, chain or UNKNOWN, self._plain_text(field(node, "value")))

    def properties(self, node: Node) -> list[Argument]:
        """Those of an object literal that was visited; none for any other node."""
        return self._properties.get(node.start_byte, []) if node.type == "object" else []

    # Tests of a value's type

    def on_binary_expression(self, node: Node) -> None:
        self.operation(node)
        link: Node | None = node
        while link and link.type == node.type:
            left, operator = field(link, "left"), self.text(field(link, "operator"))
            if operator == "in":
                self._tested_names.add((self.holder, self._plain_text(left) or self.text(left)))
            elif operator == "instanceof":
                while left and left.type in ("assignment_expression", "parenthesized_expression"):
                    left = next(iter(parts(left)), None)
                chain = _SUBSCRIPT.sub(".<index>", re.sub(r"[\s?!]", "", self.flat(left)))
                self.implied_call(link, operator, operator).append(Argument("", chain))
            link = left

    def on_if_statement(self, node: Node) -> None:
        """After `value instanceof Type`, a variable of unknown type is of that one."""
        consequence = field(node, "consequence")
        self.tokens.append(node.type)
        for part in node.children:
            if part == consequence:
                with self.scoped("narrowed"):
                    self._narrow(next(iter(parts(field(node, "condition"))), None))
                    self.visit(part)
            else:
                self.visit(part)
        self.tokens.append(")")

    def _narrow(self, test: Node | None) -> None:
        while test and self.text(field(test, "operator")) == "&&":
            test = field(test, "left")
        left, right = field(test, "left"), field(test, "right")
        if not (test and left and right) or self.text(field(test, "operator")) != "instanceof":
            return
        binding = self.scope.find(self.text(left), left.start_byte)
        if self.is_typed and binding and right.type == "identifier":
            name, offset = self.text(left), left.start_byte
            if self.scope.expand(name, offset) == UNKNOWN:
                instance = called(self.text(right))
                self.declare(name, instance, offset)
                # It may be of a subtype, which is why a fault there is only a suspect.
                self.implied_call(test, "instanceof", "instanceof").append(Argument("", instance))

    # JSX

    def on_jsx_opening_element(self, node: Node) -> None:
        name = field(node, "name")
        if name and name.type == "identifier" and self.text(name)[:1].islower():
            self.tokens.append(self.text(name))
        else:
            self.callee(name)
            arguments = self.begin_call(name, "jsx", self._excuse(node))
            arguments.append(Argument("", UNKNOWN))
            arguments += map(self._attribute, node.children_by_field_name("attribute"))
        self.descend(node, name)

    on_jsx_self_closing_element = on_jsx_opening_element

    def _attribute(self, node: Node) -> Argument:
        if node.type != "jsx_attribute":
            return Argument(SPREAD_KEYWORDS, UNKNOWN)
        name, *_, value = parts(node) * 2
        return Argument(self.text(name), UNKNOWN, self._plain_text(value))


def _fate_of_result(call: Node) -> str:
    """The flag for what becomes of a call's value; "tested" is the operand of a condition."""
    node, parent = call, call.parent
    while parent and parent.type in ("parenthesized_expression", "non_null_expression"):
        node, parent = parent, parent.parent
    if parent is None:
        return ""
    if parent.type == "await_expression":
        return "awaited"
    if parent.type == "expression_statement":
        return "dropped"
    if parent.type in _TESTS and field(parent, "condition") == node:
        return "tested"
    operator = field(parent, "operator")
    if operator and (operator.type == "!" or (operator.type == "&&" and node != parts(parent)[-1])):
        return "tested"
    if parent.type == "for_in_statement":
        return "" if child(parent, "await") else "operand"
    if parent.type == "subscript_expression" or (operator and operator.type in _ARITHMETIC):
        return "operand"
    if operator and operator.type in _EQUALITY:
        return "operand" if child(parent, *PRIMITIVE_VALUES) else ""
    if parent.type == "spread_element":
        return "operand"
    target = field(parent, "name") if parent.type == "variable_declarator" else None
    if target and target.type == "array_pattern":
        return "operand"
    return ""

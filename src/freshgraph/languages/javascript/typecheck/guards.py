"""Where a type guard may have narrowed a variable or a member."""

import re
from collections.abc import Hashable, Iterator
from functools import reduce

from tree_sitter import Node

from freshgraph.languages.javascript.narrowing import is_guard_name
from freshgraph.languages.javascript.typecheck.declared import signatures_of
from freshgraph.languages.javascript.typecheck.names import Declared
from freshgraph.languages.javascript.typecheck.scopes import Scope
from freshgraph.languages.javascript.typecheck.types import (
    ANY,
    BOOLEAN,
    TOP,
    Object,
    Type,
    is_opaque,
    object_of,
    present,
    subtype,
    union,
)
from freshgraph.languages.javascript.typecheck.values import Values, ends_of
from freshgraph.languages.program import Program
from freshgraph.outline.nodes import field, parts

_DOT = re.compile(r"\s*[?!]*\.\s*")
_ROOT = re.compile(r"[\w$]+(?![\w$]*\s*\()")
_ENDS_OPERAND = re.compile(rb"""(?:["']\])?!?\s*(?:[,)&|?;\n/]|= |instanceof\b)""")
_CALL = re.compile(rb"[?!]?\.[\w$]+\(")
_QUOTED_KEY = re.compile(r"""(?:\?\.)?\[["']([\w$]+)["']\]""")
_SAME_VALUE = ("assignment_expression", "non_null_expression", "parenthesized_expression")
_CONDITIONS = ("if_statement", "while_statement", "do_statement", "ternary_expression")
_LONGEST_REFERENCE = 120


class Guards(Values):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._guarding: dict[int, bool] = {}
        self._searched: dict[Hashable, list[Node]] = {}

    def narrowed(self, node: Node, scope: Scope, declared: Type) -> Type:
        objects = [found for each in present(declared) if (found := object_of(each))]
        if not objects and not (is_opaque(declared) and b"instanceof" in scope.file.source):
            return declared
        if objects and all(each.body.index is ANY for each in objects):  # a module
            return declared
        methods = any(each.body.has_guards for each in objects)
        tests = self._tests(node, scope, methods)
        tests = [each for each in tests if each.end_byte <= node.start_byte]
        guards = [each for each in tests if self._may_narrow(each, objects, scope)]
        if not guards:
            return declared
        if not guards[1:] and (instance := self._instance(guards[0], node, scope)):
            names = {each.origin for each in (instance, *instance.body.ancestors)}
            is_wider = objects == present(declared) and len(objects) == 1
            if declared is TOP or (is_wider and objects[0].origin in names):
                return instance
            if not objects:
                return subtype(instance)
        return subtype(declared)

    def _tests(self, node: Node, scope: Scope, methods: bool) -> list[Node]:
        """The calls and the tests with `in` or `instanceof` that the same reference stands in."""
        text = scope.text(node)
        root = _ROOT.match(text)
        if root is None or len(text) > _LONGEST_REFERENCE:
            return []
        meaning = self.meaning(root[0], scope, is_type=False)
        home = meaning.scope if isinstance(meaning, Declared) else scope.file.top
        if home.file is not scope.file:
            home = scope.file.top
        if root[0] == "this":
            home = next(e for e in scope.outward() if not e.parent or field(e.node, "name"))
        key = home, text, methods
        if key not in self._searched:
            self._searched[key] = _search(text, home, methods)
        return self._searched[key]

    def _may_narrow(self, test: Node, objects: list[Object], scope: Scope) -> bool:
        if test.type == "binary_expression":
            return True
        if test.type == "member_expression":  # as in `user.isAdmin()`
            name = scope.text(ends_of(test)[1])
            members = (each.body.members.get(name) for each in objects)
            return any(each and each.is_guard for each in members)
        function = field(test, "function")
        if not objects or function is None:
            return False
        if test.id not in self._guarding:
            self._guarding[test.id] = self._is_guard(test, function, scope)
        return self._guarding[test.id]

    def _is_guard(self, test: Node, function: Node, scope: Scope) -> bool:
        # The scope is that of the use, so the callee is only looked up, and not given a type.
        root, *members = links = _DOT.split(scope.text(function))
        named = self.meaning(root, scope, is_type=False)
        callee = self.this(scope) if root == "this" else self.value_named(named)
        signatures = signatures_of(reduce(self.member, members, callee))
        if signatures and all(field(each.node, "return_type") for each in signatures):
            return any(each.is_guard for each in signatures)
        # The compiler also infers a guard from a function's body, and keeps one in a constant.
        is_kept = bool(signatures) and test.parent is not None and bool(field(test.parent, "name"))
        is_kept = is_kept and all(each.result() in (ANY, BOOLEAN) for each in signatures)
        return is_kept or _is_tested(test) or any(map(is_guard_name, links))

    def _instance(self, test: Node, use: Node, scope: Scope) -> Object | None:
        """What `instanceof` proves at a use, if that is in the branch where it held."""
        if scope.text(field(test, "operator")) != "instanceof":
            return None
        held = test.parent
        while held and (held.type == "parenthesized_expression" or _is_conjunction(held)):
            if _holds(held, use):
                break
            held = held.parent
        branch = held if held and _is_conjunction(held) else field(held, "consequence")
        class_ = self.value_named(self.dotted(field(test, "right"), scope, is_type=False))
        results = [each.result() for each in signatures_of(class_, new=True)]
        instance = union(results)
        return instance if branch and _holds(branch, use) and isinstance(instance, Object) else None


def _search(reference: str, home: Scope, methods: bool) -> list[Node]:
    tests = []
    for node in _occurrences(_links(reference), home, methods):
        parent = node.parent
        while parent and parent.type in _SAME_VALUE and parts(parent)[0] == node:
            node, parent = parent, parent.parent
        if parent is None:
            continue
        if parent.type == "arguments" and parent.parent:
            tests.append(parent.parent)
        elif parent.type == "member_expression" and parts(parent)[0] == node:
            tests.append(parent)
        elif operator := field(parent, "operator"):
            side = "left" if operator.type == "instanceof" else "right"
            if operator.type in ("in", "instanceof") and field(parent, side) == node:
                tests.append(parent)
    return [each for each in tests if each.type != "for_in_statement"]


def _links(reference: str) -> list[str]:
    """The names in `a?.b`, which are those in `a["b"]` too."""
    return _DOT.split(_QUOTED_KEY.sub(r".\1", reference))


def _occurrences(links: list[str], home: Scope, methods: bool) -> Iterator[Node]:
    """The places where a reference ends an operand or an argument, or has a method called."""
    source, last = home.file.source, links[-1].encode()
    start = source.find(last, home.node.start_byte, home.node.end_byte)
    while start >= 0:
        end = start + len(last)
        is_wanted = _ENDS_OPERAND.match(source, end) or (methods and _CALL.match(source, end))
        node = home.node.named_descendant_for_byte_range(start, end) if is_wanted else None
        if node and links[1:] and node.type == "property_identifier":
            node = node.parent
        elif node and node.type == "string_fragment":
            node = node.parent and node.parent.parent
        if node and _links(home.text(node)) == links:
            yield node
        start = source.find(last, end, home.node.end_byte)


def _is_tested(call: Node) -> bool:
    node, parent = call, call.parent
    while parent and parent.type == "parenthesized_expression":
        node, parent = parent, parent.parent
    if parent is None:
        return False
    is_condition = parent.type in _CONDITIONS and field(parent, "condition") == node
    operator = field(parent, "operator")
    return is_condition or (operator is not None and operator.type in ("!", "&&", "||"))


def _is_conjunction(node: Node) -> bool:
    operator = field(node, "operator")
    return operator is not None and operator.type == "&&"


def _holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte < outer.end_byte

"""Rust: types as they are written, and the patterns that bind local variables.

A pattern of a struct or a variant is recorded as a call of it, with the flag "pattern". The flag
"rest" stands for `..`.
"""

import re

from tree_sitter import Node

from freshgraph.languages.rust.library import POINTERS, SMALL_TRAITS, WRAPPER_OF
from freshgraph.outline.calls import Argument
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.nodes import child, field, parts
from freshgraph.outline.scopes import FIXED, OWN, called, joined
from freshgraph.outline.walker import Walker

# In a chain, `self::` and `super::` are told from SELF and SUPER by a keyword that names nothing.
PATH_ROOTS = {"self": FIXED + "mod", "super": FIXED + "mod.super", "crate": FIXED + "crate"}

_TYPE_NAME = re.compile(
    r"(?:&(?:'\w+ )? ?(?:mut )?)*(?:dyn |impl )?([^\W\d][\w:]*?)(?:(?:::)?<.*>)?"
)
_SAME_VALUE = ("match_pattern", "mut_pattern", "ref_pattern", "reference_pattern")


class PatternReader(Walker):
    def __init__(self, language: str, source: bytes) -> None:
        super().__init__(language, source)
        self._bounds: dict[str, str] = {}  # the one trait of each type parameter that has one
        self.given: dict[int, str] = {}  # by a closure's offset, the chain of its parameter
        self._own = OWN  # what `Self` means in the innermost `impl`

    # Types

    def type_name(self, node: Node | None) -> str:
        match = _TYPE_NAME.fullmatch(self.flat(node))
        if not match or ">::" in match[0]:
            return UNKNOWN
        root, *rest = match[1].split("::")
        if root == "Self" and self.own_type() == UNKNOWN:
            return UNKNOWN
        start = (
            self.own_type()
            if root == "Self"
            else PATH_ROOTS.get(root, FIXED + root if rest else root)
        )
        return ".".join([start, *rest])

    def own_type(self) -> str:
        return UNKNOWN if "local" in self.draft.flags else self._own

    def own_value(self) -> str:
        return OWN if self.own_type() == OWN else called(self.own_type())

    def instance(self, node: Node | None) -> str:
        """The chain of a value of a type."""
        if node is None or node.type == "bounded_type":
            return UNKNOWN
        if node.type == "reference_type":
            return self.instance(field(node, "type"))
        if node.type == "array_type":
            return joined(self.instance(field(node, "element")), "<list>")
        name = self.type_name(node)
        if name in self._bounds and self.scope.find(name, node.start_byte):
            return called(self._bounds[name])
        short = name.rpartition(".")[2]
        arguments = [p for p in parts(field(node, "type_arguments")) if p.type != "lifetime"]
        if arguments and short in POINTERS and self._is_standard(name):
            return self.instance(arguments[0])
        if arguments and short in WRAPPER_OF:
            inner = joined(self.instance(arguments[0]), WRAPPER_OF[short])
            return called(name) if inner == UNKNOWN else inner
        return called(name)

    def _is_standard(self, name: str) -> bool:
        origins = [each.module for each in self.imports if each.bound == name]
        origin = origins[0] if origins else "std" if name == "Box" else name.lstrip(FIXED)
        return origin.partition(".")[0] in ("std", "alloc")

    def on_type_parameter(self, node: Node) -> None:
        name = field(node, "name")
        if name:
            self.bind(name)
            bounds = map(self.type_name, parts(field(node, "bounds")))
            traits = [each for each in bounds if each != UNKNOWN and each not in SMALL_TRAITS]
            self._bounds[self.text(name)] = traits[0] if len(traits) == 1 else UNKNOWN
        self.descend(node, name)

    on_const_parameter = on_type_parameter

    def on_type_binding(self, node: Node) -> None:
        self.tokens.append(self.text(node.children[0]))
        self.descend(node, node.children[0])

    # Patterns

    def pattern(self, node: Node | None, after: Node | None, chain: str | None = None) -> None:
        if node is None:
            return
        if node.type == "identifier" and not self.text(node)[:1].isupper():
            self.bind(node, chain, after or node)
        elif node.type == "identifier":
            with self.guarding():  # if nothing has this name, it is a new variable
                self.visit(node)
        elif node.type in ("struct_pattern", "tuple_struct_pattern"):
            self._destructure(node, after, chain)
        elif node.type.endswith("_pattern"):
            self.tokens.append(node.type)
            for part in node.children:
                if part == field(node, "condition"):
                    self.visit(part)
                else:
                    self.pattern(part, after, chain if node.type in _SAME_VALUE else None)
            self.tokens.append(")")
        else:
            self.visit(node)

    def _destructure(self, node: Node, after: Node | None, value: str | None) -> None:
        self.tokens.append(node.type)
        written = field(node, "type")
        owner = self.visit(written) or UNKNOWN
        is_open = child(node, "remaining_field_pattern") is not None
        arguments = self.add_call(node, owner, "pattern", "rest" if is_open else "")
        for part in node.children[1:]:
            if part.type == "field_pattern":
                arguments.append(Argument(self._field_pattern(part, after, owner), UNKNOWN))
            elif (part.is_named or part.type == "_") and not part.is_extra:
                inner = joined(called(owner), f"<{len(arguments)}>")
                is_unwrapped = owner in ("Some", "Ok")
                self.pattern(part, after, joined(value, "<inner>") if is_unwrapped else inner)
                if part.type not in ("remaining_field_pattern", "attribute_item"):
                    arguments.append(Argument("", UNKNOWN))
            else:
                self.visit(part)
        self.tokens.append(")")

    def _field_pattern(self, node: Node, after: Node | None, owner: str) -> str:
        name, inner = field(node, "name") or node, field(node, "pattern")
        text = self.text(name)
        chain = joined(called(owner), text)
        self.record(name, text, called(owner), "r")
        if inner:
            self.tokens.append(text)
            self.pattern(inner, after, chain)
        else:
            self.bind(name, chain, after or name)
        self.descend(node, name, inner)
        return text

    def on_let_declaration(self, node: Node) -> None:
        pattern, declared, value = (field(node, name) for name in ("pattern", "type", "value"))
        chain = self.visit(value)
        self.pattern(pattern, value, self.instance(declared) if declared else chain)
        self.descend(node, pattern, value)

    on_let_condition = on_parameter = on_let_declaration

    def on_for_expression(self, node: Node) -> None:
        pattern, value = field(node, "pattern"), field(node, "value")
        chain = self.visit(value)
        with self.scoped():
            self.pattern(pattern, value, joined(chain, "<item>"))
            self.descend(node, pattern, value)

    def on_match_expression(self, node: Node) -> None:
        self.tokens.append(node.type)
        value, body = field(node, "value"), field(node, "body")
        chain = self.visit(value)
        self.each(node, value, body)
        for part in body.children if body else ():
            if part.type == "match_arm":
                self._arm(part, chain)
            else:
                self.visit(part)
        self.tokens.append(")")

    def _arm(self, node: Node, chain: str | None) -> None:
        pattern, value = field(node, "pattern"), field(node, "value")
        with self.scoped():
            self.pattern(pattern, None, chain)
            self.descend(node, pattern, value)
            self._braced(value)

    def on_closure_expression(self, node: Node) -> None:
        parameters, body = field(node, "parameters"), field(node, "body")
        with self.scoped():
            for part in parameters.named_children if parameters else ():
                self.pattern(part, None, self.given.pop(node.start_byte, None))
            self.descend(node, parameters, body)
            self._braced(body)

    def _braced(self, node: Node | None) -> None:
        """rustfmt adds or drops braces around one expression, by the length of the line."""
        inner = parts(node) if node and node.type == "block" else []
        if node and len(inner) == 1 and not self.text(inner[0]).endswith(";"):
            self.through(node)
        else:
            self.visit(node)

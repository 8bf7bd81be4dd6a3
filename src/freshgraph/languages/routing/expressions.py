"""The expressions that the interpreter knows, and the base for making them from a syntax tree."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, NamedTuple, TypeAlias

from tree_sitter import Node

from freshgraph.outline.nodes import last_line_of, line_of, parts


class Name(NamedTuple):
    name: str


class Member(NamedTuple):
    owner: "Expression"
    name: str
    line: int


class Call(NamedTuple):
    function: "Expression"
    arguments: Sequence[tuple[str, "Expression"]]  # each with its keyword, or "", or SPREAD
    first: int  # the line where its arguments start
    last: int


class Sum(NamedTuple):
    """Strings or lists joined by `+`, or the pieces of a string with values in it."""

    operands: Sequence["Expression"]


class Choice(NamedTuple):
    """`a or b`, `a if test else b`."""

    options: Sequence["Expression"]


class Items(NamedTuple):
    items: Sequence[tuple[str, "Expression"]]  # each with "" or SPREAD


class Record(NamedTuple):
    fields: Sequence[tuple[str, "Expression"]]
    type: "Expression" = None
    line: int = 0  # of one with a type


class Loaded(NamedTuple):
    """A module that an expression loads, as `require("./a")` does."""

    module: str


class Parameter(NamedTuple):
    name: str
    type: "Expression" = None
    default: "Expression" = None


class Function(NamedTuple):
    name: str  # "" if it has none
    line: int  # of its name
    node: Node  # with its decorators
    parameters: Sequence[Parameter]
    body: Callable[[], "Expression"]  # most bodies are never needed
    decorators: Sequence["Expression"] = ()


class Class(NamedTuple):
    name: str
    body: "Expression"


class Assignment(NamedTuple):
    target: "Expression"
    value: "Expression"
    line: int


class Return(NamedTuple):
    value: "Expression"


class Loop(NamedTuple):
    target: "Expression"
    items: "Expression"
    body: "Expression"


class Block(NamedTuple):
    """Statements, or an expression of a kind that is evaluated only for what its parts do."""

    statements: Sequence["Expression"]
    is_conditional: bool = False


# A `str` is a string literal, and None is anything whose value cannot matter.
Expression: TypeAlias = (
    Name
    | Member
    | Call
    | Sum
    | Choice
    | Items
    | Record
    | Loaded
    | Function
    | Class
    | Assignment
    | Return
    | Loop
    | Block
    | str
    | None
)


class Syntax:
    """A language's subclass has an `on_<node type>` method for each node that means something."""

    GRAMMARS: ClassVar[dict[str, str]] = {}  # by dialect
    GROUPING: ClassVar[frozenset[str]] = frozenset()  # nodes with the value of their first part
    CONDITIONAL: ClassVar[frozenset[str]] = frozenset()  # statements whose parts may not run
    IGNORED: ClassVar[frozenset[str]] = frozenset()
    NAMES_PACKAGES: ClassVar[bool] = False  # a path may start at a package that is not imported

    def expression(self, node: Node | None) -> Expression:
        if node is None or node.type in self.IGNORED:
            return None
        if handler := getattr(self, f"on_{node.type}", None):
            result: Expression = handler(node)
            return result
        children = parts(node)
        if not children:
            return None
        if node.type in self.GROUPING:
            return self.expression(children[0])
        return Block(self.expressions(children), node.type in self.CONDITIONAL)

    def expressions(self, nodes: Iterable[Node | None]) -> list[Expression]:
        return [self.expression(node) for node in nodes]

    def on_identifier(self, node: Node) -> Expression:
        return Name(text_of(node))

    def source(self, node: Node) -> Expression:
        """The node's own text, as a string."""
        return text_of(node)

    def on_return_statement(self, node: Node) -> Expression:
        return Return(self.expression(next(iter(parts(node)), None)))

    def member(self, owner: Node | None, name: Node | None) -> Expression:
        if name is None:
            return None
        return Member(self.expression(owner), text_of(name), line_of(name))

    def call(self, function: Node | None, listed: Node | None) -> Expression:
        if listed is None:
            return self.expression(function)
        arguments = [self.argument(part) for part in parts(listed)]
        return Call(self.expression(function), arguments, line_of(listed), last_line_of(listed))

    def argument(self, node: Node) -> tuple[str, Expression]:
        """An argument or an item of a list, with its keyword."""
        return "", self.expression(node)

    def items(self, node: Node) -> Expression:
        return Items([self.argument(part) for part in parts(node)])

    def binary(self, node: Node) -> Expression:
        operands = self.expressions(map(node.child_by_field_name, ("left", "right")))
        operator = text_of(node.child_by_field_name("operator"))
        if operator == "+":
            return Sum(operands)
        if operator in ("or", "||", "??"):
            return Choice(operands)
        return Block(operands)


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""

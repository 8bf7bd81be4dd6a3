"""A budget for a repository's own templates. It counts steps, so every machine agrees."""

from collections.abc import Sized
from typing import Any, TypeVar

from jinja2 import nodes, pass_context
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.visitor import NodeTransformer

FILTER = "_spend"
STEPS = 1_000_000
STEPS_FOR_A_FILE = 1000

_ITEMS_IN_A_STEP = 100
# Only these bodies can run repeatedly, and only these expressions can make a value grow.
_BODIES = (nodes.Template, nodes.For, nodes.Macro, nodes.CallBlock, nodes.Block)
_VALUES = (nodes.Call, nodes.Filter, nodes.Concat, nodes.BinExpr)

T = TypeVar("T")


class Budget:
    """The steps that all hints of a tree may take together, in proportion to its files."""

    def __init__(self, files: int) -> None:
        self._left = self._steps = STEPS + STEPS_FOR_A_FILE * files

    @pass_context  # or Jinja would call it once, while it compiles
    def spend(self, context: Context, value: T) -> T:
        self._left -= 1
        if isinstance(value, Sized):
            self._left -= len(value) // _ITEMS_IN_A_STEP
        if self._left < 0:
            raise SecurityError(f"the hints take more than {self._steps:,} steps")
        return value


class Meter(NodeTransformer):
    """Rewrites a template so that it calls the filter `FILTER` at every step."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        super().generic_visit(node)
        if isinstance(node, _BODIES):
            node.body.insert(0, nodes.ExprStmt(_paid(nodes.Const(None)), lineno=node.lineno))
        if isinstance(node, nodes.For) and isinstance(node.test, nodes.Expr):
            node.test = _paid(node.test)  # skipped iterations never reach the body
        elif isinstance(node, nodes.Output):
            node.nodes = [_paid(part) for part in node.nodes]
        elif isinstance(node, nodes.CallBlock):
            node.call = next(node.call.find_all(nodes.Call))  # Jinja needs the bare call here
        return _paid(node) if isinstance(node, _VALUES) else node


def _paid(value: nodes.Expr) -> nodes.Expr:
    return nodes.Filter(value, FILTER, [], [], None, None, lineno=getattr(value, "lineno", 1))

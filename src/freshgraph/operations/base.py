"""What an operation is.

An operation is a function marked with `@operation`. Its first parameter is the Workspace; the
others hold JSON values and are described with `Annotated[type, "words"]`. It returns a dataclass
derived from Result, and its docstring's first line is its description as a tool.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Concatenate, Literal, ParamSpec, TypeVar

from freshgraph.errors import from_os_error
from freshgraph.json_form import document
from freshgraph.store.database import StoreDamaged
from freshgraph.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R")
Outside = Literal["network", "model"] | None
W = TypeVar("W", bound=Workspace | None)  # None for what works outside a repository


class Result:
    # The dataclass that `json` writes, when that is not the result itself.
    json_type: ClassVar[type | None] = None

    def text(self) -> str:
        """The result in plain words, for a terminal or a model."""
        raise NotImplementedError

    def remarks(self) -> list[str]:
        """What a reader must know that `text` leaves out, as that may be piped to a program."""
        return []

    @property
    def exit_code(self) -> int:
        """1 for a finding."""
        return 0

    def json(self) -> dict[str, Any]:
        return document(self)


@dataclass(frozen=True)
class Operation:
    name: str
    run: Callable[..., Any]
    writes: bool  # it changes more than the store
    mcp: bool  # offered to every MCP client; the others need `freshgraph mcp --all`
    outside: Outside = None  # what it may talk to beyond this machine; a model costs money


REGISTRY: dict[str, Operation] = {}

_Function = Callable[Concatenate[W, P], R]


def operation(
    *, writes: bool = False, mcp: bool = True, outside: Outside = None
) -> Callable[[_Function[W, P, R]], _Function[W, P, R]]:
    """Enter a function in the table under its own name."""

    def register(function: _Function[W, P, R]) -> _Function[W, P, R]:
        run = recovering(function)
        REGISTRY[function.__name__] = Operation(function.__name__, run, writes, mcp, outside)
        return run

    return register


def recovering(function: _Function[W, P, R]) -> _Function[W, P, R]:
    """Run it again on a new store if the old one proves damaged, and explain a disk's refusal."""

    @functools.wraps(function)
    def run(ws: W, /, *args: P.args, **kwargs: P.kwargs) -> R:
        try:
            try:
                return function(ws, *args, **kwargs)
            except StoreDamaged as damage:
                assert ws is not None
                ws.progress(f"warning: {damage.cause} It is being rebuilt.")
                ws.store.reset()
                return function(ws, *args, **kwargs)
        except OSError as error:
            raise from_os_error(error) from error

    return run

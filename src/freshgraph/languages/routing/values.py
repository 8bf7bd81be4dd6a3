"""What an expression can turn out to be."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple, TypeAlias

from freshgraph.languages.framework import Span
from freshgraph.languages.routing.expressions import Function
from freshgraph.languages.target import Module, Symbol


@dataclass(frozen=True)
class Outside:
    """A name from another package, in full: "fastapi.APIRouter"."""

    name: str


@dataclass(frozen=True)
class Named:
    """A definition of ours. `Interpreter.settle` gives what it holds."""

    symbol: Symbol


@dataclass(frozen=True, eq=False)
class Attribute:
    """A member that is no definition of ours, or not known to be one."""

    owner: "Value"
    name: str
    span: Span


@dataclass(frozen=True, eq=False)
class Applied:
    """The result of a call that was not followed, such as `login_required(view)`."""

    function: "Value"
    arguments: list["Value"]
    keywords: dict[str, "Value"]
    span: Span

    def argument(self, position: int | None, keyword: str = "") -> "Value":
        """The argument that is passed under a keyword, or else at a position."""
        if keyword in self.keywords:
            return self.keywords[keyword]
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return None

    @property
    def method(self) -> str:
        """The name of the member that is called, if that is no definition of ours."""
        return self.function.name if isinstance(self.function, Attribute) else ""

    @property
    def outside_name(self) -> str:
        """The full name of the function, if it is another package's."""
        return self.function.name if isinstance(self.function, Outside) else ""


@dataclass(eq=False)
class Frame:
    """The variables of a file, a class body or one call of a function."""

    holder: Symbol  # the definition whose uses include this code's
    parent: "Frame | None" = None
    variables: dict[str, "Value"] = field(default_factory=dict)
    returned: "Value" = None
    is_class: bool = False
    is_conditional: bool = False  # of the statement that is being evaluated

    def declaring(self, name: str) -> "Frame | None":
        frame: Frame | None = self
        while frame and name not in frame.variables:
            frame = frame.parent
        return frame


@dataclass(frozen=True, eq=False)
class Closure:
    function: Function
    frame: Frame
    symbol: Symbol | None  # None if it has no name

    @property
    def span(self) -> Span:
        node = self.function.node
        first, last = node.start_point[0] + 1, node.end_point[0] + 1
        code = sha256(b"".join((node.text or b"").split())).hexdigest()[:16]
        return Span(self.frame.holder.path, first, last, code)


@dataclass(frozen=True, eq=False)
class Scoped:
    """Middleware for only those routes whose path starts in a certain way; `*` is any text."""

    path: str
    middleware: "Value"


class Route(NamedTuple):
    method: str  # "" for a command or a task
    path: str
    handler: "Value"
    middleware: list["Value"]
    span: Span  # of the call that adds it
    trial: str  # see `Interpreter.trial`


class Mount(NamedTuple):
    prefix: str
    router: "Router"
    middleware: list["Value"]
    trial: str
    replaces_prefix: bool = False


@dataclass(eq=False)
class Router:
    """Anything that routes or commands are added to: an application, a blueprint, a group."""

    is_root: bool  # if not, it serves only where it is mounted
    prefix: str = ""
    routes: list[Route] = field(default_factory=list)
    mounts: list[Mount] = field(default_factory=list)
    middleware: list["Value"] = field(default_factory=list)  # for what is added from now on
    shared: list["Value"] = field(default_factory=list)  # for all routes, whenever they are added
    made_by: Applied | None = None
    symbols: list[Symbol] = field(default_factory=list)  # the variables of files that hold it
    trial: str = ""


# None is a value that nothing is known of.
Value: TypeAlias = (
    "str | list[Value] | dict[str, Value] | Outside | Named | Attribute | Applied | Closure"
    " | Router | Scoped | Module | None"
)


def pieces(value: Value) -> Iterator[Named | Attribute | Closure | Applied]:
    """A value and all that it was made from, each once. Arguments come before their function."""
    seen: set[int] = set()
    pending = [value]
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Named | Attribute | Closure | Applied):
            yield value
        if isinstance(value, Applied):
            pending += [value.function, *value.keywords.values(), *reversed(value.arguments)]
        elif isinstance(value, Attribute):
            pending.append(value.owner)
        elif isinstance(value, dict):
            pending += reversed(value.values())
        elif isinstance(value, list):
            pending += reversed(value)

"""The interface of a framework's rules. Each lives in `frameworks/` in its language's folder."""

from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar, Literal, NamedTuple

from freshgraph.languages.program import Program
from freshgraph.languages.target import Confidence, Symbol, Target

EntryKind = Literal["http", "command", "task", "page"]


class Link(NamedTuple):
    """A reference that only a framework makes, such as a name in a string."""

    text: str  # as the code writes it
    line: int
    target: Target  # "missing" if it names nothing
    absence: str = ""  # for a missing target, a clause that says so: "there is no template `a`"
    # Whether a missing target proves a break even in new code. If not, it takes the same link
    # in the base, where it found something.
    conclusive: bool = False
    may_be_assigned: bool = False  # an attribute that code sets at run time would do
    kind: str = ""  # as a `Reference`; "" for a link that is only checked for breaks
    confidence: Confidence = "resolved"


def link_to(
    symbols: Iterable[Symbol], line: int, kind: str, confidence: Confidence = "inferred"
) -> Link:
    """A link that cannot break, since it rests on no name of its own."""
    return Link("", line, Target("symbol", tuple(symbols)), kind=kind, confidence=confidence)


class Span(NamedTuple):
    """Lines of code that are no definition of their own, such as a callback."""

    path: str
    first: int
    last: int
    code: str = ""  # for a callback, a hash of it that no layout changes

    def holds(self, path: str, line: int) -> bool:
        return path == self.path and self.first <= line <= self.last


class EntryPoint(NamedTuple):
    """A route, a command or a task: a way in which the outside world runs our code."""

    kind: EntryKind
    label: str  # "PUT /api/items/{id}"
    handler: Symbol  # for one without a name, the definition around it
    line: int  # in the handler's file
    # All that it runs directly: its handler, its middleware and what wraps them.
    symbols: tuple[Symbol, ...]
    spans: tuple[Span, ...] = ()
    registered: Span | None = None  # the call that adds it


class Request(NamedTuple):
    """A call that a client makes."""

    method: str  # "" if it is not known
    url: str  # with "…" for each part that is computed
    line: int


class Framework:
    """A rule applies only to code that imports the framework: ask `Program.outside_name`."""

    # Wrappers that it adds to `Resolver.WRAPPERS`, such as a query of an ORM.
    WRAPPERS: ClassVar[Mapping[str, Mapping[str, str]]] = {}
    CAN_BREAK: ClassVar[bool] = True  # False if no link of its own can be "missing"

    def __init__(self, program: Program) -> None:
        self.program = program

    # Types

    def inherited(self, base: str, owner: Symbol, name: str) -> Target | None:
        """What an outside base class, given by its full name, makes of a member that we lack.

        "missing" if it brings no such member, and None if this framework does not know the base.
        """
        return None

    def value_of(self, symbol: Symbol) -> Target | None:
        """What a variable or field holds, where the framework knows better than its syntax."""
        return None

    def injected(self, function: Symbol, parameter: str) -> Target | None:
        """What the framework passes for a parameter that has no declared type."""
        return None

    def fetched(self, owner: Symbol, function: str) -> Target | None:
        """What a function gives that fetches instances of a class, such as an ORM's `get`."""
        return None

    # References

    def links(self, symbol: Symbol) -> Iterable[Link]:
        """The references that a definition makes through this framework."""
        return ()

    def link_sources(self, target: Symbol) -> Iterable[Symbol]:
        """The definitions and data files whose links may be references to a symbol.

        This is asked about every symbol whose users are wanted, so rule most out at a glance.
        """
        return ()

    def code_using(self, *words: str, like: str | None = None) -> Iterator[Symbol]:
        """The definitions that have one of the words in a name, a keyword or a string."""
        program = self.program
        paths = sorted({path for word in words for path in program.mentions.using(word)})
        if like is not None:
            platform = program.language(like).platform
            paths = [path for path in paths if program.language(path).platform == platform]
        program.load(paths)
        for path in paths:
            imports = program.outline(path).imports
            spellings = {*words, *(each.bound for each in imports if each.name in words)}
            for each in program.outline(path).code():
                if any(map(each.may_use, spellings)):
                    yield Symbol(path, each)

    def data_files(self) -> Iterable[str]:
        """The files without an outline that have links, such as templates and manifests."""
        return ()

    def data_links(self, path: str) -> Iterable[Link]:
        return ()

    # Entry points

    def entry_points(self) -> Iterable[EntryPoint]:
        """Those of the whole tree. This must be quick in one that lacks the framework."""
        return ()

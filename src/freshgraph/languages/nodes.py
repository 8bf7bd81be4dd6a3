"""The nodes of test selection's call graph: definitions, parts of a file, and events."""

from typing import Literal, NamedTuple, Protocol, cast

from freshgraph.languages.target import Symbol

Node = tuple[str, str]  # a path and a qualified name in it; an event has the path ""

# Names for the parts of a file that are no definition.
EVERY = "<every name>"  # of a file or a class, for code that may compute the name
SCRIPT = "<as a script>"  # the code that runs only when the file is started as a program
PACKAGE = "<package>"  # the files that are compiled together with it
AT_IMPORT = "<at import>"  # before a name: it is called while a file loads, and no more
DOC = "<doc>"  # before a name: its documentation is read

SPAWNS: Node = ("", "spawns")  # a process that may run any program of ours
FORKS: Node = ("", "forks")  # a process that runs a function, unseen by coverage
DYNAMIC: Node = ("", "dynamic")  # an import of a computed name
READS_DOCS: Node = ("", "reads docs")  # of any definition that is in use
RUNS_DOCS: Node = ("", "runs docs")  # the examples in any documentation

# How far code that cannot be followed may get: to the languages that share its process, to any
# program, or to any program that serves a browser.
Extent = Literal["process", "programs", "servers"]


class BlindSpot(NamedTuple):
    path: str
    line: int
    reason: str
    extent: Extent


class CallGraph(Protocol):
    def edge(self, source: Node, target: Node) -> None:
        """A test that reaches `source` reaches `target`."""

    def gate(self, first: Node, second: Node, target: Node) -> None:
        """A test that reaches both `first` and `second` reaches `target`."""


def blind(path: str, line: int, reason: str, extent: Extent = "process") -> Node:
    """The event of meeting code that cannot be followed."""
    return "", "\0".join(("!", path, str(line), reason, extent))


def blind_spot(node: Node) -> BlindSpot | None:
    """What `blind` was given, if it made this node."""
    if node[0] or not node[1].startswith("!\0"):
        return None
    _, path, line, *reason, extent = node[1].split("\0")
    return BlindSpot(path, int(line), "".join(reason), cast(Extent, extent))


def node_of(symbol: Symbol) -> Node:
    return symbol.path, symbol.definition.name


def every_member(owner: Symbol) -> Node:
    return owner.path, f"{owner.definition.name}.{EVERY}"


def member_event(name: str) -> Node:
    """The name is used on some value. With `*` after it, names that start so may be."""
    return "", f".{name}"


def name_event(name: str) -> Node:
    """The name is used alone, and could not be resolved."""
    return "", f":{name}"


def string_event(word: str) -> Node:
    """A string holds the word, and may be given to a computed import."""
    return "", f"'{word}"

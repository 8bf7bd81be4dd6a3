"""Symbols, references between them, and what a name can turn out to be."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from freshgraph.outline import Definition

# Strongest first: the name resolves to the target; dispatch or a convention leads to it; a name
# that nothing else has matches; a name that others have too matches.
Confidence = Literal["resolved", "inferred", "name", "guess"]


class Symbol(NamedTuple):
    path: str
    definition: Definition

    @property
    def key(self) -> str:
        return f"{self.path}::{self.definition.name}"


class Reference(NamedTuple):
    """One use of `target`, made by `source` on `line` of the source's file."""

    source: Symbol
    target: Symbol
    line: int
    kind: str  # calls, uses, sets, stores, names (a type), inherits, overrides, imports, mentions
    confidence: Confidence


class Module(NamedTuple):
    """A file, a package, or a namespace inside a file."""

    place: str  # the file; the folder of a Go or Python namespace package; a Java package's name
    files: tuple[str, ...]
    inner: str = ""  # the qualified name of an inline module
    guessed: bool = False  # found by its name alone, on no path that the importer is known to have


class Target(NamedTuple):
    """The answer to "what does this name mean?".

    | kind    | means                                                                  |
    | symbol  | `symbols`: several for overloads or for definitions in `if` branches   |
    | module  | `module`, one of ours                                                  |
    | field   | an attribute that the methods of `owner` assign, with no definition    |
    | wrapped | instances of `owner` inside the wrappers in `name`, outermost first    |
    | foreign | surely outside the repository                                          |
    | unknown | it could be anything of that name                                      |
    | missing | `name` is not in `module`, in the class `owner`, or else in the file   |
    """

    kind: Literal["symbol", "module", "field", "wrapped", "foreign", "unknown", "missing"]
    symbols: tuple[Symbol, ...] = ()
    module: Module | None = None
    owner: Symbol | None = None
    name: str = ""
    instance: bool = False  # a value of the class in `symbols`, not the class itself

    @property
    def found(self) -> bool:
        return self.kind in ("symbol", "module", "field")

    @property
    def element(self) -> Symbol | None:
        """The class that it is an instance of, or holds instances of."""
        if self.kind == "wrapped":
            return self.owner
        return self.symbols[0] if self.instance and len(self.symbols) == 1 else None

    def holds(self, symbol: Symbol) -> bool:
        name = symbol.definition.name
        return any(path == symbol.path and each.name == name for path, each in self.symbols)


FOREIGN = Target("foreign")
UNKNOWN = Target("unknown")


def of_definitions(path: str, definitions: Iterable[Definition]) -> Target:
    return Target("symbol", tuple(Symbol(path, definition) for definition in definitions))


def wrapped(owner: Symbol, wrappers: str) -> Target:
    """Instances of a class inside some wrappers, such as "awaitable list"; with none, just one."""
    if not wrappers.strip():
        return Target("symbol", (owner,), instance=True)
    return Target("wrapped", owner=owner, name=wrappers.strip())


def of_module(module: Module | None) -> Target:
    return Target("module", module=module) if module else FOREIGN


def merged(targets: Iterable[Target]) -> Target | None:
    """One answer for a name that is bound in several ways; None if there are none."""
    options = list(targets)
    if symbols := tuple(dict.fromkeys(s for option in options for s in option.symbols)):
        return Target("symbol", symbols)
    if found := next((option for option in options if option.found), None):
        return found
    if not options:
        return None
    # A name whose own import is broken is not missing: the import is what needs fixing.
    return FOREIGN if all(option.kind == "foreign" for option in options) else UNKNOWN

"""The nodes that stand for no definition: parts of a file, and events with the path ""."""

from freshgraph.index.file_kinds import kind_of
from freshgraph.languages.target import Symbol
from freshgraph.paths import ancestors
from freshgraph.selection.reachability import Node

EVERY = "<every name>"  # of a file or a class, for code that may compute the name
SCRIPT = "<as a script>"  # what stands under `if __name__ == "__main__"`
PACKAGE = "<package>"  # files that are compiled together
AT_IMPORT = "<at import>"  # before a name: it is called while a file loads, and no more

SPAWNS: Node = ("", "spawns")  # a process that may run any program of ours
FORKS: Node = ("", "forks")  # a process that runs a function, unseen by coverage
BLIND: Node = ("", "blind")  # code that cannot be followed
DYNAMIC: Node = ("", "dynamic")  # an import of a computed name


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
    return "", f"'{word}"


def fixture_event(name: str) -> Node:
    return "", f"@{name}"


def folders_above(path: str) -> list[str]:
    """From the nearest to the root, each ready to take a file's name: "a/b/", "a/", ""."""
    return [f"{folder}/" if folder else "" for folder in ancestors(path)]


def suggests_test(path: str) -> bool:
    return kind_of(path) == "test"

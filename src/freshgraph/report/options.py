"""What a caller may ask of a format."""

from collections.abc import Callable
from typing import NamedTuple

from freshgraph.errors import FreshgraphError
from freshgraph.git.tree import Tree

# Given a commit, a path and a line: the URL of the tree that shows that line, or "".
Links = Callable[[str, str, int], str] | None


class Options(NamedTuple):
    links: Links
    limit: int | None
    color: bool
    everything: bool
    for_tool: bool = False  # the reader passes arguments, not flags
    head: Tree | None = None


def size(text: str) -> int:
    """In bytes, which satisfies a limit however its owner counts."""
    return len(text.encode())


def fit(write: Callable[[int], str], most: int, limit: int | None) -> str | None:
    """`write(rows)` for as many rows as fit the limit, up to `most`; None if none do."""
    if limit is not None and limit < 1:
        raise FreshgraphError(f"No report fits in {limit} characters.", "Raise the limit.")
    if limit is None:
        return write(most)
    most = min(most, limit)  # a row takes at least a character
    if size(text := write(most)) <= limit:
        return text
    best, low, high = None, 0, most - 1
    while low <= high:
        middle = (low + high) // 2
        if size(text := write(middle)) <= limit:
            best, low = text, middle + 1
        else:
            high = middle - 1
    return best

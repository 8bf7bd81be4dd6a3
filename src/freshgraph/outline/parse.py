"""From text to an outline, with a tree-sitter grammar."""

import functools
import importlib
import sys
from collections.abc import Callable

import tree_sitter

from freshgraph import limits
from freshgraph.outline.draft import empty
from freshgraph.outline.model import Outline
from freshgraph.outline.scanner import TooDeep
from freshgraph.outline.syntax_errors import damaged_bytes, mark_errors
from freshgraph.outline.syntax_tree import TooSlow, syntax_tree
from freshgraph.outline.walker import Walker

_FRAMES_PER_LEVEL = 8


def parse(reader: type[Walker], grammar_name: str, dialect: str, text: str) -> Outline:
    """`grammar_name` is "package:function", without the package's `tree_sitter_`."""
    grammar = _grammar(grammar_name)
    if grammar is None:
        return empty(dialect, f"the {dialect} grammar is not installed")
    source = text.removesuffix("\n").encode("utf-8", "replace") + b"\n"
    try:
        if reader.ALWAYS_REPAIRS:
            root = syntax_tree(grammar, reader.repair(source))
        else:
            root = _syntax_tree(reader.repair, grammar, source)
    except TooSlow:
        return empty(dialect, "too slow to parse")
    _allow_nesting()
    try:
        result = reader(dialect, source).read(root)
    except (TooDeep, RecursionError):
        return empty(dialect, f"nested more than {limits.PARSED_FILE_NESTING} levels deep")
    return mark_errors(result, root, text) if root.has_error else result


def reparse(
    grammar_name: str, text: str, repair: Callable[[bytes], bytes] = bytes
) -> tree_sitter.Node | None:
    """The syntax tree of a file that has an outline, for what an outline does not keep."""
    grammar = _grammar(grammar_name)
    if grammar is None:
        return None
    _allow_nesting()
    try:
        return _syntax_tree(repair, grammar, text.encode("utf-8", "replace"))
    except TooSlow:
        return None


def _allow_nesting() -> None:
    # Calls between Python functions use no C stack, so a higher limit is safe.
    needed = 1000 + limits.PARSED_FILE_NESTING * _FRAMES_PER_LEVEL
    sys.setrecursionlimit(max(sys.getrecursionlimit(), needed))


def _syntax_tree(
    repair: Callable[[bytes], bytes], grammar: tree_sitter.Language, source: bytes
) -> tree_sitter.Node:
    root = syntax_tree(grammar, source)
    if root.has_error and (repaired := repair(source)) != source:
        second = syntax_tree(grammar, repaired)
        if damaged_bytes(second) < damaged_bytes(root):
            return second
    return root


@functools.cache
def _grammar(name: str) -> tree_sitter.Language | None:
    package, _, function = name.partition(":")
    try:
        module = importlib.import_module(f"tree_sitter_{package}")
        return tree_sitter.Language(getattr(module, function or "language")())
    except (ImportError, ValueError):
        return None

"""Running tree-sitter with a time limit: a few odd bytes can make a grammar loop forever."""

import threading
import time
import warnings

import tree_sitter

from freshgraph import limits

_warnings_lock = threading.Lock()  # `catch_warnings` changes what all threads share


class TooSlow(Exception):
    """The parser used up its processor time."""


def syntax_tree(grammar: tree_sitter.Language, source: bytes) -> tree_sitter.Node:
    """Return the root of the syntax tree, or raise TooSlow."""
    allowed = limits.PARSE_SECONDS + limits.PARSE_SECONDS_PER_MIB * len(source) / limits.MIB
    timeout = allowed * 1.25
    while True:
        started = time.thread_time()
        try:
            return _parser(grammar, timeout).parse(source).root_node
        except ValueError:
            if time.thread_time() - started >= allowed:
                raise TooSlow from None
        # The parser's timeout goes by the clock, and a busy machine must not change an outline.
        # It starts again, because a parse that is resumed can give another tree.
        timeout *= 2


def _parser(grammar: tree_sitter.Language, timeout: float) -> tree_sitter.Parser:
    # The timeout is deprecated in favour of `progress_callback`, which crashes in 0.25.2.
    with _warnings_lock, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return tree_sitter.Parser(grammar, timeout_micros=int(timeout * 1_000_000))

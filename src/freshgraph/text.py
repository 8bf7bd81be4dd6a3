"""Text from outside: reading it however it was saved, and showing it harmlessly."""

import codecs
import io
import json
import re
from collections.abc import Sequence

# Controls, line separators, direction overrides, and bytes that were not UTF-8.
_UNSAFE = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_IN_BLOCK = re.compile(f"[{_UNSAFE}]")
_IN_LINE = re.compile(f"[{_UNSAFE}\t\n]")
_COMMIT = re.compile("[0-9a-f]{40,64}")
_TREES = {"worktree": "the working tree", "staged": "the index", "empty": "no commit"}


def decode(data: bytes, encoding: str | None = None) -> str:
    """Return the text of UTF-8, UTF-16 or UTF-32 bytes, or of `encoding`, with LF line ends."""
    encoding = encoding or json.detect_encoding(data)
    return io.TextIOWrapper(io.BytesIO(data), encoding, errors="freshgraph-latin").read()


def _as_latin(error: UnicodeError) -> tuple[str, int]:
    """Like `replace`, but each byte keeps its Windows Latin character, so an edit to it shows."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "backslashreplace"), error.end


codecs.register_error("freshgraph-latin", _as_latin)


def _escape(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def printable(text: str) -> str:
    """Text that cannot steer a terminal. Line breaks and tabs stay."""
    return _IN_BLOCK.sub(_escape, text)


def one_line(text: str) -> str:
    """A name or path that cannot steer a terminal or start a new line."""
    return _IN_LINE.sub(_escape, text)


def word_set(text: str) -> frozenset[str]:
    """A table of names that is written as running text."""
    return frozenset(text.split())


def count(number: int, noun: str, plural: str = "") -> str:
    """`count(2, "file")` is "2 files"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def tree_name(label: str) -> str:
    """A tree's label in words."""
    return label[:8] if _COMMIT.fullmatch(label) else _TREES.get(label, label)


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(one_line(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"

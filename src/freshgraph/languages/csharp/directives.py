"""`#if`, which the grammar accepts only around whole statements and members."""

import re
from itertools import pairwise
from typing import NamedTuple

from freshgraph.outline.parse import reparse

GRAMMAR = "c_sharp"

_DIRECTIVE = re.compile(rb"^[ \t]*(#)[ \t]*(if|elif|else|endif)\b.*", re.MULTILINE)
_OTHER_DIRECTIVE = re.compile(
    rb"^[ \t]*#[ \t]*(?:pragma|region|endregion|nullable|line|warning|error|[:!]).*", re.MULTILINE
)
_COMMENT = re.compile(rb"^[ \t]*(?://|#).*|[ \t]//[^\"\n]*$", re.MULTILINE)
_NOT_A_START = re.compile(rb"[{};.,:?)&|+=]|(?:else|catch|finally|where|case|default|get|set)\b")


class Conditional(NamedTuple):
    """From `#if` to `#endif`, as the byte spans of its directives."""

    directives: list[tuple[int, int]]

    @property
    def start(self) -> int:
        return self.directives[0][0]

    @property
    def end(self) -> int:
        return self.directives[-1][1]

    @property
    def alternatives(self) -> tuple[int, int]:
        """The span of all that follows its first branch."""
        return self.directives[1][0], self.end


def conditionals(source: bytes) -> list[Conditional]:
    """Inner ones come before those around them."""
    closed: list[Conditional] = []
    opened: list[Conditional] = []
    for match in _DIRECTIVE.finditer(source):
        if match[2] == b"if":
            opened.append(Conditional([]))
        if opened:
            opened[-1].directives.append((match.start(1), match.end()))
            if match[2] == b"endif":
                closed.append(opened.pop())
    return closed


def conditions_at(text: str, line: int) -> list[str]:
    """The directive that opens each branch around a line, such as "if DEBUG" or "else"."""
    opened: list[str] = []
    above = "\n".join(text.split("\n")[:line])
    for match in _DIRECTIVE.finditer(above.encode(errors="replace")):
        if match[2] != b"if":
            del opened[-1:]
        if match[2] != b"endif":
            opened.append(match[0].decode().partition("//")[0].strip(" \t#\r"))
    return opened


def repair(source: bytes) -> bytes:
    """Keep only the first branch where the branches are fragments, or else of every `#if`."""
    every = conditionals(source)
    plain = _OTHER_DIRECTIVE.sub(lambda match: b" " * len(match[0]), source)
    repaired = _first_branches(plain, [each for each in every if not _is_whole(source, each)])
    root = reparse(GRAMMAR, repaired.decode(errors="replace"))
    return repaired if root and not root.has_error else _first_branches(plain, every)


def _is_whole(source: bytes, conditional: Conditional) -> bool:
    before = _COMMENT.sub(b"", source[max(0, conditional.start - 2000) : conditional.start])
    if before.strip()[-1:] not in b";{}":
        return False
    for (_, start), (end, _) in pairwise(conditional.directives):
        code = _COMMENT.sub(b"", source[start:end]).strip()
        if code[-1:] not in b";}" or _NOT_A_START.match(code):
            return False
        if code.count(b"{") != code.count(b"}"):
            return False
    return True


def _first_branches(source: bytes, chosen: list[Conditional]) -> bytes:
    """The rest becomes a comment, by which the reader knows what it has not seen."""
    repaired = bytearray(source)
    for conditional in chosen:
        start, end = conditional.directives[0]
        repaired[start:end] = b" " * (end - start)
        start, end = conditional.alternatives
        repaired[start:end] = b"/*" + re.sub(rb"[^\n]", b" ", source[start + 2 : end - 2]) + b"*/"
    return bytes(repaired)

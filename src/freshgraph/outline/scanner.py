"""Walking a syntax tree into tokens that no layout can change, and reading its text."""

import bisect
import re
from collections.abc import Callable
from typing import ClassVar

from tree_sitter import Node

from freshgraph import limits
from freshgraph.outline.comments import Comment
from freshgraph.outline.nodes import line_of, parts

LONGEST_TEXT = 4000  # bytes of source that `flat` and `between` give

_OPENED = re.compile(r"([(\[]) |,? ([)\]])")
_QUOTE = re.compile(r"""\\([\\"'])""")


class TooDeep(Exception):
    """The file is nested past the limit."""


class Scanner:
    # Punctuation that the shape of the tree already tells, and the nodes where it does not.
    LAYOUT: ClassVar[frozenset[str]] = frozenset(",;(){}\n\0")
    PUNCTUATED: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.tokens: list[str] = []
        self.comments: list[Comment] = []
        self._comment_spans: list[tuple[int, int]] = []
        self._depth = 0
        self._handlers: dict[str, Callable[[Scanner, Node], str | None]] = {
            name[3:]: getattr(type(self), name) for name in dir(self) if name.startswith("on_")
        }

    # Walking

    def visit(self, node: Node | None) -> str | None:
        if node is None:
            return None
        kind = node.type
        if not node.is_named:
            if kind not in self.LAYOUT:
                self.tokens.append(kind)
            return None
        self._depth += 1
        if self._depth > limits.PARSED_FILE_NESTING:
            raise TooDeep
        handler = self._handlers.get(kind)
        chain = handler(self, node) if handler else self.other(node)
        self._depth -= 1
        return chain

    def other(self, node: Node) -> str | None:
        if node.child_count:
            self.descend(node)
        else:
            self.tokens.append(self.text(node))
        return None

    def descend(self, node: Node, *done: Node | None) -> None:
        """Visit the children of a node, but for those that are `done`."""
        kind = node.type
        self.tokens.append(kind)
        children = node.children
        if done:
            children = [child for child in children if child not in done]
        if kind in self.PUNCTUATED:
            self._punctuated(children)
        else:
            for child in children:
                self.visit(child)
        self.tokens.append(")")

    def descend_for_chains(self, node: Node | None) -> list[tuple[Node, str | None]]:
        """Like `descend`, and returns each named child that is no comment, with its chain."""
        if node is None:
            return []
        self.tokens.append(node.type)
        visited = [(child, self.visit(child)) for child in node.children]
        self.tokens.append(")")
        return [(child, chain) for child, chain in visited if child.is_named and not child.is_extra]

    def _punctuated(self, children: list[Node]) -> None:
        children = [child for child in children if not child.is_extra or self.visit(child)]
        for index, child in enumerate(children):
            if child.is_named:
                self.visit(child)
            elif child.type != "," or index != len(children) - 2:
                self.tokens.append(child.type)

    def operation(self, node: Node) -> None:
        """Visit `a + b + c + ...` in a loop: the tree nests it, but a reader would not say so."""
        spine = [node]
        while spine[-1].children[0].type == node.type:
            spine.append(spine[-1].children[0])
        for link in reversed(spine):
            for part in link.children[0 if link is spine[-1] else 1 :]:
                if part.type != "|" or node.type != "union_type":
                    self.visit(part)
            if len(parts(link)) > 1:  # formatters put a `|` before a union's first member
                self.tokens.append(node.type)

    def each(self, node: Node | None, *done: Node | None) -> None:
        """Like `descend`, leaving no token for the node itself."""
        for child in node.children if node else ():
            if child not in done:
                self.visit(child)

    def through(self, node: Node) -> str | None:
        """Visit a node that only groups, such as parentheses."""
        chain = None
        for child in node.named_children:
            chain = self.visit(child) or chain
        return chain

    def note(self, node: Node, inner: bool = False) -> None:
        start = node.start_byte
        before = self.source[max(0, start - min(node.start_point[1], 200)) : start]
        text = self.text(node).rstrip()
        line = line_of(node)
        end = line + text.count("\n")
        self.comments.append(Comment(line, end, text, not before.strip(), inner))
        bisect.insort(self._comment_spans, (start, node.end_byte))

    # Text

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode() if node else ""

    def flat(self, node: Node | None) -> str:
        return self.between(node.start_byte, node.end_byte) if node else ""

    def between(self, start: int, end: int) -> str:
        """Source on one line, without the comments that were visited."""
        end = min(end, start + LONGEST_TEXT)
        pieces = []
        index = bisect.bisect_left(self._comment_spans, (start, 0))
        while index < len(self._comment_spans) and self._comment_spans[index][0] < end:
            pieces.append(self.source[start : self._comment_spans[index][0]])
            start = self._comment_spans[index][1]
            index += 1
        pieces.append(self.source[start:end])
        text = " ".join(b" ".join(pieces).decode("utf-8", "ignore").split())
        is_padded = "( " in text or "[ " in text or " )" in text or " ]" in text
        return _OPENED.sub(r"\1\2", text) if is_padded else text


def unescaped(text: str) -> str:
    """A string's text as it would be between either kind of quote."""
    if "\\" not in text:
        return text
    return _QUOTE.sub(lambda match: match[0] if match[1] == "\\" else match[1], text)

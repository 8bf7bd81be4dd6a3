"""The HTTP requests that a file makes to a URL which it spells out, wholly or in part."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from freshgraph.languages.framework import Request
from freshgraph.languages.routing import expressions as ex
from freshgraph.languages.routing.labels import UNKNOWN_TEXT
from freshgraph.outline.nodes import line_of
from freshgraph.outline.parse import reparse

_VERBS = ("get", "post", "put", "patch", "delete", "head")
_GENERAL = "fetch|useFetch|ofetch|request|ajax|axios|ky|api|useSWR"
_CALL = re.compile(rf"\b({'|'.join(_VERBS)}|{_GENERAL})\s*(?:<[^;()]*>)?\(".encode())
_HAS_PATH = re.compile(r"""(?:["'`}]|localhost[:\d]*|127\.0\.0\.1[:\d]*)/[\w{$]""")
_LOCAL_HOST = re.compile(r"^https?://(?:localhost|127\.0\.0\.1|testserver)[^/]*")
_PLACEHOLDER = re.compile(r"%[sd]|\{\w*\}|…+")
_MOST_STEPS = 4  # variables that a URL is followed through


def requests_in(syntax: ex.Syntax, dialect: str, text: str) -> list[Request]:
    source = text.encode("utf-8", "replace")
    if not _HAS_PATH.search(text) or not _CALL.search(source):
        return []
    root = reparse(syntax.GRAMMARS[dialect], text)
    return list(_File(syntax, root, source).requests()) if root else []


class _File:
    def __init__(self, syntax: ex.Syntax, root: Node, source: bytes) -> None:
        self._syntax, self._root, self._source = syntax, root, source

    def requests(self) -> Iterator[Request]:
        for match in _CALL.finditer(self._source):
            bracket = self._root.descendant_for_byte_range(match.end() - 1, match.end())
            listed = bracket.parent if bracket and bracket.type == "(" else None
            node = listed.parent if listed else None
            if node is None or listed is None or listed != node.child_by_field_name("arguments"):
                continue
            if node.parent and node.parent.type == "decorator":
                continue
            arguments = [self._syntax.argument(part) for part in listed.named_children]
            # What is given a function registers a route.
            if not any(isinstance(value, ex.Function) for _, value in arguments):
                method, url = self._request(match[1].decode(), arguments, match.start())
                if url.removeprefix(UNKNOWN_TEXT).startswith("/"):
                    yield Request(method, url, line_of(listed))

    def _request(
        self, function: str, arguments: list[tuple[str, ex.Expression]], offset: int
    ) -> tuple[str, str]:
        options = dict(arguments)
        positional = [value for keyword, value in arguments if not keyword]
        for each in positional[:2]:
            if isinstance(each, ex.Record) and (each is positional[0] or function not in _VERBS):
                options.update(each.fields)
        first = positional[0] if positional else None
        method = (
            function if function in _VERBS else options.get("method", options.get("type", "get"))
        )
        if isinstance(first, str) and first.lower() in _VERBS and len(positional) > 1:
            method, first = first, positional[1]
        url = _LOCAL_HOST.sub("", self._text(options.get("url") or first, offset, 0))
        url = _PLACEHOLDER.sub(UNKNOWN_TEXT, url)
        return method.upper() if isinstance(method, str) else "", re.split("[?#]", url)[0]

    def _text(self, value: ex.Expression, offset: int, steps: int) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, ex.Sum):
            return "".join(self._text(each, offset, steps) for each in value.operands)
        if isinstance(value, ex.Name | ex.Member) and steps < _MOST_STEPS:
            held = self._text(*self._assigned(value.name, offset), steps + 1)
            # A variable with no slash in it is a parameter's value, which may as well be another.
            return held if "/" in held else UNKNOWN_TEXT
        return UNKNOWN_TEXT

    def _assigned(self, name: str, offset: int) -> tuple[ex.Expression, int]:
        """The value that a name was last given above an offset, and where."""
        pattern = rb"(?<![\w$])%s\s*(?::\s*\w+\s*)?(=)(?![=>])" % re.escape(name.encode())
        for match in reversed(list(re.compile(pattern).finditer(self._source, 0, offset))):
            sign = self._root.descendant_for_byte_range(*match.span(1))
            if sign and sign.parent and "argument" not in sign.parent.type:
                return self._syntax.expression(sign.next_named_sibling), match.start()
        return None, 0

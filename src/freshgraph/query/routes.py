"""The labels of routes, commands and tasks: shown with handlers, and matched by questions."""

import re

from freshgraph.index.code_index import CodeIndex
from freshgraph.index.routes import Entry
from freshgraph.languages.target import Symbol

_MOST_MATCHES = 8
_REQUEST = re.compile(
    r"(?:\b([A-Z]{3,7}) +|(?<!\S)|(?<=[\"'`]))(?:https?://[^/\s]+)?(/[^\s?#\"'`]*)"
)


class Routes:
    def __init__(self, index: CodeIndex) -> None:
        self._routes = index.routes

    def labels_of(self, symbol: Symbol) -> tuple[str, ...]:
        return tuple(each.label for each in self._routes.handled_by(symbol))

    def named_in(self, text: str) -> list[Entry]:
        """Those whose label a text gives, or whose pattern fits an address in it. Best first."""
        named = [r for r in self._routes.entries if r.kind != "http" and _has_label(text, r.label)]
        for method, address in _REQUEST.findall(text)[:_MOST_MATCHES]:
            if address == "/" and not method and text != address:
                continue  # as in "read / write"
            named += self._routes.named(method, address)
        return named[:_MOST_MATCHES]


def _has_label(text: str, label: str) -> bool:
    """A label of one plain word, such as a program's name, is an ordinary word in a sentence."""
    if text == label:
        return True
    return not re.fullmatch(r"[\w-]+", label) and f" {label} " in f" {text.rstrip('?.')} "

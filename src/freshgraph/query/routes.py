"""The labels of routes, commands and tasks: shown with handlers, and matched by questions."""

import re
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from freshgraph import __version__, outline
from freshgraph.files import read_json, write_json
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.target import Symbol
from freshgraph.store.database import digest, encode

_FORMAT = 1
_FILE_NAME = "routes.json"
_MOST_MATCHES = 8
_REQUEST = re.compile(
    r"(?:\b([A-Z]{3,7}) +|(?<!\S)|(?<=[\"'`]))(?:https?://[^/\s]+)?(/[^\s?#\"'`]*)"
)
_PARAMETER = re.compile(r"[{<:*(…]")


class Route(NamedTuple):
    kind: str
    label: str
    path: str  # with `name`, its handler
    name: str
    line: int


class Routes:
    def __init__(self, index: CodeIndex) -> None:
        self._index = index

    def labels_of(self, symbol: Symbol) -> tuple[str, ...]:
        place = symbol.path, symbol.definition.name
        return tuple(route.label for route in self._all if (route.path, route.name) == place)

    def named_in(self, text: str) -> list[Route]:
        """Those whose label a text gives, or whose pattern fits an address in it. Best first."""
        named = [r for r in self._all if r.kind != "http" and _has_label(text, r.label)]
        for method, address in _REQUEST.findall(text)[:_MOST_MATCHES]:
            fits = {route: _fit(route.label, method, address) for route in self._all}
            best = max(fits.values(), default=0)
            named += [route for route, fit in fits.items() if fit and fit == best]
        return named[:_MOST_MATCHES]

    @cached_property
    def _all(self) -> list[Route]:
        """Finding them can take as long as a whole answer, so the last tree's are kept."""
        index = self._index
        file = index.ws.store.derived / _FILE_NAME
        key = f"{_FORMAT} {__version__} {outline.VERSION} {index.tree.id} {index.visible.id}"
        stored = read_json(file)
        # The digest covers the rows too, so that a damaged file is made anew.
        if stored.get("digest") == digest(encode([key, stored.get("routes")])):
            return list(map(Route._make, stored["routes"]))
        routes = [
            Route(each.kind, each.label, each.handler.path, each.handler.definition.name, each.line)
            for each in index.entry_points
        ]
        with suppress(OSError):  # a read-only store still answers
            write_json(file, {"digest": digest(encode([key, routes])), "routes": routes})
        return routes


def _has_label(text: str, label: str) -> bool:
    """A label of one plain word, such as a program's name, is an ordinary word in a sentence."""
    if text == label:
        return True
    return not re.fullmatch(r"[\w-]+", label) and f" {label} " in f" {text.rstrip('?.')} "


def _fit(label: str, method: str, address: str) -> int:
    """How well a route serves an address, which may lack a prefix. 0 if it does not."""
    served, _, pattern = label.partition(" ")
    if not pattern.startswith(("/", "…")) or (method and served not in (method, "ANY")):
        return 0
    asked, parts = address.strip("/").split("/"), pattern.strip("/").split("/")
    if len(asked) > len(parts):
        return 0
    same = 0
    for one, part in zip(asked, parts[-len(asked) :], strict=True):
        if one == part:
            same += 1
        elif not _PARAMETER.search(part):
            return 0
    return 2 * same + (len(asked) == len(parts)) if same else 0

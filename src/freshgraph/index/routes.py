"""A tree's entry points as plain rows, which the store keeps, and the clients of its routes."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from freshgraph import __version__, outline
from freshgraph.index.addresses import serving
from freshgraph.index.watching import Inputs
from freshgraph.languages.framework import EntryKind, EntryPoint, Request, Span
from freshgraph.languages.program import Program
from freshgraph.languages.registry import dialect_of, language_of
from freshgraph.languages.target import Reference, Symbol
from freshgraph.store.database import digest, encode
from freshgraph.workspace import Workspace

_FORMAT = 6
_ENTRIES, _REQUESTS = "entry points", "requests"


class Entry(NamedTuple):
    """An `EntryPoint` with keys for symbols, so that no outline need be decoded."""

    kind: EntryKind
    label: str
    path: str  # with `name`, its handler
    name: str
    line: int
    symbols: list[str]
    spans: list[Span]
    registered: Span

    @property
    def handler(self) -> str:
        return f"{self.path}::{self.name}"

    @property
    def has_own_definition(self) -> bool:
        """False if its handler is a callback or a nested function."""
        return self.handler in self.symbols


class Routes:
    def __init__(
        self, ws: Workspace, program: Program, find: Callable[[], tuple[list[EntryPoint], Inputs]]
    ) -> None:
        self._ws, self._program, self._find = ws, program, find
        self._served: dict[tuple[str, str], set[str]] = {}
        self._in_file: dict[str, list[Request]] = {}

    @cached_property
    def entries(self) -> list[Entry]:
        rows = map(Entry._make, self._stored_rows())
        return [
            row._replace(spans=list(map(Span._make, row.spans)), registered=Span(*row.registered))
            for row in rows
        ]

    @property
    def was_read(self) -> bool:
        return "entries" in vars(self) or bool(self._in_file)

    def _stored_rows(self) -> list[list[Any]]:
        """Most changes touch no file that the search has read, so its result is reused."""
        program, cache = self._program, self._ws.store.cache
        paths = list(program.files), list(program.visible.files)
        key = digest(encode([_FORMAT, __version__, outline.VERSION, *paths]))
        # One record is a commit's and one an edit's, so that many edits never evict their base.
        keys = f"{key} commit", f"{key} edit"
        records = map(json.loads, cache.get_many(_ENTRIES, keys).values())
        held = (rows for inputs, rows in records if Inputs(*inputs).hold_in(self._ws, program))
        rows = next(held, None)
        if rows is None:
            entry_points, inputs = self._find()
            rows = json.loads(encode(list(map(_row, entry_points))))
            cache.put(_ENTRIES, keys[0 if program.tree.commit else 1], encode([inputs, rows]))
        return list(rows)

    def warm(self) -> None:
        if self._labels:
            self._requests_in(self._program.visible.files)

    def handled_by(self, symbol: Symbol) -> list[Entry]:
        """Those that a definition handles, itself or with a callback that it holds."""
        return self._by_handler.get(symbol.key, [])

    def named(self, method: str, address: str) -> list[Entry]:
        """The routes that a user means by a label, or by an address that may lack a prefix."""
        exact = [each for each in self.entries if each.label == f"{method} {address}"]
        labels = serving(self._labels, method, address, any_prefix=True)
        return exact or [each for each in self.entries if each.label in labels]

    @cached_property
    def _by_handler(self) -> dict[str, list[Entry]]:
        by_handler: dict[str, list[Entry]] = {}
        for entry in self.entries:
            by_handler.setdefault(entry.handler, []).append(entry)
        return by_handler

    @cached_property
    def _labels(self) -> set[str]:
        return {each.label for each in self.entries if each.kind == "http"}

    # Clients

    def clients(self, entry: Entry) -> Iterator[tuple[Symbol, int]]:
        """The definitions that request a route, each with the line."""
        for path, line in self._requested.get(entry.label, ()) if entry.kind == "http" else ():
            source = self._program.outline(path)
            yield Symbol(path, source.holder(source.at(line))), line

    def references_to(self, symbol: Symbol) -> Iterator[Reference]:
        for entry in self.handled_by(symbol) if language_of(symbol.path).level == "full" else ():
            if entry.has_own_definition:
                for client, line in self.clients(entry):
                    yield Reference(client, symbol, line, "requests", "inferred")

    def references_from(self, symbol: Symbol) -> Iterator[Reference]:
        path, definition = symbol
        source = self._program.outline(path)
        if path not in self._in_file:
            self._in_file[path] = self._requests_in([path]).get(path, [])
        for request in self._in_file[path]:
            if source.holder(source.at(request.line)) != definition:
                continue
            labels = self._served_by(path, request)
            for entry in (each for each in self.entries if each.label in labels):
                handlers = self._program.symbols(entry.path, entry.name)
                for handler in handlers[-1:] if entry.has_own_definition else ():
                    yield Reference(symbol, handler, request.line, "requests", "inferred")

    @cached_property
    def _requested(self) -> dict[str, list[tuple[str, int]]]:
        """For each label, the places that request it."""
        places: dict[str, list[tuple[str, int]]] = {}
        for path, requests in self._requests_in(self._program.visible.files).items():
            for request in requests:
                for label in self._served_by(path, request):
                    places.setdefault(label, []).append((path, request.line))
        return places

    def _served_by(self, path: str, request: Request) -> set[str]:
        # `router.get("/items", handler)` reads like a request.
        if (path, request.line) in self._registrations:
            return set()
        key = request.method, request.url
        if key not in self._served:
            words = set(request.url.replace("…", "").split("/"))
            labels = {label for word in words for label in self._labels_with.get(word, ())}
            self._served[key] = serving(labels, *key)
        return self._served[key]

    @cached_property
    def _labels_with(self) -> dict[str, list[str]]:
        labels: dict[str, list[str]] = {}
        for label in self._labels:
            for segment in filter(None, label.split("/")[1:]):
                labels.setdefault(segment, []).append(label)
        return labels

    @cached_property
    def _registrations(self) -> set[tuple[str, int]]:
        return {(each.registered.path, each.registered.first) for each in self.entries}

    def _requests_in(self, paths: Iterable[str]) -> dict[str, list[Request]]:
        program, cache = self._program, self._ws.store.cache
        keys = {
            path: f"{_FORMAT}:{__version__}:{dialect_of(path)}:{program.files[path]}"
            for path in paths
            if language_of(path).makes_requests and path in program.files
        }
        stored = cache.get_many(_REQUESTS, set(keys.values()))
        new = {}
        for path, data in program.tree.read([p for p in keys if keys[p] not in stored]):
            language = language_of(path)
            text = language.decode(data or b"") if program.kind(path) != "vendored" else ""
            new[keys[path]] = encode(language.requests(dialect_of(path) or "", text))
        cache.put_many(_REQUESTS, new)
        stored |= new
        return {
            path: list(map(Request._make, json.loads(stored[key]))) for path, key in keys.items()
        }


def _row(entry: EntryPoint) -> Entry:
    path, handler = entry.handler
    symbols = [each.key for each in entry.symbols]
    registered = entry.registered or Span(path, 0, 0)
    return Entry(
        entry.kind, entry.label, path, handler.name, entry.line, symbols, [*entry.spans], registered
    )

"""What Go's routers share: `net/http`'s handlers and names of methods."""

import re

from freshgraph.languages.go.syntax import GoSyntax
from freshgraph.languages.routing.routers import RouterFramework
from freshgraph.languages.routing.values import Applied, Named, Outside, Router, Value, pieces

_IMPORT_PATH = re.compile(r"(?:[^/]+/)*?(\w+)(?:/v\d+)?(?=\.[^/]*$)")
_METHOD = "net/http.Method"


class GoRouters(RouterFramework):
    SYNTAX = GoSyntax

    def canonical(self, name: str) -> str:
        """`github.com/go-chi/chi/v5.Mux` is `chi.Mux`."""
        match = _IMPORT_PATH.match(name)
        return (
            match[1] + name[match.end() :]
            if match and name.startswith(tuple(self.PACKAGES))
            else name
        )

    def outside_value(self, name: str) -> Value:
        return name.removeprefix(_METHOD).upper() if name.startswith(_METHOD) else None

    def path(self, call: Applied, position: int = 0) -> str:
        return self.interpreter.text(call.argument(position))

    def served_by(self, handler: Value) -> Value:
        """For a value of a type of ours, its `ServeHTTP` comes first."""
        for piece in pieces([handler, self.interpreter.settle(handler)]):
            if isinstance(piece, Named):
                made = self.program.lookup(*piece.symbol, piece.symbol.definition.result).symbols
                for owner in (piece.symbol, *made):
                    is_type = owner.definition.kind in ("class", "type")
                    for method in (
                        self.program.member(owner, "ServeHTTP").symbols if is_type else ()
                    ):
                        return [Named(method), handler]
        return handler

    def unwrapped(self, handler: Value) -> tuple[Router | None, str, list[Value]]:
        """The router in `auth(http.StripPrefix("/api", mux))`, that prefix, and the wrappers."""
        prefix, wrappers = "", []
        while isinstance(call := self.interpreter.settle(handler), Applied) and call.arguments:
            if call in wrappers:
                break
            wrappers.append(call)
            if call.function == Outside("net/http.StripPrefix"):
                prefix += self.path(call)
            handler = next(filter(self.router_in, call.arguments), call.arguments[-1])
        return self.router_in(handler), prefix, [*wrappers]

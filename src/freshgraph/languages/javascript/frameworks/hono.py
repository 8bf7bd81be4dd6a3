"""Hono's routes."""

from collections.abc import Mapping
from typing import ClassVar

from freshgraph.languages.javascript.frameworks.express import ChainedRouters
from freshgraph.languages.program import Program
from freshgraph.languages.routing.labels import HTTP_METHODS, UNKNOWN_TEXT
from freshgraph.languages.routing.routers import Method
from freshgraph.languages.routing.values import Applied, Router, Value


class Hono(ChainedRouters):
    PACKAGES = ("hono", "@hono/zod-openapi")
    SIGNS = ("Hono", "OpenAPIHono")
    ROUTERS: ClassVar[Mapping[str, bool]] = {
        "hono.Hono": True,
        "hono/quick.Hono": True,
        "hono/tiny.Hono": True,
        "@hono/zod-openapi.OpenAPIHono": True,
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._last_paths: dict[Router, list[str]] = {}
        self._originals: dict[Router, Router] = {}  # `basePath` gives a view of the same routes

    def _handle(self, router: Router, call: Applied, decorated: Value) -> Value:
        """Without a path, a handler is for the path before it in the chain."""
        paths, handlers = self.leading_paths(call), call.arguments
        if not paths and len(handlers) > 1 and self.may_be_text(handlers[0]):
            paths = [UNKNOWN_TEXT]
        if paths:
            self._last_paths[router], handlers = paths, handlers[1:]
        self.add(router, call, self._last_paths.get(router, ["/"]), self.flattened(handlers))
        return router

    def _on(self, router: Router, call: Applied, decorated: Value) -> Value:
        methods, handlers = self.texts(call.argument(0)), self.flattened(call.arguments[2:])
        for path in self.texts(call.argument(1)) if handlers else ():
            self.add_route(router, call, methods, path, handlers[-1], handlers[:-1])
        return router

    def _described(self, router: Router, call: Applied, decorated: Value) -> Value:
        """`app.openapi(createRoute({method, path}), handler)`."""
        route = self.interpreter.settle(call.argument(0))
        options = (
            self.interpreter.settle(route.argument(0)) if isinstance(route, Applied) else route
        )
        if isinstance(options, dict):
            method, path = (self.interpreter.text(options.get(key)) for key in ("method", "path"))
            self.add_route(router, call, [method], path, call.argument(1), call.arguments[:1])
        return router

    def _mount(self, router: Router, call: Applied, decorated: Value) -> Value:
        if inner := self.router_in(call.argument(1)):
            prefix = self.interpreter.text(call.argument(0))
            self.mount(router, prefix, self._originals.get(inner, inner))
        return router

    def _base_path(self, router: Router, call: Applied, decorated: Value) -> Value:
        view = self.group(router, self.interpreter.text(call.argument(0)))
        self._originals[view] = self._originals.get(router, router)
        return view

    def _same(self, router: Router, call: Applied, decorated: Value) -> Value:
        return router

    METHODS: ClassVar[Mapping[str, Method]] = {
        **dict.fromkeys((*HTTP_METHODS, "all"), _handle),
        **dict.fromkeys(("onError", "notFound", "doc"), _same),
        "on": _on,
        "openapi": _described,
        "route": _mount,
        "basePath": _base_path,
        "use": ChainedRouters.use,
    }

"""Express's routes."""

from collections.abc import Mapping
from typing import ClassVar

from freshgraph.languages.javascript.syntax import JavaScriptSyntax
from freshgraph.languages.routing.labels import ANY, HTTP_METHODS, UNKNOWN_TEXT
from freshgraph.languages.routing.routers import Method, RouterFramework
from freshgraph.languages.routing.values import Applied, Router, Scoped, Value


class ChainedRouters(RouterFramework):
    """Routers whose methods take a path, then middleware, then a handler, and can be chained."""

    SYNTAX = JavaScriptSyntax

    def add(self, router: Router, call: Applied, paths: list[str], handlers: list[Value]) -> None:
        method = ANY if call.method == "all" else call.method
        for path in paths if handlers else ():
            self.add_route(router, call, [method], path, handlers[-1], handlers[:-1])

    def flattened(self, values: list[Value]) -> list[Value]:
        return [item for value in values for item in self.interpreter.items(value)]

    def leading_paths(self, call: Applied) -> list[str]:
        """The paths in a call's first argument; none if that is a function or a router."""
        items = [self.interpreter.settle(each) for each in self.flattened(call.arguments[:1])]
        return [each for each in items if isinstance(each, str)]

    def use(self, router: Router, call: Applied, decorated: Value) -> Value:
        paths = self.leading_paths(call)
        given = self.flattened(call.arguments[1:] if paths else call.arguments)
        is_unknown = len(given) > 1 and self.may_be_text(given[0])
        if not paths and (is_unknown or call.argument(0) is None):
            paths = [UNKNOWN_TEXT]
        for path in paths or [""]:
            for each in given:
                if self.router_in(each):
                    self.mount(router, path, each)
                else:
                    router.middleware.append(Scoped(path, each))
        return router

    def join(self, prefix: str, path: str) -> str:
        return prefix if path == "/" and prefix else super().join(prefix, path)


class Express(ChainedRouters):
    PACKAGES = ("express",)
    ROUTERS: ClassVar[Mapping[str, bool]] = {
        "express": True,
        "express.Application": True,
        "express.Express": True,
        "express.Router": False,
    }

    def _handle(self, router: Router, call: Applied, decorated: Value) -> Value:
        if router.made_by and router.made_by.method == "route":
            self.add(router, call, [""], self.flattened(call.arguments))
        elif len(call.arguments) > 1:
            paths = self.leading_paths(call) or [UNKNOWN_TEXT]
            self.add(router, call, paths, self.flattened(call.arguments[1:]))
        else:
            return call  # `app.get("port")` reads a setting
        return router

    def _route(self, router: Router, call: Applied, decorated: Value) -> Value:
        route = self.new_router(is_root=False)
        route.made_by = call
        for path in self.leading_paths(call) or [UNKNOWN_TEXT]:
            self.mount(router, path, route)
        return route

    def _parameter(self, router: Router, call: Applied, decorated: Value) -> Value:
        router.shared.append(Scoped(f"*:{self.text(call.argument(0))}", call.argument(1)))
        return router

    METHODS: ClassVar[Mapping[str, Method]] = {
        **dict.fromkeys((*HTTP_METHODS, "all"), _handle),
        "route": _route,
        "param": _parameter,
        "use": ChainedRouters.use,
    }

"""Gin's routes."""

from collections.abc import Mapping
from typing import ClassVar

from freshgraph.languages.go.frameworks.handlers import GoRouters
from freshgraph.languages.routing.labels import ANY, HTTP_METHODS
from freshgraph.languages.routing.routers import Method
from freshgraph.languages.routing.values import Applied, Router, Value


class Gin(GoRouters):
    PACKAGES = ("github.com/gin-gonic/gin",)
    SIGNS = ("gonic",)
    ROUTERS: ClassVar[Mapping[str, bool]] = {
        **dict.fromkeys(("gin.Default", "gin.Engine", "gin.New"), True),
        **dict.fromkeys(("gin.IRouter", "gin.IRoutes", "gin.RouterGroup"), False),
    }

    def _route(self, router: Router, call: Applied, decorated: Value) -> Value:
        methods, position = [ANY if call.method == "Any" else call.method], 0
        if call.method in ("Handle", "Match"):
            methods, position = self.texts(call.argument(0)) or [ANY], 1
        if handlers := call.arguments[position + 1 :]:
            path = self.path(call, position)
            self.add_route(router, call, methods, path, handlers[-1], handlers[:-1])
        return router

    def _group(self, router: Router, call: Applied, decorated: Value) -> Value:
        return self.group(router, self.path(call), call.arguments[1:])

    def _use(self, router: Router, call: Applied, decorated: Value) -> Value:
        router.middleware += call.arguments
        return router

    METHODS: ClassVar[Mapping[str, Method]] = {
        **dict.fromkeys((*map(str.upper, HTTP_METHODS), "Any", "Handle", "Match"), _route),
        "Group": _group,
        "Use": _use,
    }

"""FastAPI's routes."""

from collections.abc import Mapping
from typing import ClassVar

from freshgraph.languages.python.syntax import PythonSyntax
from freshgraph.languages.routing.labels import HTTP_METHODS
from freshgraph.languages.routing.routers import Method, RouterFramework
from freshgraph.languages.routing.values import Applied, Attribute, Router, Value
from freshgraph.outline.draft import digest


class FastAPI(RouterFramework):
    SYNTAX = PythonSyntax
    PACKAGES = ("fastapi",)
    ROUTERS: ClassVar[Mapping[str, bool]] = {
        "fastapi.FastAPI": True,
        "fastapi.applications.FastAPI": True,
        "fastapi.APIRouter": False,
        "fastapi.routing.APIRouter": False,
    }

    def configure(self, router: Router, call: Applied) -> None:
        router.prefix = self.text(call.argument(None, "prefix"))
        router.shared += self._dependencies(call)

    def _dependencies(self, call: Applied) -> list[Value]:
        """Each dependency, and its line, where a link leads on to what `Depends` calls."""
        given = call.argument(None, "dependencies")
        listed = self.interpreter.items(given)
        lines = [Attribute(None, "", each.span) for each in listed if isinstance(each, Applied)]
        return [given, *listed, *lines]

    def _route(self, router: Router, call: Applied, decorated: Value) -> Value:
        methods = self.texts(call.argument(None, "methods")) or ["get"]
        if call.method in HTTP_METHODS:
            methods = [call.method]
        if handler := decorated or call.argument(1, "endpoint"):
            path = self.text(call.argument(0, "path"))
            self.add_route(router, call, methods, path, handler, self._dependencies(call))
        return call

    def _include(self, router: Router, call: Applied, decorated: Value) -> Value:
        prefix = self.text(call.argument(None, "prefix"))
        self.mount(router, prefix, call.argument(0, "router"), self._dependencies(call))
        return None

    def _mount(self, router: Router, call: Applied, decorated: Value) -> Value:
        self.mount(router, self.text(call.argument(0, "path")), call.argument(1, "app"))
        return None

    def _middleware(self, router: Router, call: Applied, decorated: Value) -> Value:
        router.shared += self.with_members(decorated or call.argument(0))
        if not decorated:  # its options, such as the origins of CORS, bear on every route too
            path, first, last, _ = call.span
            lines = self.program.text(path).split("\n")[first - 1 : last]
            code = digest(["".join("".join(lines).split())])
            router.shared.append(Attribute(None, "", call.span._replace(code=code)))
        return None

    METHODS: ClassVar[Mapping[str, Method]] = {
        **dict.fromkeys(HTTP_METHODS, _route),
        **dict.fromkeys(("api_route", "add_api_route", "route", "add_route"), _route),
        **dict.fromkeys(("websocket", "add_api_websocket_route"), _route),
        "include_router": _include,
        "mount": _mount,
        "middleware": _middleware,
        "add_middleware": _middleware,
    }

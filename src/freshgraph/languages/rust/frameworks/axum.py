"""axum's routes."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from freshgraph.languages.routing.labels import ANY, HTTP_METHODS
from freshgraph.languages.routing.routers import Method, RouterFramework
from freshgraph.languages.routing.values import Applied, Attribute, Router, Value
from freshgraph.languages.rust.syntax import RustSyntax
from freshgraph.languages.target import Symbol

_METHODS = {**{each: each for each in (*HTTP_METHODS, "connect")}, "any": ANY}
_LAYERS = ("layer", "route_layer")


class Axum(RouterFramework):
    """Each call gives a new router in axum. Changing the one that it is made on does the same."""

    SYNTAX = RustSyntax
    PACKAGES = ("axum",)
    ROUTERS: ClassVar[Mapping[str, bool]] = {
        "axum.Router": False,
        "axum.Router.default": True,
        "axum.Router.new": True,
    }

    def canonical(self, name: str) -> str:
        """A glob import leaves the name bare."""
        name = name.replace("axum.routing.Router", "axum.Router")
        return f"axum.{name}" if name.startswith("Router.") else name

    def sets_up_routes(self, symbol: Symbol) -> bool:
        is_test = self.program.is_test_code(symbol)
        return not is_test and super().sets_up_routes(symbol)

    def _route(self, router: Router, call: Applied, decorated: Value) -> Value:
        path = self.interpreter.text(call.argument(0))
        for method, handler, layers in self._handlers(call.argument(1)):
            self.add_route(router, call, [method], path, handler, layers)
        return router

    def _handlers(self, value: Value) -> Iterator[tuple[str, Value, list[Value]]]:
        """Those of `get(a).layer(x).post(b)`, each with the layers that come after it."""
        layers: list[Value] = []
        call = self.interpreter.settle(value)
        while isinstance(call, Applied):
            name = (call.method or call.outside_name).rpartition(".")[2].removesuffix("_service")
            if name in _METHODS:
                yield _METHODS[name], call.argument(0), [*layers]
            elif name in _LAYERS:
                layers += call.arguments
            call = call.function.owner if isinstance(call.function, Attribute) else None

    def _nest(self, router: Router, call: Applied, decorated: Value) -> Value:
        self.mount(router, self.interpreter.text(call.argument(0)), call.argument(1))
        return router

    def _merge(self, router: Router, call: Applied, decorated: Value) -> Value:
        self.mount(router, "", call.argument(0))
        return router

    def _layer(self, router: Router, call: Applied, decorated: Value) -> Value:
        """A layer wraps what has been added so far."""
        for route in router.routes:
            route.middleware.extend(call.arguments)
        for mount in router.mounts:
            mount.middleware.extend(call.arguments)
        return router

    def _same(self, router: Router, call: Applied, decorated: Value) -> Value:
        return router

    def join(self, prefix: str, path: str) -> str:
        return prefix if path == "/" and prefix else super().join(prefix, path)

    METHODS: ClassVar[Mapping[str, Method]] = {
        **dict.fromkeys(_LAYERS, _layer),
        **dict.fromkeys(("fallback", "fallback_service", "route_service", "with_state"), _same),
        **dict.fromkeys(("method_not_allowed_fallback", "without_v07_checks"), _same),
        **dict.fromkeys(("nest", "nest_service"), _nest),
        "merge": _merge,
        "route": _route,
    }

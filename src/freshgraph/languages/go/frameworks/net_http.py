"""The routes of `net/http`'s `ServeMux`."""

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

from freshgraph.languages.go.frameworks.handlers import GoRouters
from freshgraph.languages.routing.labels import ANY
from freshgraph.languages.routing.routers import Function, Method
from freshgraph.languages.routing.values import Applied, Router, Value


class NetHTTP(GoRouters):
    PACKAGES = ("net/http",)
    SIGNS = ("Handle", "HandleFunc", "NewServeMux")
    ROUTERS: ClassVar[Mapping[str, bool]] = {"http.NewServeMux": True, "http.ServeMux": True}

    def _handle(self, router: Router, call: Applied, decorated: Value) -> Value:
        inner, prefix, wrappers = self.unwrapped(call.argument(1))
        if inner:
            self.mount(router, prefix, inner, wrappers)
            return None
        *method, pattern = self.path(call).split() or [""]
        path = pattern[pattern.find("/") :] if pattern[:1].isalnum() else pattern  # without a host
        self.add_route(router, call, method or [ANY], path, self.served_by(call.argument(1)))
        return None

    def _handle_by_default(self, call: Applied, decorated: Value) -> Value:
        return self._handle(self._default, call, decorated)

    def _serve(self, call: Applied, decorated: Value) -> Value:
        """What wraps a server's router runs for all of its routes."""
        router, _, wrappers = self.unwrapped(
            call.keywords.get("Handler", [None, *call.arguments][-1])
        )
        if router:
            router.shared += wrappers
        return call

    @cached_property
    def _default(self) -> Router:
        self.routers.append(Router(is_root=True))
        return self.routers[-1]

    FUNCTIONS: ClassVar[Mapping[str, Function]] = {
        **dict.fromkeys(("http.Handle", "http.HandleFunc"), _handle_by_default),
        **dict.fromkeys(("http.ListenAndServe", "http.ListenAndServeTLS", "http.Server"), _serve),
    }
    METHODS: ClassVar[Mapping[str, Method]] = {"Handle": _handle, "HandleFunc": _handle}

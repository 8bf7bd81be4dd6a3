"""chi's routes."""

from collections.abc import Mapping
from typing import ClassVar

from freshgraph.languages.go.frameworks.handlers import GoRouters
from freshgraph.languages.routing.labels import ANY, HTTP_METHODS
from freshgraph.languages.routing.routers import Method
from freshgraph.languages.routing.values import Applied, Closure, Router, Value


class Chi(GoRouters):
    PACKAGES = ("github.com/go-chi/chi",)
    SIGNS = ("chi",)
    ROUTERS: ClassVar[Mapping[str, bool]] = {
        **dict.fromkeys(("chi.Mux", "chi.NewMux", "chi.NewRouter"), True),
        "chi.Router": False,
    }

    def _route(self, router: Router, call: Applied, decorated: Value) -> Value:
        position = 1 if call.method.startswith("Method") else 0
        method, path = self.path(call) if position else call.method, self.path(call, position)
        if call.method.startswith("Handle"):
            method, _, path = path.rpartition(" ")
        handler = self.served_by(call.argument(position + 1))
        self.add_route(router, call, [method.strip() or ANY], path, handler)
        return None

    def _nested(self, router: Router, call: Applied, decorated: Value) -> Value:
        """`Route(prefix, func)` and `Group(func)` hand a new router to the function."""
        inner = self.group(router, self.path(call) if call.method == "Route" else "")
        for each in map(self.interpreter.settle, call.arguments):
            if isinstance(each, Closure):
                self.interpreter.follow(each, [inner])
        return inner

    def _mount(self, router: Router, call: Applied, decorated: Value) -> Value:
        inner, _, wrappers = self.unwrapped(call.argument(1))
        if inner:
            self.mount(router, self.path(call), inner, wrappers)
        else:
            handler = self.served_by(call.argument(1))
            self.add_route(router, call, [ANY], self.join(self.path(call), "*"), handler)
        return None

    def _with(self, router: Router, call: Applied, decorated: Value) -> Value:
        return self.group(router, "", call.arguments)

    def _use(self, router: Router, call: Applied, decorated: Value) -> Value:
        router.middleware += call.arguments
        return None

    METHODS: ClassVar[Mapping[str, Method]] = {
        **dict.fromkeys(map(str.title, HTTP_METHODS), _route),
        **dict.fromkeys(("Connect", "Handle", "HandleFunc", "Method", "MethodFunc"), _route),
        **dict.fromkeys(("Group", "Route"), _nested),
        "Mount": _mount,
        "Use": _use,
        "With": _with,
    }

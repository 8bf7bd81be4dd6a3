"""Flask's routes. Quart has the same ones."""

from collections.abc import Mapping
from typing import ClassVar

from freshgraph.languages.python.frameworks.class_views import members_of, shared_code, view_class
from freshgraph.languages.python.syntax import PythonSyntax
from freshgraph.languages.routing.labels import HTTP_METHODS
from freshgraph.languages.routing.routers import Method, RouterFramework
from freshgraph.languages.routing.values import Applied, Named, Router, Value


class Flask(RouterFramework):
    SYNTAX = PythonSyntax
    PACKAGES = ("flask", "quart")
    ROUTERS: ClassVar[Mapping[str, bool]] = {
        "flask.Flask": True,
        "flask.app.Flask": True,
        "flask.Blueprint": False,
        "flask.blueprints.Blueprint": False,
        "quart.Quart": True,
        "quart.Blueprint": False,
    }

    def configure(self, router: Router, call: Applied) -> None:
        router.prefix = self.text(call.argument(None, "url_prefix"))

    def _route(self, router: Router, call: Applied, decorated: Value) -> Value:
        path, view = self.text(call.argument(0, "rule")), decorated or call.argument(2, "view_func")
        methods = [each.lower() for each in self.texts(call.argument(None, "methods"))]
        if call.method in HTTP_METHODS:
            methods = [call.method]
        if class_view := view_class(self.interpreter.settle(view)):
            owner = class_view[0]
            members = members_of(self.program, owner)
            shared = shared_code(self.program, owner, HTTP_METHODS)
            for method in methods or [each for each in HTTP_METHODS if each in members] or ["get"]:
                handler = Named(members.get(method, owner))
                self.add_route(router, call, [method], path, handler, [view, *shared])
        elif view:
            self.add_route(router, call, methods or ["get"], path, view)
        return call

    def _register(self, router: Router, call: Applied, decorated: Value) -> Value:
        prefix, blueprint = call.argument(None, "url_prefix"), call.argument(0, "blueprint")
        self.mount(router, self.text(prefix), blueprint, replaces_prefix=prefix is not None)
        return None

    def _hook(self, router: Router, call: Applied, decorated: Value) -> Value:
        router.shared.append(decorated or call.argument(0))
        return None

    METHODS: ClassVar[Mapping[str, Method]] = {
        **dict.fromkeys((*HTTP_METHODS, "route", "add_url_rule"), _route),
        **dict.fromkeys(("before_request", "after_request", "teardown_request"), _hook),
        "register_blueprint": _register,
    }

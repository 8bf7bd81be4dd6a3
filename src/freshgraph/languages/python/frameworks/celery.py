"""Celery's tasks."""

from collections.abc import Mapping
from typing import ClassVar

from freshgraph.languages.python.syntax import PythonSyntax
from freshgraph.languages.routing.routers import Function, Method, RouterFramework
from freshgraph.languages.routing.values import Applied, Closure, Router, Value
from freshgraph.paths import ancestors, join


class Celery(RouterFramework):
    SYNTAX = PythonSyntax
    KIND = "task"
    PACKAGES = ("celery",)
    ROUTERS: ClassVar[Mapping[str, bool]] = {"celery.Celery": True, "celery.app.Celery": True}

    def _task(self, router: Router, call: Applied, decorated: Value) -> Value:
        task = self.interpreter.settle(decorated or call.argument(0))
        if isinstance(task, Closure):
            name = self.text(call.argument(None, "name"))
            default = f"{self._module_name(task.frame.holder.path)}.{task.function.name}"
            self.add_route(router, call, [""], name or default, task)
        return call

    def _shared_task(self, call: Applied, decorated: Value) -> Value:
        return self._task(self.new_router(is_root=True), call, decorated)

    def _module_name(self, path: str) -> str:
        files = self.program.files
        root = next((f for f in ancestors(path) if join(f, "__init__.py") not in files), "")
        module = path.removeprefix(root).removesuffix(".py").removesuffix("/__init__")
        return module.strip("/").replace("/", ".")

    def join(self, prefix: str, path: str) -> str:
        return path

    def label(self, method: str, path: str) -> str:
        return path

    FUNCTIONS: ClassVar[Mapping[str, Function]] = {"celery.shared_task": _shared_task}
    METHODS: ClassVar[Mapping[str, Method]] = {"task": _task}

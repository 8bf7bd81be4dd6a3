"""Django's URLconfs, with the routers and view sets of its REST framework."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import ClassVar

from freshgraph.languages.framework import EntryPoint, Span
from freshgraph.languages.python import modules
from freshgraph.languages.python.frameworks import django_views
from freshgraph.languages.python.syntax import PythonSyntax
from freshgraph.languages.routing.handlers import entry_point
from freshgraph.languages.routing.labels import UNKNOWN_TEXT, http_label
from freshgraph.languages.routing.routers import Method, RouterFramework
from freshgraph.languages.routing.values import Applied, Attribute, Named, Outside, Router, Value
from freshgraph.languages.target import Module, Symbol

_PATHS = ("django.urls.path", "django.urls.conf.path")
_PATTERNS = ("django.urls.re_path", "django.urls.conf.re_path", "django.conf.urls.url")
_INCLUDES = ("django.urls.include", "django.urls.conf.include", "django.conf.urls.include")
_LISTS = (
    "django.conf.urls.i18n.i18n_patterns",
    "rest_framework.urlpatterns.format_suffix_patterns",
)
_SETTINGS = "django.conf.settings."
_COMMAND = re.compile(r"(?:^|/)management/commands/([^_/][^/]*)\.py$")
_MOST_PATTERNS = 50_000


class Django(RouterFramework):
    SYNTAX = PythonSyntax
    ROUTERS: ClassVar[Mapping[str, bool]] = {
        "rest_framework.routers.DefaultRouter": False,
        "rest_framework.routers.SimpleRouter": False,
    }

    @cached_property
    def files(self) -> list[str]:
        program = self.program
        paths = [p for p in program.mentions.defining("urlpatterns") if program.kind(p) == "source"]
        return [] if paths and modules.module_named(program, paths[0], "django.urls") else paths

    def entry_points(self) -> Iterator[EntryPoint]:
        yield from super().entry_points()
        if self.files:
            yield from self._commands()

    def _commands(self) -> Iterator[EntryPoint]:
        for path in self.program.mentions.defining("Command"):
            if (match := _COMMAND.search(path)) and self.program.kind(path) == "source":
                for command in self.program.symbols(path, "Command"):
                    code = self.with_members(Named(command))
                    at = Span(path, command.definition.line, command.definition.line)
                    yield entry_point(
                        self.program, "command", f"manage.py {match[1]}", code[0], code, at
                    )

    def sets_up_routes(self, symbol: Symbol) -> bool:
        """A function may also return patterns."""
        calls = (call for call in symbol.definition.calls if call.name in ("path", "re_path"))
        names = (self.program.outside_name(symbol, call.chain) for call in calls)
        return any(name in (*_PATHS, *_PATTERNS) for name in names) or super().sets_up_routes(
            symbol
        )

    def other_call(self, call: Applied) -> Value:
        if call.outside_name in _LISTS:
            return [item for each in call.arguments for item in self.interpreter.items(each)]
        return call

    def outside_value(self, name: str) -> Value:
        if not name.startswith(_SETTINGS):
            return None
        values = {
            self.interpreter.text(Named(each))
            for each in self._setting(name.removeprefix(_SETTINGS))
        }
        known = values - {UNKNOWN_TEXT}
        return known.pop() if len(known) == 1 else None

    def _setting(self, name: str) -> list[Symbol]:
        program = self.program
        paths = (path for path in program.mentions.defining(name) if program.kind(path) == "source")
        return [
            each for path in paths if "settings" in path for each in program.symbols(path, name)
        ]

    def _register(self, router: Router, call: Applied, decorated: Value) -> Value:
        prefix, view = self.text(call.argument(0, "prefix")), call.argument(1, "viewset")
        no_slash = router.made_by and router.made_by.argument(0, "trailing_slash") == "False"
        if isinstance(view, Named):
            for suffix, handler in django_views.of_view_set(
                self.interpreter, self.program, view.symbol
            ):
                path = "/".join(filter(None, (prefix, suffix)))
                if path and not no_slash:
                    path += "/"
                self.add_route(router, call, [handler.method], path, handler.code, handler.others)
        return None

    METHODS: ClassVar[Mapping[str, Method]] = {"register": _register}

    # From the root URLconf down

    def collect(self) -> Iterator[EntryPoint]:
        roots = self._roots()
        included = {path for each in self.files for path in self._walk(each, "")[1] - {each}}
        for path in dict.fromkeys((*roots, *self.files)):
            if path in roots or path not in included:
                yield from self._walk(path, UNKNOWN_TEXT if roots and path not in roots else "")[0]

    def _roots(self) -> list[str]:
        settings = self._setting("ROOT_URLCONF")
        named = (self._module(each.path, self.interpreter.text(Named(each))) for each in settings)
        return [module.place for module in named if module]

    def _module(self, path: str, dotted: str) -> Module | None:
        module = modules.module_named(self.program, path, dotted) if dotted else None
        return module if module and module.files else None

    def _walk(self, path: str, prefix: str) -> tuple[list[EntryPoint], set[str]]:
        """The routes of a URLconf, and the URLconfs that it includes at any depth."""
        entries: list[EntryPoint] = []
        visited = set()
        pending: list[tuple[str, Value, tuple[int, ...]]] = [(prefix, Module(path, (path,)), ())]
        for prefix, given, lineage in pending:  # it grows
            value = self.interpreter.settle(given)
            if isinstance(value, Module):
                visited.add(value.place)
                target = self.program.resolver(path).module_member(value, "urlpatterns")
                value = self.interpreter.settle(self.interpreter.of_target(target))
            if isinstance(given, Named):
                visited.add(given.symbol.path)
            if id(value) in lineage or len(pending) > _MOST_PATTERNS:
                continue
            inner: list[Value] = []
            if isinstance(value, list):
                inner = value
            elif isinstance(value, Attribute) and (router := self.router_in(value.owner)):
                entries += (self.entry_of(route) for route in self.routes_of(router, prefix))
            elif isinstance(value, Applied) and value.outside_name in _INCLUDES:
                inner = [self._included(value)]
            elif isinstance(value, Applied) and value.outside_name in (*_PATHS, *_PATTERNS):
                prefix += self._route_of(value)
                view = value.argument(1, "view")
                if self._is_list_of_patterns(view):
                    inner = [view]
                else:
                    entries += self._entries(prefix, view, value)
            pending += ((prefix, each, (*lineage, id(value))) for each in inner)
        return entries, visited

    def _route_of(self, pattern: Applied) -> str:
        route = self.text(pattern.argument(0, "route"), UNKNOWN_TEXT)
        if pattern.outside_name in _PATTERNS:
            return route.removeprefix("^").removesuffix("$")
        return route

    def _included(self, include: Applied) -> Value:
        value = self.interpreter.settle(include.argument(0, "arg"))
        if isinstance(value, list) and len(value) == 2 and isinstance(value[1], str):
            value = value[0]  # the second item is a namespace
        return self._module(include.span.path, value) if isinstance(value, str) else value

    def _is_list_of_patterns(self, view: Value) -> bool:
        value = self.interpreter.settle(view)
        if isinstance(value, Applied):
            return value.outside_name in _INCLUDES
        if isinstance(value, Attribute | Outside):
            return value.name.rpartition(".")[2] == "urls"
        return isinstance(value, list)

    def _entries(self, path: str, view: Value, pattern: Applied) -> Iterator[EntryPoint]:
        for method, code, others in django_views.of_view(self.interpreter, self.program, view):
            label = http_label(method.upper(), path)
            yield entry_point(
                self.program, "http", label, code, [*others, *pattern.arguments[2:]], pattern.span
            )

    def join(self, prefix: str, path: str) -> str:
        return prefix + path

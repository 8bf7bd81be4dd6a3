"""Command lines: console scripts, Click and Typer."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import ClassVar

from freshgraph.languages.framework import EntryPoint, Framework
from freshgraph.languages.program import Program
from freshgraph.languages.python.frameworks.packaging import Packaging
from freshgraph.languages.python.syntax import PythonSyntax
from freshgraph.languages.routing.routers import Function, Method, RouterFramework
from freshgraph.languages.routing.values import Applied, Closure, Named, Router, Value
from freshgraph.languages.target import Symbol

_SCRIPTS = re.compile(r"(?:\b|console_|gui_)scripts[\"']?\s*[\]=:]")
_OTHER_GROUP = re.compile(r"""^\s*(?:\[.*\]|["']?[\w.-]+["']?\s*[=:]\s*\[?)\s*$""")
_CLICK_SUFFIX = re.compile(r"(?<=.)-(?:command|cmd|group|grp)$")


def scripts(program: Program) -> Iterator[tuple[str, Symbol]]:
    """The name of each program that a manifest installs, with what it runs."""
    packaging = Packaging(program)
    for path in packaging.data_files():
        if program.kind(path) != "source":
            continue
        lines = program.text(path).split("\n")
        for link in packaging.data_links(path):
            above = reversed(lines[: link.line])
            group = next(
                (line for line in above if _SCRIPTS.search(line) or _OTHER_GROUP.match(line)), ""
            )
            name = re.search(
                rf"""([\w.-]+)["']? *= *["']?{re.escape(link.text)}""", lines[link.line - 1]
            )
            if name and link.target.symbols and _SCRIPTS.search(group):
                yield name[1], link.target.symbols[0]


class ConsoleScripts(Framework):
    def entry_points(self) -> Iterator[EntryPoint]:
        for name, symbol in scripts(self.program):
            yield EntryPoint("command", name, symbol, symbol.definition.line, (symbol,))


class _Commands(RouterFramework):
    """A group of commands is a router, whose prefix is its name."""

    SYNTAX = PythonSyntax
    KIND = "command"

    def whole_prefix(self, router: Router) -> str:
        """The name of the console script that runs a group, or else the group's own."""
        for name, script in self._scripts:
            used = (self.program.lookup(*script, use.chain) for use in script.definition.uses)
            reached = {script.key, *(each.key for target in used for each in target.symbols)}
            if any(symbol.key in reached for symbol in router.symbols):
                return name
        modules = (self.program.language(s.path).module_name(s.path) for s in router.symbols)
        return router.prefix or next(modules, "")

    @cached_property
    def _scripts(self) -> list[tuple[str, Symbol]]:
        return list(scripts(self.program))

    def join(self, prefix: str, path: str) -> str:
        return f"{prefix} {path}".strip()

    def label(self, method: str, path: str) -> str:
        return path


class Click(_Commands):
    PACKAGES = ("click", "rich_click", "asyncclick")
    ROUTERS: ClassVar[Mapping[str, bool]] = {"click.Group": True}

    def canonical(self, name: str) -> str:
        return name.removeprefix("rich_").removeprefix("async")

    def configure(self, router: Router, call: Applied) -> None:
        router.prefix = self.text(call.argument(0, "name"))

    def _define(self, call: Applied, decorated: Value) -> Value:
        name = self.text(call.argument(0, "name")) or _CLICK_SUFFIX.sub("", _name_of(decorated))
        router = self.new_router(True, name)
        if (call.method or call.outside_name).endswith("group"):
            router.shared.append(decorated)
        elif decorated:
            self.add_route(router, call, [""], "", decorated)
        return router

    def _define_in(self, router: Router, call: Applied, decorated: Value) -> Value:
        inner = self._define(call, decorated)
        self.mount(router, "", inner)
        return inner

    def _add(self, router: Router, call: Applied, decorated: Value) -> Value:
        name = self.text(call.argument(1, "name"))
        self.mount(router, name, call.argument(0, "cmd"), replaces_prefix=bool(name))
        return None

    FUNCTIONS: ClassVar[Mapping[str, Function]] = {"click.command": _define, "click.group": _define}
    METHODS: ClassVar[Mapping[str, Method]] = {
        "command": _define_in,
        "group": _define_in,
        "add_command": _add,
    }


class Typer(_Commands):
    PACKAGES = ("typer",)
    ROUTERS: ClassVar[Mapping[str, bool]] = {"typer.Typer": True, "typer.main.Typer": True}

    def configure(self, router: Router, call: Applied) -> None:
        router.prefix = self.text(call.argument(None, "name"))
        if callback := call.argument(None, "callback"):
            router.shared.append(callback)

    def _command(self, router: Router, call: Applied, decorated: Value) -> Value:
        if decorated:
            name = self.text(call.argument(0, "name")) or _name_of(decorated)
            self.add_route(router, call, [""], name, decorated)
        return call

    def _callback(self, router: Router, call: Applied, decorated: Value) -> Value:
        router.shared.append(decorated)
        return call

    def _add(self, router: Router, call: Applied, decorated: Value) -> Value:
        name = self.text(call.argument(None, "name"))
        self.mount(router, name, call.argument(0, "typer_instance"), replaces_prefix=bool(name))
        return None

    def roots(self) -> list[Router]:
        roots = super().roots()
        for router in roots:
            # A program with one command and no callback runs it without its name.
            if len(router.routes) == 1 and not router.mounts and not router.shared:
                router.routes[0] = router.routes[0]._replace(path="")
        return roots

    METHODS: ClassVar[Mapping[str, Method]] = {
        "command": _command,
        "callback": _callback,
        "add_typer": _add,
    }


def _name_of(function: Value) -> str:
    name = ""
    if isinstance(function, Closure):
        name = function.function.name
    elif isinstance(function, Named):
        name = function.symbol.definition.short
    return name.lower().replace("_", "-")

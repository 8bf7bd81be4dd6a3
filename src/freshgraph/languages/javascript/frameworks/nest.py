"""NestJS: controllers, what guards them, and what is injected into them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product

from freshgraph.languages.framework import EntryPoint
from freshgraph.languages.routing.annotations import Group, Word, Written, calls_in
from freshgraph.languages.routing.controllers import ControllerFramework, joined
from freshgraph.languages.routing.labels import ANY, HTTP_METHODS, http_label
from freshgraph.languages.target import Symbol
from freshgraph.paths import ancestors
from freshgraph.text import word_set

_METHODS = {**{each.title(): each.upper() for each in HTTP_METHODS}, "All": ANY, "Sse": "GET"}
_GLOBAL_CALLS = ("useGlobalGuards", "useGlobalInterceptors", "useGlobalPipes", "useGlobalFilters")
_GLOBAL_TOKENS = ("APP_GUARD", "APP_INTERCEPTOR", "APP_PIPE", "APP_FILTER")
_HOOKS = word_set("canActivate catch constructor handleRequest intercept transform")


class Nest(ControllerFramework):
    PACKAGES = ("@nestjs/",)
    COMPONENTS = word_set("Controller Injectable Resolver")
    INJECTING = word_set("Inject")
    STARTING = word_set("onApplicationBootstrap onModuleInit")

    def entry_points(self) -> Iterator[EntryPoint]:
        if not self.program.mentions.using("nestjs"):
            return
        for controller in self.marked("Controller"):
            shared = [*self._hooks_of(controller), *self._global_hooks(controller)]
            seen = set()
            for member in self.program.all_members(controller):
                if member.definition.short not in seen:
                    seen.add(member.definition.short)
                    for label in self._labels(controller, member):
                        yield self.entry("http", label, member, [*shared, *self._hooks_of(member)])
        for task in self.marked("Cron", "Interval", "Timeout"):
            yield self.entry("task", task.definition.name, task)

    # Paths

    def _labels(self, controller: Symbol, handler: Symbol) -> Iterator[str]:
        own, marks = self.annotations(controller)["Controller"], self.annotations(handler)
        options = _options(own)
        prefixes = self.texts(controller, options.get("path") if options else own.get("")) or [""]
        if "Version" in marks:
            versions = self._versions(handler, marks["Version"].get(""))
        else:
            versions = self._versions(controller, options.get("version") if options else [])
        module = self._module_paths.get(controller.key, "")
        for name in marks.keys() & _METHODS.keys():
            paths = self.texts(handler, marks[name].get("")) or [""]
            for version, prefix, path in product(versions, prefixes, paths):
                inner = joined(module, prefix, path)
                whole = joined(self._global_prefix(controller, inner), version, inner)
                yield http_label(_METHODS[name], whole)

    def _versions(self, user: Symbol, given: list[Written]) -> list[str]:
        """The part of the path for each version, where versions are in the path at all."""
        for setup, call in self._setup_calls(user, "enableVersioning"):
            options = _options(call) or Group("", [])
            if all(isinstance(t, Word) and t.chain.endswith("URI") for t in options.get("type")):
                start = "".join(self.texts(setup, options.get("prefix"))) or "v"
                if options.get("prefix") == [Word("false")]:
                    start = ""
                holder, values = (user, given) if given else (setup, options.get("defaultVersion"))
                return [
                    "" if each == Word("VERSION_NEUTRAL") else start + self.texts(holder, [each])[0]
                    for each in values
                ] or [""]
        return [""]

    def _global_prefix(self, controller: Symbol, path: str) -> str:
        for setup, call in self._setup_calls(controller, "setGlobalPrefix"):
            options = _options(call)
            listed = options.get("exclude") if options else []
            plain = [p for e in listed for p in (e.get("path") if isinstance(e, Group) else [e])]
            if path not in map(joined, self.texts(setup, plain)):
                return "".join(self.texts(setup, call.get("")[:1]))
        return ""

    def _setup_calls(self, user: Symbol, name: str) -> list[tuple[Symbol, Group]]:
        """The calls of this name in the application that is nearest to a definition."""
        calls = self._calls.get(name, [])
        homes = self._applications or [setup.path for setup, _ in calls]
        nearness = {path: len({*ancestors(path)} & {*ancestors(user.path)}) for path in homes}
        others = [path for path in homes if nearness[path] < max(nearness.values())]
        return [each for each in calls if each[0].path not in others]

    @cached_property
    def _applications(self) -> list[str]:
        return [each.path for each in self._shipped("NestFactory")]

    @cached_property
    def _calls(self) -> dict[str, list[tuple[Symbol, Group]]]:
        return {
            name: [
                (s, call) for s in self._shipped(name) for call in calls_in(self.program, s, name)
            ]
            for name in ("setGlobalPrefix", "enableVersioning", *_GLOBAL_CALLS)
        }

    def _shipped(self, *words: str) -> list[Symbol]:
        return [s for s in self.code_using(*words) if self.program.kind(s.path) == "source"]

    @cached_property
    def _module_paths(self) -> dict[str, str]:
        """For a controller, the path that `RouterModule.register` gives its module."""
        paths: dict[str, str] = {}
        for user in self._shipped("RouterModule"):
            pending = [("", r) for c in calls_in(self.program, user, "register") for r in c.get("")]
            for prefix, route in pending:  # it grows
                if isinstance(route, Group):
                    path = joined(prefix, *self.texts(user, route.get("path")))
                    pending += ((path, each) for each in route.get("module", "children"))
                    continue
                for module in self._named(user, [route]):
                    listed = self._module_option(module, "controllers")
                    paths |= {each.key: prefix for each in self._named(module, listed)}
        return paths

    def _module_option(self, module: Symbol, key: str) -> list[Written]:
        options = _options(self.annotations(module).get("Module", Group("", [])))
        return options.get(key) if options else []

    # Guards, pipes, interceptors and filters

    def _hooks_of(self, symbol: Symbol) -> list[Symbol]:
        """Those that the decorators of a controller, a handler or its parameters name."""
        uses = (use for use in symbol.definition.uses if use.kind != "type")
        return self._hooks(s for use in uses for s in self.program.resolve(*symbol, use).symbols)

    def _global_hooks(self, controller: Symbol) -> list[Symbol]:
        classes = list(self._provided_globally)
        for name in _GLOBAL_CALLS:
            for setup, call in self._setup_calls(controller, name):
                classes += self._named(setup, call.get(""))
        return self._hooks(classes)

    @cached_property
    def _provided_globally(self) -> list[Symbol]:
        classes: list[Symbol] = []
        for module in self._shipped(*_GLOBAL_TOKENS):
            for each in self._module_option(module, "providers"):
                if isinstance(each, Group) and each.get("provide") in [
                    [Word(t)] for t in _GLOBAL_TOKENS
                ]:
                    classes += self._named(module, each.get("useClass", "useExisting"))
        return classes

    def _hooks(self, named: Iterable[Symbol]) -> list[Symbol]:
        members = (
            m
            for each in named
            if each.definition.kind == "class"
            for m in self.program.all_members(each)
        )
        return [each for each in members if each.definition.short in _HOOKS]

    def _named(self, user: Symbol, values: list[Written]) -> Iterator[Symbol]:
        for value in values:
            if isinstance(value, Word | Group):
                chain = value.chain if isinstance(value, Word) else value.name
                yield from self.program.lookup(*user, chain).symbols


def _options(call: Group) -> Group | None:
    """The object among a call's arguments."""
    return next((each for each in call.get("") if isinstance(each, Group) and not each.name), None)

"""The base of frameworks whose routes are added to routers, and mounted under prefixes."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar

from freshgraph.languages.framework import EntryKind, EntryPoint, Framework
from freshgraph.languages.program import Program
from freshgraph.languages.routing.expressions import Syntax
from freshgraph.languages.routing.handlers import entry_point
from freshgraph.languages.routing.interpreter import Interpreter
from freshgraph.languages.routing.labels import ANY, UNKNOWN_TEXT, http_label
from freshgraph.languages.routing.setup_code import SetupCode, importers
from freshgraph.languages.routing.values import (
    Applied,
    Attribute,
    Mount,
    Named,
    Outside,
    Route,
    Router,
    Scoped,
    Value,
)
from freshgraph.languages.target import Symbol

_MOST_ROUTES = 50_000  # routers that mount each other many times over multiply their routes

# Each is given the framework first. A method also gets its router, and both get the call and
# what it decorates, if anything.
Function = Callable[[Any, Applied, Value], Value]
Method = Callable[[Any, Router, Applied, Value], Value]


class RouterFramework(Framework):
    SYNTAX: ClassVar[type[Syntax]]
    KIND: ClassVar[EntryKind] = "http"
    PACKAGES: ClassVar[Sequence[str]] = ()
    # Every file that sets up routes has one of these words. By default, a package's name.
    SIGNS: ClassVar[Sequence[str]] = ()
    # The full names of router types and of the functions that make a router, each with whether
    # such a router serves without being mounted.
    ROUTERS: ClassVar[Mapping[str, bool]] = {}
    FUNCTIONS: ClassVar[Mapping[str, Function]] = {}  # by full name
    METHODS: ClassVar[Mapping[str, Method]] = {}  # of a router

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.interpreter = Interpreter(program, self.SYNTAX(), self)
        self.routers: list[Router] = []
        self._sets_up: dict[str, bool] = {}

    def entry_points(self) -> Iterable[EntryPoint]:
        if not self.files:
            return ()
        setup, paths = SetupCode(self.program, self.sets_up_routes), self.files
        # Files that need each other's values hundreds deep give the routes found until then.
        with suppress(RecursionError):
            while paths:
                functions = setup.functions(paths)
                needed = [p for p in paths if self._has_words(p) or setup.is_involved(p)]
                self.program.texts(needed)
                for path in needed:
                    self.interpreter.file(path)
                for function in sorted(functions, key=self._makes_no_router):
                    self.interpreter.try_out(function)
                paths = setup.more_files(self.routers, self.files[0])
        return self.collect()

    # Finding the code

    @cached_property
    def files(self) -> list[str]:
        """The source files that import the framework."""
        return importers(self.program, self.PACKAGES, self.SIGNS, self.SYNTAX)

    def _has_words(self, path: str) -> bool:
        """False for a file that only uses the framework's types and helpers."""
        code = self.program.outline(path).code()
        return any(not self._words.isdisjoint((*each.names, *each.attributes)) for each in code)

    def _makes_no_router(self, symbol: Symbol) -> bool:
        return not any(name in self.ROUTERS for name in self._outside_calls(symbol))

    def sets_up_routes(self, symbol: Symbol) -> bool:
        """Whether a definition makes a router, or calls a method of one."""
        if symbol.key not in self._sets_up:
            # "chi.NewRouter().Get" starts at a function, and "axum.Router.new" at a type.
            starts = [name.partition("(")[0] for name in self._outside_calls(symbol)]
            types = [start.rpartition(".")[0] for start in starts]
            known = self.ROUTERS.keys() | self.FUNCTIONS.keys()
            self._sets_up[symbol.key] = not known.isdisjoint([*starts, *types])
        return self._sets_up[symbol.key]

    def _outside_calls(self, symbol: Symbol) -> Iterator[str]:
        """The full name of each call that could be one of the framework's."""
        for call in symbol.definition.calls:
            if call.name in self._words or self._is_imported(symbol.path, call.chain):
                yield self.canonical(self.program.outside_name(symbol, call.chain) or call.chain)

    def _is_imported(self, path: str, name: str) -> bool:
        """Whether a file takes a name from the framework, which may know it by another."""
        imports = self.program.names(path).imports(name)
        return any(each.module.startswith(tuple(self.PACKAGES)) for each in imports)

    @cached_property
    def _words(self) -> set[str]:
        return {name.rpartition(".")[2] for name in (*self.ROUTERS, *self.FUNCTIONS, *self.METHODS)}

    def canonical(self, name: str) -> str:
        """An outside name as the tables spell it."""
        return name

    # Evaluating calls

    def apply(self, call: Applied, decorated: Value) -> Value:
        function = call.function
        if isinstance(function, Attribute) and function.name in self.METHODS:
            router = self.interpreter.settle(function.owner)
            if isinstance(router, Router):
                return self.METHODS[function.name](self, router, call, decorated)
        name = self._outside_name(function)
        if name in self.FUNCTIONS:
            return self.FUNCTIONS[name](self, call, decorated)
        if name in self.ROUTERS:
            router = self.new_router(self.ROUTERS[name])
            router.made_by = call
            self.configure(router, call)
            return router
        return self.other_call(call)

    def _outside_name(self, function: Value) -> str:
        """The name of another package's function, or of the router that a class of ours extends."""
        if isinstance(function, Outside):
            return self.canonical(function.name)
        if isinstance(function, Named) and function.symbol.definition.kind == "class":
            for base in function.symbol.definition.bases:
                if (
                    name := self.canonical(self.program.outside_name(function.symbol, base))
                ) in self.ROUTERS:
                    return name
        return ""

    def configure(self, router: Router, call: Applied) -> None:
        """Take a new router's prefix and middleware from the call that made it."""

    def other_call(self, call: Applied) -> Value:
        """The result of a call that no table names."""
        return call

    def outside_value(self, name: str) -> Value:
        return None

    def value_of_type(self, declared: Value) -> Value:
        name = self._outside_name(declared)
        if name not in self.ROUTERS:
            return None
        return self.new_router(self.is_whole_application(name))

    def is_whole_application(self, name: str) -> bool:
        """Whether a parameter of this type has no prefix, whoever passes it."""
        return self.ROUTERS[name]

    # What the tables' functions use

    def new_router(self, is_root: bool, prefix: str = "") -> Router:
        self.routers.append(Router(is_root, prefix, trial=self.interpreter.trial))
        return self.routers[-1]

    def text(self, value: Value, default: str = "") -> str:
        return default if value is None else self.interpreter.text(value)

    def texts(self, value: Value) -> list[str]:
        return [self.interpreter.text(item) for item in self.interpreter.items(value)]

    def may_be_text(self, value: Value) -> bool:
        """Whether a value that is not known to be a string could be one, and not a function."""
        settled = self.interpreter.settle(value)
        if isinstance(settled, Named):
            return settled.symbol.definition.kind in ("variable", "attribute")
        return settled is None or isinstance(settled, Attribute | Outside)

    def router_in(self, value: Value) -> Router | None:
        settled = self.interpreter.settle(value)
        return settled if isinstance(settled, Router) else None

    def with_members(self, value: Value) -> list[Value]:
        """A value, and if it is a class of ours, its members, which the framework may call."""
        if not isinstance(value, Named):
            return [value]
        path, definition = value.symbol
        members = self.program.names(path).members(definition.name)
        return [value, *(Named(Symbol(path, member)) for member in members if not member.local)]

    def add_route(
        self,
        router: Router,
        call: Applied,
        methods: Iterable[str],
        path: str,
        handler: Value,
        middleware: Iterable[Value] = (),
    ) -> None:
        around, trial = [*router.middleware, *middleware], self.interpreter.trial
        for method in methods:
            method = ANY if UNKNOWN_TEXT in method else method.upper()
            router.routes.append(Route(method, path, handler, around, call.span, trial))

    def mount(
        self,
        router: Router,
        prefix: str,
        inner: Value,
        middleware: Iterable[Value] = (),
        replaces_prefix: bool = False,
    ) -> None:
        if child := self.router_in(inner):
            around, trial = [*router.middleware, *middleware], self.interpreter.trial
            router.mounts.append(Mount(prefix, child, around, trial, replaces_prefix))

    def group(self, router: Router, prefix: str, middleware: Iterable[Value] = ()) -> Router:
        """A new router that is mounted in this one."""
        child = self.new_router(is_root=False)
        self.mount(router, prefix, child, middleware)
        return child

    # Joining

    def collect(self) -> Iterator[EntryPoint]:
        for router in self.roots():
            yield from map(self.entry_of, self.routes_of(router, self.whole_prefix(router)))

    def entry_of(self, route: Route) -> EntryPoint:
        label = self.label(route.method, route.path)
        return entry_point(
            self.program, self.KIND, label, route.handler, route.middleware, route.span
        )

    def roots(self) -> list[Router]:
        """The routers that no other one mounts."""
        routers = [router for router in self.routers if self._stands(router.trial)]
        mounts = (mount for router in routers for mount in router.mounts)
        mounted = {mount.router for mount in mounts if self._stands(mount.trial)}
        return [router for router in routers if router not in mounted]

    def whole_prefix(self, router: Router) -> str:
        """That of a router which nothing mounts, as far as we can see."""
        return router.prefix if router.is_root else UNKNOWN_TEXT + router.prefix

    def routes_of(self, root: Router, prefix: str) -> list[Route]:
        """Each route under a router, with its whole path and all of its middleware."""
        routes: list[Route] = []
        pending: list[tuple[str, list[Value], tuple[Router, ...]]] = [(prefix, [], (root,))]
        for prefix, outer, lineage in pending:  # it grows
            router = lineage[-1]
            outer = [*outer, *self._placed(prefix, router.shared)]
            for route in router.routes:
                if self._stands(route.trial):
                    path = self.join(prefix, route.path)
                    around = outer + self._placed(prefix, route.middleware)
                    routes.append(route._replace(path=path, middleware=_covering(path, around)))
            for mount in router.mounts:
                is_new = mount.router not in lineage and len(pending) + len(routes) < _MOST_ROUTES
                if is_new and self._stands(mount.trial):
                    path = self.join(prefix, mount.prefix)
                    if not mount.replaces_prefix:
                        path = self.join(path, mount.router.prefix)
                    around = outer + self._placed(prefix, mount.middleware)
                    pending.append((path, around, (*lineage, mount.router)))
        return routes

    def _placed(self, prefix: str, middleware: list[Value]) -> list[Value]:
        """A router's middleware, with whole paths where it has any."""
        return [
            Scoped(self.join(prefix, each.path), each.middleware)
            if isinstance(each, Scoped)
            else each
            for each in middleware
        ]

    def _stands(self, trial: str) -> bool:
        return trial not in self.interpreter.called

    def join(self, prefix: str, path: str) -> str:
        """With one slash between them. A path's own slash at the end stays."""
        if not path:
            return prefix
        return f"{prefix.rstrip('/')}/{path.lstrip('/')}"

    def label(self, method: str, path: str) -> str:
        return http_label(method, path)


def _covering(path: str, middleware: list[Value]) -> list[Value]:
    """The middleware that runs for a path."""
    covering: list[Value] = []
    for each in middleware:
        if not isinstance(each, Scoped):
            covering.append(each)
            continue
        segments = (re.escape(segment) for segment in each.path.rstrip("/*").split("/"))
        pattern = "/".join("[^/]+" if s.startswith(":") else s for s in segments)
        if re.match(pattern.replace(r"\*", ".*") + "(?:/|$)", path):
            covering.append(each.middleware)
    return covering

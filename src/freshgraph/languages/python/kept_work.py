"""Work that a process does once and keeps: it belongs to each test that uses the result.

The tracer's journal says what ran to load a module, to fill a cache or to compile a template. The
later users are not seen to run any of it, so they are found here.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from functools import cached_property

from freshgraph.languages.program import Program
from freshgraph.languages.python.tracer.journal import (
    LOADED,
    MEMOISED,
    MEMOISED_PROPERTY,
    OPENED,
    OUTSIDE,
)
from freshgraph.languages.recorder import Key
from freshgraph.languages.target import Symbol
from freshgraph.outline.name_index import words_of
from freshgraph.paths import base_name, folder_of, stem_of, within


class KeptWork:
    def __init__(
        self,
        program: Program,
        scopes: Mapping[str, set[str]],
        key: Callable[[str], Key | None],
        loaded_by_tests: set[str],
    ) -> None:
        self._program, self._scopes, self._key = program, scopes, key
        self._behind: dict[str, set[str]] = defaultdict(set)  # an event, to what it may reuse
        # The runner loads each test file outside any test; `_add_module` says whom that serves.
        self._before_tests = {it for it in scopes.get(OUTSIDE, ()) if not it.startswith(LOADED)}
        self._shared: set[str] = set()  # the rest of what ran for tests that cannot be told
        self._of_file: dict[str, set[str]] = {}
        # What ran before the tests cannot have used a module that only they load.
        self._late_modules = {f"{LOADED}:{it}" for it in loaded_by_tests} - _early_modules(scopes)
        for scope, events in scopes.items():
            kind, _, path = scope.partition(":")
            if kind == LOADED:
                self._add_module(scope, path, path in loaded_by_tests)
            elif MEMOISED in events or MEMOISED_PROPERTY in events:
                self._add_memoised(scope)
            elif kind == OPENED or kind.isdigit():
                self._behind[scope] |= events

    def of_test(self, path: str, events: set[str]) -> set[str]:
        """The events of a test, and all that was done earlier for it or for its file."""
        if path not in self._of_file:
            module = f"{LOADED}:{path}"
            without = set() if module in self._late_modules else self._late_modules
            self._of_file[path] = self._with_earlier({module}, without)
        return self._with_earlier(events) | self._of_file[path]

    def shared(self) -> set[str]:
        """What ran for tests that cannot be told."""
        before_tests = self._with_earlier(self._before_tests, self._late_modules)
        return before_tests | self._with_earlier(self._shared)

    def _with_earlier(self, events: set[str], without: Set[str] = frozenset()) -> set[str]:
        """Some events, and all that was done earlier for them."""
        events, pending = set(events), list(events & self._behind.keys())
        while pending:
            new = self._behind[pending.pop()] - events - without
            events |= new
            pending += new & self._behind.keys()
        return events

    def _add_memoised(self, scope: str) -> None:
        """A call that a wrapper answers is not seen, so the functions that name it stand for it."""
        events, key = self._scopes[scope], self._key(scope)
        if MEMOISED in events:  # a test may compute one result and reuse another
            self._behind[scope] |= events
        word = key[1].rpartition(".")[2] if key else ""
        code = self._code_with(word)
        users = [it for it in code if word in (*it.definition.names, *it.definition.attributes)]
        if users and all(map(_is_function, users)):
            self._add_users(users, {scope, *events})
        else:  # it is called from a table, a template or a library
            self._shared |= {scope, *events}

    def _add_module(self, scope: str, path: str, is_loaded_by_test: bool) -> None:
        """The application's modules may serve any test. Those of the tests have few users."""
        program, events = self._program, self._scopes[scope]
        is_test = program.is_test(path)
        if path not in program.files or not (is_test or program.looks_like_test(path)):
            if is_loaded_by_test:
                self._shared |= events
            else:
                self._before_tests |= events
            return
        self._behind[scope] |= events
        users = [user for user in self._importers(path) if user.path != path]
        if is_test or (is_loaded_by_test and users):
            self._add_users(users, {scope})
        else:  # as a `conftest.py` is
            self._shared.add(scope)

    def _add_users(self, users: list[Symbol], events: set[str]) -> None:
        for user in users:
            if _is_function(user):
                for event in self._events_of[user.path, user.definition.name]:
                    self._behind[event] |= events
            elif self._program.looks_like_test(user.path):
                self._behind[f"{LOADED}:{user.path}"] |= events
            else:
                self._shared |= events

    def _importers(self, path: str) -> Iterator[Symbol]:
        """The code that may load a module, by an import or by a string."""
        word = base_name(folder_of(path)) if stem_of(path) == "__init__" else stem_of(path)
        for symbol in self._code_with(word):
            # The application's own top level has no reason to spell a test's module.
            may_load = _is_function(symbol) or self._program.looks_like_test(symbol.path)
            strings = symbol.definition.strings if may_load else []
            if any(word in words_of(text) for text in (*self._imports(symbol, path), *strings)):
                yield symbol

    def _imports(self, symbol: Symbol, path: str) -> Iterator[str]:
        """What a definition imports, but for what is known to be another file than this one."""
        outline = self._program.outline(symbol.path)
        scope = "" if symbol.definition is outline.module else symbol.definition.name
        for each in outline.imports:
            if each.scope == scope or (scope and each.scope.startswith(f"{scope}.")):
                files = self._program.import_files(symbol.path, each)
                package = folder_of(path) if stem_of(path) == "__init__" else path
                name = f"{each.module}.{each.name}"
                is_resolved_to_it = any(within(file, package) for file in files)
                if is_resolved_to_it or (not files and _may_load(name, package)):
                    yield name

    def _code_with(self, word: str) -> Iterator[Symbol]:
        for path in self._program.mentioning([word], like="module.py"):
            yield from (Symbol(path, each) for each in self._program.outline(path).code())

    @cached_property
    def _events_of(self) -> dict[Key, list[str]]:
        """For a function, the events of its own code and of the functions nested in it."""
        events_of: dict[Key, list[str]] = defaultdict(list)
        for event in set().union(*self._scopes.values()):
            if event[0].isdigit() and (key := self._key(event)):
                events_of[key[0], self._program.symbols(*key)[0].definition.name].append(event)
        return events_of


def _early_modules(scopes: Mapping[str, set[str]]) -> set[str]:
    """The modules that any process loaded outside its tests."""
    found: set[str] = set()
    pending = [OUTSIDE]
    while pending:
        new = {it for it in scopes.get(pending.pop(), ()) if it.startswith(LOADED)} - found
        found |= new
        pending += new
    return found


def _may_load(dotted: str, module: str) -> bool:
    """Whether some folder on `sys.path` would make an import load a module's file or package."""
    parts = [part for part in dotted.split(".") if part]
    path = f"/{module.removesuffix('.py')}"
    return any(path.endswith("/" + "/".join(parts[:end])) for end in range(1, len(parts) + 1))


def _is_function(symbol: Symbol) -> bool:
    return symbol.definition.kind in ("function", "method")

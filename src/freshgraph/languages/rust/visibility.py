"""Rust: which modules may use a name."""

from collections.abc import Iterator

from freshgraph.languages.rust.resolver import RustResolver
from freshgraph.languages.target import Module, Symbol
from freshgraph.outline import Definition, Import


class Visibility:
    """Its methods return how a name is hidden, as words for a message, or "" if it may be used."""

    def __init__(self, resolver: RustResolver) -> None:
        self._resolver = resolver

    def in_module(self, user: Module, module: Module, name: str) -> str:
        """Of a module's items and imports with this name, one that is visible is enough."""
        resolver = self._resolver
        names = resolver.sources.names(module.place)
        own = names.definitions(name, module.inner)
        bindings: list[Definition | Import] = [*own, *names.imports(name, module.inner)]
        # Types, values and macros are named apart, so a glob or a macro may bring another one.
        if not bindings or resolver.may_have_unlisted(module, name):
            return ""
        hidden = [self._hidden(user, module, each) for each in bindings]
        return hidden[0] if all(hidden) else ""

    def of_members(self, user: Module, members: list[Symbol]) -> str:
        homes = (self._resolver.home(path, each.parent) for path, each in members)
        hidden = [
            self._hidden(user, home, each.definition)
            for home, each in zip(homes, members, strict=True)
        ]
        return hidden[0] if hidden and all(hidden) else ""

    def _hidden(self, user: Module, home: Module, binding: Definition | Import) -> str:
        crates = self._resolver.crates
        if binding.has("pub") or not all(crates.is_placed(each.place) for each in (user, home)):
            return ""
        is_restricted = binding.has("exported") or binding.has("reexport")
        if crates.root(user.place) != crates.root(home.place):
            # A file that several crates declare is counted for one of them.
            if crates.root(home.place) not in crates.libraries.values():
                return ""
            if home.place in crates.files(crates.root(user.place)):
                return ""
            return "visible only in its own crate" if is_restricted else "private"
        if binding.has("upward"):
            parent = self._resolver.above(home).module
            return "" if parent in (None, *self._around(user)) else "visible only in `super`"
        return "" if is_restricted or home in self._around(user) else "private"

    def _around(self, module: Module) -> Iterator[Module]:
        """A module and those that hold it."""
        seen: set[Module] = set()
        current: Module | None = module
        while current and current not in seen:
            seen.add(current)
            yield current
            current = self._resolver.above(current).module

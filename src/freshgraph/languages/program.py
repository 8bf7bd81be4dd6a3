"""One tree as a language's rules see it: what each name means, and what kind each file is."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from typing import Literal, Protocol

from freshgraph.git.tree import Tree
from freshgraph.languages.resolver import TYPES, Resolver
from freshgraph.languages.sources import Sources
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Definition, Import, Use

FileKind = Literal["source", "test", "example", "generated", "vendored", "document"]


class LanguageFacts(Protocol):
    """What one language's rules may ask about another's files."""

    name: str
    platform: str
    is_code: bool
    library_members: frozenset[str]

    def module_name(self, path: str) -> str: ...

    def is_constructor(self, definition: Definition) -> bool: ...


class Program(Sources):
    """`index.CodeIndex` is the implementation. It is apart so that languages need not import it."""

    def __init__(self, tree: Tree, share: "Program | None" = None) -> None:
        super().__init__(tree, share)
        self._ancestors: dict[str, tuple[list[Symbol], bool]] = {}
        self._lines: dict[str, list[str]] = {}
        self._children: dict[str, list[Symbol]] = {}
        self._heirs_in: dict[str, dict[str, list[Symbol]]] = {}

    # Files

    @abstractmethod
    def language(self, path: str) -> LanguageFacts: ...

    @abstractmethod
    def resolver(self, path: str) -> Resolver: ...

    @abstractmethod
    def kind(self, path: str) -> FileKind: ...

    @abstractmethod
    def is_test(self, path: str) -> bool:
        """Whether a runner takes it for a test file. A helper has the kind "test" but is none."""

    @abstractmethod
    def looks_like_test(self, path: str) -> bool:
        """Whether its path marks it as a test or a helper of tests, even if it is shipped."""

    @abstractmethod
    def sample_of(self, path: str) -> str:
        """The folder of the sample project that holds a path, with a slash at its end, or ""."""

    @abstractmethod
    def is_test_code(self, symbol: Symbol) -> bool:
        """Whether it is a test or helps one."""

    @property
    @abstractmethod
    def visible(self) -> Tree:
        """The user's scope, and the tests that lie outside it but belong to a project in it."""

    # Names

    def symbols(self, path: str, name: str) -> list[Symbol]:
        """The definitions of a qualified name; for a nested function, the one around it."""
        names = self.names(path)
        return [Symbol(path, names.outline.holder(each)) for each in names.named(name)]

    def resolve(self, path: str, definition: Definition, use: Use) -> Target:
        """What a use means, through imports, aliases, re-exports and inheritance."""
        return self.lookup(path, definition, use.chain)

    def lookup(self, path: str, definition: Definition, chain: str) -> Target:
        """The same for a dotted name or a receiver chain, such as a decorator's."""
        return self.resolver(path).chain(Symbol(path, definition), chain)

    def outside_name(self, symbol: Symbol, chain: str) -> str:
        """The full name of a chain that leads out of the repository, or "".

        After `from fastapi import FastAPI` and `app = FastAPI()`, in any file, the chain
        "app.get" is "fastapi.FastAPI().get".
        """
        return self.resolver(symbol.path).outside_name(symbol, chain)

    def value(self, symbol: Symbol, chain: str) -> Target:
        """Like `lookup`, but from a variable or a field it goes on to what that holds."""
        return self.resolver(symbol.path).value(symbol, chain)

    def line_with(self, symbol: Symbol, text: str, first: int = 0) -> int:
        """The first line of a definition, from `first` on, that holds a text as a whole word."""
        path, definition = symbol
        first = first or definition.start
        if path not in self._lines:
            self._lines[path] = self.text(path).split("\n")
        word = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)")
        lines = enumerate(self._lines[path][first - 1 : definition.end], first)
        return next(
            (number for number, line in lines if word.search(line)), max(first, definition.line)
        )

    def member(self, owner: Symbol, name: str) -> Target:
        """A member of a type, its own or inherited."""
        return self.resolver(owner.path).in_type(owner, name)

    def all_members(self, owner: Symbol) -> list[Symbol]:
        """The members of a type and of its ancestors, nearest first, with the overridden ones."""
        return [
            Symbol(path, member)
            for path, each in (owner, *self.ancestors(owner)[0])
            for member in self.names(path).members(each.name)
        ]

    def owner(self, symbol: Symbol) -> Symbol | None:
        """The type that a member belongs to, which in Go and Rust may be in another file."""
        return next(iter(self.resolver(symbol.path).owner(symbol).symbols), None)

    # Imports

    def imported(self, path: str, imported: Import) -> Target:
        """What an import binds."""
        return self.resolver(path).imported(path, imported)

    def import_files(self, path: str, imported: Import) -> list[str]:
        """The files that an import names; none if it is outside the repository.

        A Go import gives its package's files, and `from pkg import sub` gives both modules.
        """
        resolver = self.resolver(path)
        module = resolver.module(path, imported)
        if module is None:
            return []
        files = list(module.files)
        if imported.name not in ("", "*"):
            target = resolver.imported(path, imported)
            if target.module and target.found:
                files += target.module.files
        return [file for file in dict.fromkeys(files) if file != path]

    def exports(self, path: str) -> dict[str, Target]:
        """What a file offers, with what `import *` and `export *` bring."""
        return self.resolver(path).exports(path)

    # Inheritance

    def bases(self, symbol: Symbol) -> list[Target]:
        """A type's direct bases, without empty ones such as `object` and `Generic`."""
        return self.resolver(symbol.path).bases(symbol)

    def ancestors(self, symbol: Symbol) -> tuple[list[Symbol], bool]:
        """A type's ancestors of ours, nearest first, and whether it has a foreign one too."""
        key = f"{symbol.key}:{symbol.definition.line}"
        if key not in self._ancestors:
            order, complete = self.resolver(symbol.path).hierarchy(symbol)
            self._ancestors[key] = order[1:], not complete
        return self._ancestors[key]

    def outside_bases(self, symbol: Symbol) -> list[str]:
        """The full names of the bases from other packages that a type and its ancestors have."""
        lineage = [symbol, *self.ancestors(symbol)[0]]
        names = (self.outside_name(s, base) for s in lineage for base in s.definition.bases)
        return [name for name in names if name]

    def descendants(self, symbol: Symbol) -> list[Symbol]:
        """The types that inherit from, implement or embed this one, nearest first."""
        seen, order = {symbol.key}, [symbol]
        for parent in order:
            for child in self._direct_heirs(parent):
                if child.key not in seen:
                    seen.add(child.key)
                    order.append(child)
        return order[1:]

    def heirs_seen_from(self, path: str, symbol: Symbol) -> list[Symbol]:
        """The descendants that code in a file may rely on: shipped code cannot count on tests."""
        heirs = self.descendants(symbol)
        if self.looks_like_test(path):
            return heirs
        return [each for each in heirs if not self.looks_like_test(each.path)]

    def _direct_heirs(self, parent: Symbol) -> list[Symbol]:
        if parent.key not in self._children:
            name = parent.definition.short
            aliases = self.names(parent.path).aliases.get(name, ())
            paths = self.mentioning({name, *(alias.name for alias in aliases)}, parent.path)
            heirs = (self._heirs_by_base(path).get(parent.key, ()) for path in paths)
            self._children[parent.key] = [child for some in heirs for child in some]
        return self._children[parent.key]

    def _heirs_by_base(self, path: str) -> dict[str, list[Symbol]]:
        if path not in self._heirs_in:
            heirs = self._heirs_in[path] = {}
            for base, child in self._inheritance_in(path):
                heirs.setdefault(base.key, []).append(child)
        return self._heirs_in[path]

    def _inheritance_in(self, path: str) -> Iterator[tuple[Symbol, Symbol]]:
        for definition in self.outline(path).definitions:
            if definition.kind not in (*TYPES, "impl"):
                continue
            child = Symbol(path, definition)
            for written in definition.bases:
                for base in self.lookup(path, definition, written).symbols:
                    owner = self.owner(child) if definition.kind == "impl" else None
                    yield base, owner or child

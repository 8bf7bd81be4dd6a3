"""One tree as a program: what each name means, read lazily from outlines, with no graph."""

import re
from collections.abc import Iterator

from freshgraph.git.tree import Tree
from freshgraph.languages.go.resolver import GoResolver
from freshgraph.languages.java.resolver import JavaResolver
from freshgraph.languages.javascript.resolver import ScriptResolver
from freshgraph.languages.python.resolver import PythonResolver
from freshgraph.languages.resolver import TYPES, Resolver
from freshgraph.languages.rust.resolver import RustResolver
from freshgraph.languages.sources import Sources
from freshgraph.languages.target import Module, Symbol, Target
from freshgraph.outline import Definition, Import, Use, family_of
from freshgraph.workspace import Workspace

__all__ = ["Module", "Program", "Symbol", "Target"]

_RESOLVERS: dict[str | None, type[Resolver]] = {
    "python": PythonResolver,
    "script": ScriptResolver,
    "go": GoResolver,
    "rust": RustResolver,
    "java": JavaResolver,
}
_NOT_SHIPPED = re.compile(
    r"(?:^|/)(?:tests?|__tests__|testdata|bench(?:es|marks?)|examples|docs?)/"
    r"|(?:^|/)(?:test_[^/]*|tests|conftest|setup)\.py$|[._](?:test|spec)\.\w+$|\.md$"
)


class Program(Sources):
    """Give it a whole tree: the user's scope narrows `mentions`, never what a name can reach.

    With `share`, files that two programs have in common are decoded once.
    """

    def __init__(self, ws: Workspace, tree: Tree, share: "Program | None" = None) -> None:
        super().__init__(ws, tree, share)
        self._resolvers: dict[str | None, Resolver] = {}

    def resolver(self, path: str) -> Resolver:
        family = family_of(path)
        if family not in self._resolvers:
            self._resolvers[family] = _RESOLVERS.get(family, Resolver)(self)
        return self._resolvers[family]

    # Names

    def resolve(self, path: str, definition: Definition, use: Use) -> Target:
        """What a use means, through imports, aliases, re-exports and inheritance."""
        return self.lookup(path, definition, use.chain)

    def lookup(self, path: str, definition: Definition, chain: str) -> Target:
        """The same for a dotted name or a receiver chain, such as a decorator's."""
        return self.resolver(path).chain(Symbol(path, definition), chain)

    def member(self, owner: Symbol, name: str) -> Target:
        """A member of a type, its own or inherited."""
        return self.resolver(owner.path).in_type(owner, name)

    def owner(self, symbol: Symbol) -> Symbol | None:
        """The type that a member belongs to, which in Go and Rust may be in another file."""
        return next(iter(self.resolver(symbol.path).owner(symbol).symbols), None)

    # Imports

    def imported(self, path: str, found: Import) -> Target:
        """What an import binds."""
        return self.resolver(path).imported(path, found)

    def import_files(self, path: str, found: Import) -> list[str]:
        """The files that an import names; none if it is outside the repository.

        A Go import gives its package's files, and `from pkg import sub` gives both modules.
        """
        resolver = self.resolver(path)
        module = resolver.module(path, found)
        files = list(module.files) if module else []
        if module and found.name not in ("", "*"):
            target = resolver.imported(path, found)
            files += target.module.files if target.module and target.found else ()
        return [file for file in dict.fromkeys(files) if file != path]

    def exports(self, path: str) -> dict[str, Target]:
        """What a file offers, with what `import *` and `export *` bring."""
        resolver = self.resolver(path)
        if family_of(path) in ("python", "script", "rust"):
            module = Module(path, (path,))
            names = resolver.exported_names(module)
            return {name: resolver.module_member(module, name) for name in names}
        source = self.outline(path)
        return {e.name: self.lookup(path, source.module, e.name) for e in source.exports}

    # Inheritance

    def bases(self, symbol: Symbol) -> list[Target]:
        """A type's direct bases, without empty ones such as `object` and `Generic`."""
        return self.resolver(symbol.path).bases(symbol)

    def ancestors(self, symbol: Symbol) -> tuple[list[Symbol], bool]:
        """A type's ancestors of ours, nearest first, and whether it has a foreign one too."""
        order, complete = self.resolver(symbol.path).hierarchy(symbol)
        return order[1:], not complete

    def descendants(self, symbol: Symbol) -> list[Symbol]:
        """The types that inherit from, implement or embed this one, nearest first."""
        found = {symbol.key: symbol}
        level = [symbol]
        while level:
            level = [child for child in self._children(level) if child.key not in found]
            found.update((child.key, child) for child in level)
        return list(found.values())[1:]

    def _children(self, parents: list[Symbol]) -> Iterator[Symbol]:
        keys = {parent.key for parent in parents}
        words = {parent.definition.short for parent in parents}
        if family_of(parents[0].path) == "script" and any(
            export.name == "default" and export.local in words
            for parent in parents
            for export in self.outline(parent.path).exports
        ):
            words.add("default")
        for path in self.mentioning(words, family_of(parents[0].path)):
            for definition in self.outline(path).definitions:
                if not definition.packed_bases or definition.kind not in (*TYPES, "impl"):
                    continue
                child = Symbol(path, definition)
                bases = (self.lookup(path, definition, base) for base in definition.bases)
                if any(base.key in keys for target in bases for base in target.symbols):
                    yield (self.owner(child) if definition.kind == "impl" else None) or child

    # Visibility

    def is_public(self, symbol: Symbol) -> bool:
        """Whether code outside the repository is meant to use it."""
        definition = symbol.definition
        if definition.local or definition.test or not self.is_shipped(symbol.path):
            return False
        resolver = self.resolver(symbol.path)
        if resolver.is_public(symbol):
            return True
        # A member of a hidden class is public where a public class inherits it.
        inheritable = definition.exported and family_of(symbol.path) in ("python", "script")
        owner = self.owner(symbol) if inheritable and definition.parent else None
        heirs = self.descendants(owner) if owner and owner != symbol else []
        return any(self.is_shipped(heir.path) and resolver.is_public(heir) for heir in heirs)

    def is_shipped(self, path: str) -> bool:
        """False for tests, examples, benchmarks and documents."""
        match = _NOT_SHIPPED.search(path)
        if match is None:
            return True
        # `django/test/` is a package like any other.
        inside = f"{path[: match.start()]}/__init__.py" in self.files and match[0] == "/test/"
        return inside and not _NOT_SHIPPED.search(path[match.end() :])

"""What a name means, through scopes and imports."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from freshgraph.languages.javascript.grammars import GRAMMARS, is_typed
from freshgraph.languages.javascript.repair import repaired
from freshgraph.languages.javascript.typecheck.scopes import NAMESPACES, File, Scope
from freshgraph.languages.javascript.typecheck.types import ANY, Type
from freshgraph.languages.program import Program
from freshgraph.languages.target import Module, Target
from freshgraph.outline.nodes import field
from freshgraph.outline.parse import reparse

# The namespace that stands for each package in `library.d.ts`.
_PACKAGES = {"@tanstack/react-query": "ReactQuery", "react": "React", "zod": "Zod"}
_DEEPEST = 60  # questions that wait for each other's answers


class Declared(NamedTuple):
    """The declarations of a name, which merge, and the scope that holds them."""

    name: str
    nodes: list[Node]
    scope: Scope


class Names(ABC):
    def __init__(self, program: Program) -> None:
        self.program = program
        self._files: dict[str, File | None] = {}
        self._depth = 0
        self.steps_left = 0  # a recursive type can branch without end

    @abstractmethod
    def value(self, node: Node | None, scope: Scope, expected: Type = ANY) -> Type:
        """The type of an expression, where a value of type `expected` is wanted."""

    @abstractmethod
    def value_named(self, meaning: "Declared | Module | None") -> Type: ...

    def once(self, known: dict[Hashable, Type], key: Hashable, compute: Callable[[], Type]) -> Type:
        """Remember an answer. A question that leads back to itself has none."""
        if (found := known.get(key)) is None:
            self.steps_left -= 1
            if self._depth > _DEEPEST or self.steps_left < 0:
                return ANY
            known[key] = ANY
            self._depth += 1
            try:
                found = known[key] = compute()
            finally:
                self._depth -= 1
        return found

    def file(self, path: str) -> File | None:
        if path not in self._files:
            self._files[path] = None
            outline = self.program.outline(path)
            if is_typed(path) and outline.level == "full":
                text = self.program.text(path)
                if root := reparse(GRAMMARS[outline.language], text, repaired):
                    self._files[path] = File(path, text.encode("utf-8", "replace"), root)
        return self._files[path]

    @cached_property
    def library(self) -> Scope:
        text = Path(__file__).with_name("library.d.ts").read_text("utf-8")
        root = reparse(GRAMMARS["typescript"], text)
        assert root is not None
        return File("", text.encode(), root).top

    def meaning(self, name: str, scope: Scope, is_type: bool) -> Declared | Module | None:
        for each in scope.outward():
            if name in each.given and is_type:
                return Declared(name, [], each)
            if nodes := (each.types if is_type else each.values).get(name):
                return Declared(name, nodes, each)
        path = scope.file.path
        imports = self.program.names(path).imports(name) if path else []
        for imported in (each for each in imports if not each.reexport):
            target = self.program.imported(path, imported)
            if target.kind != "foreign" or imported.module not in _PACKAGES:
                return self._found(target, is_type)
            package = self.meaning(_PACKAGES[imported.module], self.library, is_type)
            is_whole = imported.name in ("", "default") or imported.origin == ("zod", "z")
            return package if is_whole else self.inside(package, imported.name, is_type)
        nodes = (self.library.types if is_type else self.library.values).get(name)
        return Declared(name, nodes, self.library) if nodes else None

    def inside(
        self, outer: Declared | Module | None, name: str, is_type: bool
    ) -> Declared | Module | None:
        """What a module or a namespace has of a name."""
        if isinstance(outer, Module):
            found = self.program.resolver(outer.place).module_member(outer, name)
            return self._found(found, is_type)
        bodies = [field(n, "body") for n in outer.nodes if n.type in NAMESPACES] if outer else []
        if outer is None or not bodies or bodies[0] is None:
            return None
        scope = outer.scope.enter(bodies[0])
        nodes = (scope.types if is_type else scope.values).get(name)
        return Declared(name, nodes, scope) if nodes else None

    def _found(self, target: Target, is_type: bool) -> Declared | Module | None:
        if target.kind == "module":
            return target.module
        places = {(path, definition.name) for path, definition in target.symbols}
        if len(places) != 1:
            return None
        path, name = places.pop()
        file = self.file(path)
        if file is None:
            return None
        if name == "default":
            exports = (each for each in file.top.node.children if each.type == "export_statement")
            values = [value for each in exports if (value := field(each, "value"))]
            return Declared(name, values, file.top) if values and not is_type else None
        nodes = (file.top.types if is_type else file.top.values).get(name)
        return Declared(name, nodes, file.top) if nodes else None

    def dotted(self, node: Node | None, scope: Scope, is_type: bool) -> Declared | Module | None:
        """The meaning of a name, or of one like `shop.User`."""
        first, *rest = (each.strip() for each in scope.text(node).split("."))
        meaning = self.meaning(first, scope, is_type)
        for name in rest:
            meaning = self.inside(meaning, name, is_type)
        return meaning

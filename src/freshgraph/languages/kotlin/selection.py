"""Kotlin's rules for test selection: Java's, and the code that runs with no name or receiver."""

from typing import cast

from freshgraph.languages.java.selection import JavaSelection
from freshgraph.languages.kotlin.resolver import KotlinResolver
from freshgraph.languages.nodes import CallGraph, member_event, node_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE


class KotlinSelection(JavaSelection):
    CONTAINER_MODULES = f"{JavaSelection.CONTAINER_MODULES}|io.ktor.server.testing|org.koin.ksp"

    def add_edges(self, graph: CallGraph, symbol: Symbol) -> None:
        super().add_edges(graph, symbol)
        path, definition = symbol
        node = node_of(symbol)
        resolver = cast(KotlinResolver, self.program.resolver(path))
        # Only the compiler knows which receiver a name belongs to, so it may mean any in scope.
        for name in {*definition.names, *definition.attributes}:
            graph.edge(node, member_event(name))
            for each in resolver.in_file(path, name).symbols:
                graph.edge(node, node_of(each))
        if definition.name == MODULE:
            for each in self._unnamed(resolver, path):
                graph.edge(node, node_of(each))
        # Every variant of an `expect` may be the one that runs.
        if definition.has("expect") and not definition.parent:
            package = self.program.outline(path).package
            for each in resolver.top_level(package).get(definition.short, ()):
                graph.edge(node, node_of(each))

    def _unnamed(self, resolver: KotlinResolver, path: str) -> list[Symbol]:
        """The operators that a file can use, and the functions whose name is no single word."""
        outline = self.program.outline(path)
        packages = [outline.package, *(each.module for each in outline.imports if each.name == "*")]
        symbols = [
            s for each in packages for some in resolver.top_level(each).values() for s in some
        ]
        symbols += (
            s for each in outline.imports for s in self.program.imported(path, each).symbols
        )
        return [
            each
            for each in symbols
            if each.definition.has("operator") or "`" in each.definition.short
        ]

    def runs_on_import(self, symbol: Symbol) -> bool:
        # The first use of anything in a file sets all of its properties.
        return symbol.definition.kind == "variable"

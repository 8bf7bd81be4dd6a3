"""Java's rules for test selection: reflection and containers cannot be followed."""

from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.nodes import EVERY, SPAWNS, CallGraph, Node, blind, node_of
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Symbol
from freshgraph.outline import Import


class JavaSelection(SelectionRules):
    BROWSER_MODULES = "org.openqa.selenium|com.microsoft.playwright"
    CONTAINER_MODULES = "org.springframework|org.jboss.arquillian|io.(?:quarkus|micronaut|cucumber)"
    IMPLICIT_RECEIVER = True

    def add_edges(self, graph: CallGraph, symbol: Symbol) -> None:
        words = {*symbol.definition.names, *symbol.definition.attributes}
        for word in words & {"forName", "ServiceLoader"}:
            line = symbol.definition.uses_of(word)[0].line
            graph.edge(node_of(symbol), blind(symbol.path, line, f"`{word}` may load any class"))
        if "ProcessBuilder" in words and self.program.looks_like_test(symbol.path):
            graph.edge(node_of(symbol), SPAWNS)

    def of_import(self, path: str, imported: Import, files: list[str]) -> Iterator[Node]:
        yield from super().of_import(path, imported, files)
        if not files and self._has_other_languages:
            yield blind(path, 1, "it may use code in another language of the JVM")

    @cached_property
    def _has_other_languages(self) -> bool:
        """Whether an import that names no Java file may still name code of ours."""
        others = (".kt", ".scala", ".groovy")
        return any(path.endswith(others) and "src/" in path for path in self.program.files)

    def of_string(self, symbol: Symbol, text: str) -> Iterator[Node]:
        yield from super().of_string(symbol, text)
        _, dot, name = text.replace(":", ".").rpartition(".")
        if dot:
            yield from ((other, EVERY) for other in self.code_by_name.get(name, ()))

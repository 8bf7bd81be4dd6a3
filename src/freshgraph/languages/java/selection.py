"""Java's rules for test selection: reflection and containers cannot be followed."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.nodes import EVERY, SPAWNS, CallGraph, Node, blind, node_of
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Symbol
from freshgraph.outline import Import
from freshgraph.text import word_set

_POM_METADATA = re.compile(
    r"<(description|developers|licenses|scm|issueManagement)>.*?</\1>|<!--.*?-->", re.DOTALL
)
_VERSION = re.compile(r"<version>[^<]*")
_DEPENDENCY = re.compile(r"<dependency>.*?</dependency>", re.DOTALL)
_GRADLE_METADATA = re.compile(r"^(?:version|description) *=.*", re.MULTILINE)


class JavaSelection(SelectionRules):
    TEST_TOOLS = r".*(?:junit|testng).*"
    LOADS_PACKAGES_BY_NAME = True
    LISTING = word_set("getResources listFiles newDirectoryStream walk walkFileTree")
    ENVIRONMENT_LOADERS = word_set("Dotenv")
    BROWSER_MODULES = "org.openqa.selenium|com.microsoft.playwright"
    CONTAINER_MODULES = "org.springframework|org.jboss.arquillian|io.(?:quarkus|micronaut|cucumber)"
    IMPLICIT_RECEIVER = True

    def test_settings(self, name: str, text: str) -> object:
        if name != "pom.xml":
            return _GRADLE_METADATA.sub("", text).split()
        # Before these elements, a version is the project's own, or else that of its parent.
        head, *rest = re.split(r"(?=<(?:dependenc|build|profile))", text, maxsplit=1)
        before, parent, own = head.rpartition("</parent>")
        own = _VERSION.sub("", own)
        text = "".join([before, parent, own, *rest])
        text = _DEPENDENCY.sub(lambda match: _VERSION.sub("", match[0]), text)
        return _POM_METADATA.sub("", text).split()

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
        """Whether an import that names no file may still name code of ours."""
        others = (".scala", ".groovy")
        return any(path.endswith(others) and "src/" in path for path in self.program.files)

    def of_string(self, symbol: Symbol, text: str) -> Iterator[Node]:
        yield from super().of_string(symbol, text)
        _, dot, name = text.replace(":", ".").rpartition(".")
        if dot:
            yield from ((other, EVERY) for other in self.code_named(name))

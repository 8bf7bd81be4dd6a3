"""Signs that code leaves what can be followed: other processes, frameworks and reflection."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import family_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition, Import
from freshgraph.selection.nodes import BLIND, FORKS, SPAWNS, node_of, suggests_test
from freshgraph.selection.reachability import Node

_ASSET = re.compile(r"\.(?:s?css|less|json|svg|png|jpe?g|txt|html|wasm)\b")
_PROCESSES = re.compile(
    r"(?:(?:node:)?(?:child_process|worker_threads)|execa|os/exec|std\.process|assert_cmd|snapbox"
    r"|trycmd)\b"
)
# These find the application's code by scanning, or drive it from outside.
_FRAMEWORKS = re.compile(
    r"(?:django|pytest_django|selenium|playwright|@playwright/test|cypress|puppeteer"
    r"|org\.springframework|io\.quarkus|io\.micronaut|io\.cucumber|org\.jboss\.arquillian)\b"
)
_PYTHON_SPAWNING = re.compile(
    r"subprocess\.(?:run|call|check_\w+|Popen|get\w+)|pexpect\..*|os\.(?:system|popen|exec\w+)"
    r"|.*\.(?:create_subprocess_\w+|runpytest\w*)"
)
_PYTHON_FORKING = frozenset(("multiprocessing", "ProcessPoolExecutor", "fork"))
_JAVA_REFLECTION = frozenset(("forName", "ServiceLoader"))
_OTHER_JVM = (".kt", ".scala", ".groovy")
_OWN_LOOKUP = re.compile(
    r"""\bgetattr\(\s*(?:self|cls|type\(self\))\s*,\s*(?!\s*["']\w+["']\s*[,)])"""
)


class Escapes:
    def __init__(self, project: CodeIndex) -> None:
        self._project, self._program = project, project
        self._computing: dict[str, list[Definition]] = {}

    def of_import(self, path: str, imported: Import) -> Iterator[Node]:
        """For an import that names no file of ours."""
        if suggests_test(path) and _PROCESSES.match(f"{imported.module}.{imported.name}"):
            yield SPAWNS
        if imported.module.startswith("multiprocessing"):
            yield FORKS
        if self._hides_our_code(path, imported):
            yield BLIND

    def _hides_our_code(self, path: str, imported: Import) -> bool:
        if _FRAMEWORKS.match(imported.module):
            return suggests_test(path) or imported.module.startswith("django")
        if path.endswith(".java"):
            return self._mixes_jvm_languages
        if family_of(path) != "javascript" or imported.type_only or _ASSET.search(imported.module):
            return False
        return self._program.imported(path, imported).kind == "unknown"

    @cached_property
    def _mixes_jvm_languages(self) -> bool:
        return any(p.endswith(_OTHER_JVM) and "src/" in p for p in self._project.tree.files)

    def of_code(self, symbol: Symbol) -> Iterator[Node]:
        path, definition = symbol
        words = {*definition.names, *definition.attributes}
        if path.endswith(".java"):
            yield from [BLIND] if words & _JAVA_REFLECTION else []
            yield from [SPAWNS] if "ProcessBuilder" in words and suggests_test(path) else []
        elif path.endswith(".py"):
            yield from [FORKS] if words & _PYTHON_FORKING else []
            yield from [SPAWNS] if self.starts_python(symbol) else []

    def starts_python(self, symbol: Symbol) -> bool:
        """A test may start any program; other code is taken to start ours only as Python."""
        path, definition = symbol
        if not suggests_test(path):
            return any(use.receiver == "sys" for use in definition.uses_of("executable"))
        names = self._program.names(path)
        for use in definition.uses:
            if use.kind == "call":
                root = use.receiver or use.name
                found = [*names.imports(root), *names.imports(root, definition.name)]
                holder = found[0].module if found else use.receiver
                if _PYTHON_SPAWNING.fullmatch(f"{holder}.{use.name}"):
                    return True
        return False

    def computes_own_members(self, symbol: Symbol) -> bool:
        """Whether a Python method calls `getattr(self, ...)` with more than a plain string."""
        path, definition = symbol
        return "getattr" in definition.names and definition in self._computing_in(path)

    def looks_itself_up(self, owner: Symbol) -> bool:
        """Whether a class has such a method."""
        path, name = node_of(owner)
        return any(each.parent == name for each in self._computing_in(path))

    def _computing_in(self, path: str) -> list[Definition]:
        if not self._computing:
            self._program.texts(self._project.mentions.using("getattr"))  # one read for them all
        if path not in self._computing:
            code = self._program.outline(path).code()
            members = [each for each in code if each.parent and "getattr" in each.names]
            lines = self._program.text(path).split("\n") if members else []
            self._computing[path] = [
                each
                for each in members
                if _OWN_LOOKUP.search("\n".join(lines[each.line - 1 : each.end]))
            ]
        return self._computing[path]

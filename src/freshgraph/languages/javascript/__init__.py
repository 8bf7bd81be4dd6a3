"""JavaScript and TypeScript."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from freshgraph.languages.base import Language
from freshgraph.languages.javascript.grammars import GRAMMARS, is_typed
from freshgraph.outline import Definition, Import, Outline
from freshgraph.paths import base_name
from freshgraph.text import word_set

if TYPE_CHECKING:
    from freshgraph.languages.break_rules import BreakRules
    from freshgraph.languages.checks import Checks
    from freshgraph.languages.framework import Framework, Request
    from freshgraph.languages.packaging import Packaging
    from freshgraph.languages.program import Program
    from freshgraph.languages.resolver import Resolver
    from freshgraph.languages.runner import Runner
    from freshgraph.languages.selection_rules import SelectionRules

_TEST_FILE = re.compile(r"(?:^|[._-])(?:test|spec)(?:-d)?\.[cm]?[jt]sx?$")
_DEFAULT_IMPORT = r"\bimport\s+(?:type\s+)?[\w$]+\s*(?:,|from\b)"


class JavaScript(Language):
    name = platform = "javascript"
    dialects = {"typescript": "ts mts cts", "tsx": "tsx", "javascript": "js jsx mjs cjs"}
    titles = {"typescript": "TypeScript", "tsx": "TSX", "javascript": "JavaScript"}
    level = "full"
    is_code = True
    index_stems = ("index",)
    lists_exports = True
    cycles_hurt = True
    makes_requests = True
    constructors = ("constructor",)
    library_members = word_set("""
        addEventListener arrayBuffer endsWith forEach formData indexOf isFile startsWith statusCode
        toJSON toString valueOf
    """)
    manifests = ("package.json",)
    package_files = (
        r"(?:package|package-lock|npm-shrinkwrap)\.json|pnpm-(?:lock|workspace)\.yaml"
        r"|(?:yarn|bun)\.lock"
    )
    workspace_files = ("pnpm-workspace.yaml",)
    build_files = (
        r"(?:jest|vitest|vite|babel|webpack)\.(?:config|workspace|setup)\..*"
        r"|setuptests\..*|\.mocharc.*|\.babelrc.*|[jt]sconfig.*\.json"
    )
    lock_files = r"npm-shrinkwrap\.json|bun\.lockb"
    generated_files = r".*\.(?:gen|generated|min)\.[cm]?[jt]sx?"

    def read(self, dialect: str, text: str) -> Outline:
        from freshgraph.languages.javascript.reader import Reader
        from freshgraph.outline.parse import parse

        return parse(Reader, GRAMMARS[dialect], dialect, text)

    def implicit_words(self, definition: Definition) -> Iterable[str]:
        return ["import"] if definition.has("loader") else []

    def implied_words(self, text: str) -> Iterable[str]:
        return ["default"] if re.search(_DEFAULT_IMPORT, text) else []

    def outside_package(self, imported: Import) -> str:
        if imported.module.startswith((".", "/")):
            return ""
        return "/".join(imported.module.split("/")[: 2 if imported.module.startswith("@") else 1])

    def is_standard(self, package: str) -> bool:
        from freshgraph.languages.javascript.host_globals import NODE_MODULES

        return package.startswith("node:") or package in NODE_MODULES

    def resolver(self, program: "Program") -> "Resolver":
        from freshgraph.languages.javascript.resolver import JavaScriptResolver

        return JavaScriptResolver(program)

    def frameworks(self) -> Sequence[type["Framework"]]:
        from freshgraph.languages.javascript.frameworks import FRAMEWORKS

        return FRAMEWORKS

    def routers(self) -> Sequence[type["Framework"]]:
        from freshgraph.languages.javascript.frameworks.routers import ROUTERS

        return ROUTERS

    def requests(self, dialect: str, text: str) -> Sequence["Request"]:
        from freshgraph.languages.javascript.syntax import JavaScriptSyntax
        from freshgraph.languages.routing.requests import requests_in

        return requests_in(JavaScriptSyntax(), dialect, text)

    def checks_every_edit(self, path: str) -> bool:
        return is_typed(path)

    def checks(self, program: "Program") -> "Checks":
        from freshgraph.languages.javascript.checks import JavaScriptChecks

        return JavaScriptChecks(program)

    def break_rules(self, base: "Program", head: "Program") -> "BreakRules":
        from freshgraph.languages.javascript.breaks import JavaScriptBreaks

        return JavaScriptBreaks(base, head)

    def packaging(self, program: "Program") -> "Packaging":
        from freshgraph.languages.javascript.packaging import JavaScriptPackaging

        return JavaScriptPackaging(program)

    def names_test(self, name: str) -> bool:
        return name.startswith("test_") or _TEST_FILE.search(name) is not None

    def find_tests(self, program: "Program", paths: Sequence[str]) -> Iterable[str]:
        for path in paths:
            if _TEST_FILE.search(base_name(path)) or (
                program.mentions.holds_tests(path) and program.kind(path) == "test"
            ):
                yield path

    def selection_rules(self, program: "Program") -> "SelectionRules":
        from freshgraph.languages.javascript.selection import JavaScriptSelection

        return JavaScriptSelection(program)

    def runners(self, program: "Program") -> Sequence["Runner"]:
        from freshgraph.languages.javascript.runner import runners

        return runners(program)

"""Java."""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

from freshgraph.languages.base import Language
from freshgraph.outline import Outline
from freshgraph.paths import base_name
from freshgraph.text import word_set

if TYPE_CHECKING:
    from freshgraph.languages.break_rules import BreakRules
    from freshgraph.languages.checks import Checks
    from freshgraph.languages.framework import Framework
    from freshgraph.languages.packaging import Packaging
    from freshgraph.languages.program import Program
    from freshgraph.languages.resolver import Resolver
    from freshgraph.languages.runner import Runner
    from freshgraph.languages.selection_rules import SelectionRules

_TEST_CLASS = re.compile(r"Test[A-Z0-9]\w*\.java|\w*(?:Tests?|TestCase|IT)\.java")


class Java(Language):
    name = "java"
    dialects = {"java": "java"}
    level = "full"
    platform = "jvm"
    is_code = True
    doc_stems = ("package-info",)
    package_scoped = True
    library_members = word_set("""
        addAll containsKey endsWith forEach getBytes getClass getKey getMessage getName getValue
        hashCode indexOf isEmpty isFile startsWith toString valueOf
    """)
    manifests = ("pom.xml", "build.gradle", "build.gradle.kts")
    package_files = r"pom\.xml|build\.gradle(?:\.kts)?"
    workspace_files = ("settings.gradle", "settings.gradle.kts")
    build_files = r"pom\.xml|.*\.gradle(?:\.kts)?"

    def read(self, dialect: str, text: str) -> Outline:
        from freshgraph.languages.java.reader import Reader
        from freshgraph.outline.parse import parse

        return parse(Reader, "java", dialect, text)

    def module_identity(self, path: str, outline: Outline) -> Hashable:
        return outline.package

    def is_standard(self, package: str) -> bool:
        return package.startswith(("java.", "javax."))

    def resolver(self, program: "Program") -> "Resolver":
        from freshgraph.languages.java.resolver import JavaResolver

        return JavaResolver(program)

    def checks(self, program: "Program") -> "Checks":
        from freshgraph.languages.java.checks import JavaChecks

        return JavaChecks(program)

    def frameworks(self) -> Sequence[type["Framework"]]:
        from freshgraph.languages.java.frameworks.spring import Spring
        from freshgraph.languages.views import Views

        return Spring, Views

    def break_rules(self, base: "Program", head: "Program") -> "BreakRules":
        from freshgraph.languages.java.breaks import JavaBreaks

        return JavaBreaks(base, head)

    def packaging(self, program: "Program") -> "Packaging":
        from freshgraph.languages.java.packaging import JavaPackaging

        return JavaPackaging(program)

    def names_test(self, name: str) -> bool:
        return name.endswith(("Test.java", "Tests.java"))

    def find_tests(self, program: "Program", paths: Sequence[str]) -> Iterable[str]:
        for path in paths:
            if program.mentions.holds_tests(path) or (
                _TEST_CLASS.fullmatch(base_name(path)) and program.kind(path) == "test"
            ):
                yield path

    def selection_rules(self, program: "Program") -> "SelectionRules":
        from freshgraph.languages.java.selection import JavaSelection

        return JavaSelection(program)

    def runners(self, program: "Program") -> Sequence["Runner"]:
        from freshgraph.languages.java.runner import GradleRunner, MavenRunner

        return [GradleRunner(program), MavenRunner(program)]

"""Kotlin. It shares its packages, builds, frameworks and runners with Java."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from freshgraph.languages.java import Java
from freshgraph.outline import Definition, Outline
from freshgraph.outline.name_index import words_of
from freshgraph.paths import base_name
from freshgraph.text import word_set

if TYPE_CHECKING:
    from freshgraph.languages.break_rules import BreakRules
    from freshgraph.languages.checks import Checks
    from freshgraph.languages.program import Program
    from freshgraph.languages.resolver import Resolver
    from freshgraph.languages.selection_rules import SelectionRules
    from freshgraph.languages.target import Reference, Symbol

_TEST_CLASS = re.compile(r"Test[A-Z0-9]\w*\.kt|\w*(?:Tests?|TestCase|IT|Spec)\.kt")


class Kotlin(Java):
    name = "kotlin"
    dialects = {"kotlin": "kt"}
    library_members = Java.library_members | word_set("""
        firstOrNull isBlank isNotBlank isNotEmpty joinToString mapNotNull orEmpty simpleName
        takeIf toList toMap toMutableList toSet trimIndent
    """)

    def read(self, dialect: str, text: str) -> Outline:
        from freshgraph.languages.kotlin.reader import Reader
        from freshgraph.outline.parse import parse

        outline = parse(Reader, "kotlin", dialect, text)
        if not outline.problem:
            return outline
        # After an error, the grammar may drop declarations that lie far from it.
        words = {*words_of(text), *outline.unparsed_words.split()}
        return outline._replace(unparsed_words=" ".join(sorted(words)))

    def implicit_words(self, definition: Definition) -> Iterable[str]:
        own = [definition.short] if definition.has("actual") else []  # it needs its `expect`
        return [*super().implicit_words(definition), *own]

    def is_standard(self, package: str) -> bool:
        return package.partition(".")[0] == "kotlin" or super().is_standard(package)

    def resolver(self, program: "Program") -> "Resolver":
        from freshgraph.languages.kotlin.resolver import KotlinResolver

        return KotlinResolver(program)

    def references_to(self, program: "Program", symbol: "Symbol") -> Iterable["Reference"]:
        from freshgraph.languages.kotlin.interop import accessor_references

        return accessor_references(program, symbol)

    def checks(self, program: "Program") -> "Checks":
        from freshgraph.languages.kotlin.checks import KotlinChecks

        return KotlinChecks(program)

    def break_rules(self, base: "Program", head: "Program") -> "BreakRules":
        from freshgraph.languages.kotlin.breaks import KotlinBreaks

        return KotlinBreaks(base, head)

    def names_test(self, name: str) -> bool:
        return name.endswith(("Test.kt", "Tests.kt"))

    def test_signs(self, outline: Outline) -> str:
        # Kotest and Spek register their tests in a class's constructor.
        is_imported = any(
            each.module.startswith(("io.kotest", "org.spek")) for each in outline.imports
        )
        bases = (base for each in outline.definitions for base in each.bases)
        if is_imported and any(base.endswith(("Spec", "Spek")) for base in bases):
            return "tests"
        return super().test_signs(outline)

    def find_tests(self, program: "Program", paths: Sequence[str]) -> Iterable[str]:
        for path in paths:
            if program.mentions.holds_tests(path) or (
                _TEST_CLASS.fullmatch(base_name(path)) and program.kind(path) == "test"
            ):
                yield path

    def selection_rules(self, program: "Program") -> "SelectionRules":
        from freshgraph.languages.kotlin.selection import KotlinSelection

        return KotlinSelection(program)

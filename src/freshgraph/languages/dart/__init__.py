"""Dart."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from freshgraph.languages.basic import Unresolved
from freshgraph.outline import Outline

if TYPE_CHECKING:
    from freshgraph.languages.program import Program
    from freshgraph.languages.target import Reference, Symbol


class Dart(Unresolved):
    name = platform = "dart"
    dialects = {"dart": "dart"}
    project_files = r"pubspec\.yaml"

    def read(self, dialect: str, text: str) -> Outline:
        from freshgraph.languages.dart.reader import read

        return read(text)

    def references_to(self, program: "Program", symbol: "Symbol") -> Iterable["Reference"]:
        from freshgraph.languages.dart.references import references_to

        return references_to(program, symbol)

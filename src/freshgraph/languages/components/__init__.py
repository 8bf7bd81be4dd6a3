"""Vue, Svelte and Astro components."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from freshgraph.languages.basic import Unresolved
from freshgraph.outline import Outline

if TYPE_CHECKING:
    from freshgraph.languages.program import Program
    from freshgraph.languages.resolver import Resolver
    from freshgraph.languages.target import Reference, Symbol


class Components(Unresolved):
    name = "components"
    dialects = {"vue": "vue", "svelte": "svelte", "astro": "astro"}
    platform = "javascript"
    index_stems = ("index",)

    def read(self, dialect: str, text: str) -> Outline:
        from freshgraph.languages.components.reader import read

        return read(dialect, text)

    def references_to(self, program: "Program", symbol: "Symbol") -> Iterable["Reference"]:
        from freshgraph.languages.components.references import references_to

        return references_to(program, symbol)

    def resolver(self, program: "Program") -> "Resolver":
        from freshgraph.languages.components.resolver import ComponentResolver

        return ComponentResolver(program)

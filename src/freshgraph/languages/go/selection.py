"""Go's rules for test selection: a package is loaded whole, and runs its `init` functions."""

from collections.abc import Sequence
from functools import cached_property

from freshgraph.languages.go.packaging import directives
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Symbol
from freshgraph.paths import folder_of
from freshgraph.text import word_set

_RUN_FIRST = ("init", "TestMain")


class GoSelection(SelectionRules):
    LISTING = word_set("Glob ParseFS ParseGlob ReadDir Walk WalkDir")
    OWN_PLACE_WORDS = word_set("Caller Getwd")
    ENVIRONMENT_LOADERS = word_set("godotenv")
    PROCESS_MODULES = "os/exec"

    def test_settings(self, name: str, text: str) -> object:
        if name != "go.mod":
            return text
        return [each[:2] for each in directives(text) if each[0] not in ("require", "retract")]

    def compiled_with(self, path: str) -> Sequence[str]:
        sources, tests = self._packages[folder_of(path)]
        return tests + sources if path.endswith("_test.go") else sources

    @cached_property
    def _packages(self) -> dict[str, tuple[list[str], list[str]]]:
        """Each folder's source files and test files."""
        packages: dict[str, tuple[list[str], list[str]]] = {}
        for path in self.program.files:
            if path.lower().endswith(".go"):
                sources, tests = packages.setdefault(folder_of(path), ([], []))
                (tests if path.endswith("_test.go") else sources).append(path)
        return packages

    def joins_folder(self, path: str) -> bool:
        return any(each.short in _RUN_FIRST for each in self.program.outline(path).code())

    def runs_on_import(self, symbol: Symbol) -> bool:
        return symbol.definition.short in _RUN_FIRST

    def active_doc(self, symbol: Symbol) -> str | None:
        # `go test` compares what an example prints with its last comment.
        path, definition = symbol
        is_example = path.endswith("_test.go") and definition.name.startswith("Example")
        return definition.docs_hash if is_example else None

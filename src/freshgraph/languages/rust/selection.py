"""Rust's rules for test selection: a crate is built whole, and its files hold their own tests."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from freshgraph.languages.nodes import Node
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition
from freshgraph.paths import nearest


class RustSelection(SelectionRules):
    PROCESS_MODULES = r"std\.process|assert_cmd|snapbox|trycmd"

    def test_roots(self, test: str) -> Iterable[Node]:
        if self.program.looks_like_test(test):
            return super().test_roots(test)
        return [(test, each.name) for each in self.program.outline(test).code() if each.test]

    def compiled_with(self, path: str) -> Sequence[str]:
        return self._crates.get(nearest(self.program.files, path, "Cargo.toml"), ())

    @cached_property
    def _crates(self) -> dict[str | None, list[str]]:
        """The source files of each manifest."""
        crates: dict[str | None, list[str]] = {}
        for path in self.program.files:
            if path.endswith(".rs") and not self.program.looks_like_test(path):
                crates.setdefault(nearest(self.program.files, path, "Cargo.toml"), []).append(path)
        return crates

    def comes_with_class(self, owner: Symbol, member: Definition) -> bool:
        # A trait's methods are called by operators, by macros and through `dyn`.
        return member.kind != "method" or bool(member.bases)

"""Rust's part of the check for breaks."""

from collections.abc import Iterator
from typing import cast

from freshgraph.languages.break_rules import BreakRules
from freshgraph.languages.rust.generated import Generated
from freshgraph.languages.rust.library import UNIVERSAL_MEMBERS
from freshgraph.languages.rust.resolver import RustResolver
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Import
from freshgraph.paths import ancestors, join


class RustBreaks(BreakRules):
    MANIFESTS = r"Cargo\.toml"
    UNIVERSAL_MEMBERS = UNIVERSAL_MEMBERS

    def may_be_installed(self, imported: Import) -> bool:
        crate = imported.module.partition(".")[0]
        if crate in ("crate", "self", "super") or imported.has("mod"):
            return False
        return self.is_new_dependency(crate)

    def names_resting_on(self, changed: Symbol) -> Iterator[str]:
        """The other fields of a struct, since `Self { .. }` names nothing else."""
        path, definition = changed
        if definition.kind == "attribute":
            siblings = self.head.names(path).members(definition.parent)
            yield from (
                each.short for each in siblings if each.kind == "attribute" and each.returns
            )

    def may_exist(self, path: str, missing: Target, was: Target) -> bool:
        if self.is_hoisted(path, missing):
            return True
        if any(symbol.definition.kind == "macro" for symbol in was.symbols):
            return self._may_import_macros(path)
        if missing.owner is None:
            return False
        return (
            super().may_exist(path, missing, was)
            or self.is_declared_elsewhere(missing.owner, missing.name)
            or self._may_come_from_a_trait(missing.owner, missing.name)
        )

    def _may_import_macros(self, path: str) -> bool:
        """Whether the file or its crate's root has an `extern crate`."""
        roots = (join(folder, name) for folder in ancestors(path) for name in ("lib.rs", "main.rs"))
        outlines = (self.head.outline(root) for root in (path, *roots) if root in self.head.files)
        return any(each.has("crate") for outline in outlines for each in outline.imports)

    def _may_come_from_a_trait(self, owner: Symbol, name: str) -> bool:
        """Whether a trait of ours has the method, and the type may implement it unseen."""
        generated = Generated(self.head, cast(RustResolver, self.head.resolver(owner.path)))
        return bool(generated.trait_methods(owner, name))

"""Rust's part of the check for breaks."""

from collections.abc import Iterator

from freshgraph.languages.break_rules import BreakRules
from freshgraph.languages.rust.library import UNIVERSAL_MEMBERS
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
            or self._is_in_a_trait(path, missing.name)
        )

    def _may_import_macros(self, path: str) -> bool:
        """Whether the file or its crate's root has an `extern crate`."""
        roots = (join(folder, name) for folder in ancestors(path) for name in ("lib.rs", "main.rs"))
        outlines = (self.head.outline(root) for root in (path, *roots) if root in self.head.files)
        return any(each.has("crate") for outline in outlines for each in outline.imports)

    def _is_in_a_trait(self, like: str, name: str) -> bool:
        """A blanket `impl` may give any type a trait's method."""
        for path in self.head.mentioning([name], like):
            names = self.head.names(path)
            for member in names.called(name):
                if any(holder.kind == "interface" for holder in names.definitions(member.parent)):
                    return True
        return False

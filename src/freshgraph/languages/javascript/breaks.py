"""JavaScript's and TypeScript's part of the check for breaks."""

import re

from freshgraph.languages.break_rules import DynamicBreakRules
from freshgraph.languages.javascript.host_globals import NODE_MODULES
from freshgraph.languages.target import Target
from freshgraph.outline import Import
from freshgraph.text import word_set


class JavaScriptBreaks(DynamicBreakRules):
    MANIFESTS = r"package\.json"
    UNIVERSAL_MEMBERS = word_set(
        "constructor hasOwnProperty length name prototype toString valueOf"
    )
    GENERATED_FROM = (".in", ".proto", ".vue", ".svelte", ".wasm")
    SETTERS = frozenset({"defineProperty"})

    def may_be_installed(self, imported: Import) -> bool:
        if imported.module.startswith("."):
            return False
        parts = re.split(r"[./]", imported.module)
        package = parts[1] if imported.module.startswith("@") and parts[1:] else parts[0]
        return package in NODE_MODULES or self.is_new_dependency(package)

    def checks_exports(self, path: str) -> bool:
        return True

    def may_exist(self, path: str, missing: Target, was: Target) -> bool:
        if super().may_exist(path, missing, was):
            return True
        if missing.owner:
            return self.is_declared_elsewhere(missing.owner, missing.name)
        return not missing.module and self._is_ambient(path, missing.name)

    def _is_ambient(self, like: str, name: str) -> bool:
        """Whether a script with no imports or exports, or `declare global`, defines it."""
        for path in self.head.mentioning([name], like):
            names = self.head.names(path)
            is_script = not names.outline.imports and not names.outline.exports
            if names.named(f"global.{name}") or (is_script and names.named(name)):
                return True
        return False

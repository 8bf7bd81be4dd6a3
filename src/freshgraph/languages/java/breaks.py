"""Java's part of the check for breaks."""

from freshgraph.languages.break_rules import BreakRules
from freshgraph.languages.target import Target
from freshgraph.outline import Definition, Import
from freshgraph.text import word_set


class JavaBreaks(BreakRules):
    MANIFESTS = r"pom\.xml|build\.gradle(?:\.kts)?"
    UNIVERSAL_MEMBERS = word_set("""
        clone equals getClass hashCode length name ordinal toString valueOf values
    """)

    def may_be_installed(self, imported: Import) -> bool:
        # An artifact's name does not tell which packages it holds.
        return any("<artifactId>" in line or ":" in line for line in self.new_manifest_lines)

    def may_exist(self, path: str, missing: Target, was: Target) -> bool:
        return self.is_hoisted(path, missing) or super().may_exist(path, missing, was)

    def in_enclosing_scope(self, path: str, definition: Definition, name: str) -> Target:
        return self.base.lookup(path, definition, name)

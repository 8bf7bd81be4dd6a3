"""Go's part of the check for breaks."""

from freshgraph.languages.break_rules import BreakRules
from freshgraph.outline import Import


class GoBreaks(BreakRules):
    MANIFESTS = r"go\.mod"

    def may_be_installed(self, imported: Import) -> bool:
        return self.is_new_dependency(imported.module)

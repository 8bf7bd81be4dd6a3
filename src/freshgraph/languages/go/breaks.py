"""Go's part of the check for breaks."""

from collections.abc import Iterator

from freshgraph.languages.break_rules import BreakRules
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol
from freshgraph.outline import Import


class GoBreaks(BreakRules):
    MANIFESTS = r"go\.mod"

    def __init__(self, base: Program, head: Program) -> None:
        super().__init__(base, head)
        self._seen: set[str] = set()

    def may_be_installed(self, imported: Import) -> bool:
        return self.is_new_dependency(imported.module)

    def names_resting_on(self, changed: Symbol) -> Iterator[str]:
        """The interfaces that ask for a method, and all that takes a value of one."""
        path, definition = changed
        if definition.kind == "method" and definition.short not in self._seen:
            self._seen.add(definition.short)
            for other in self.head.mentioning([definition.short], path):
                names = self.head.names(other)
                for member in names.called(definition.short):
                    for owner in names.definitions(member.parent):
                        yield from self._takers(Symbol(other, owner))
        if definition.kind == "interface" and path in self.head.files:
            yield from self._takers(changed)

    def _takers(self, interface: Symbol) -> Iterator[str]:
        if interface.definition.kind != "interface" or interface.key in self._seen:
            return
        self._seen.add(interface.key)
        yield from self.takers(interface)

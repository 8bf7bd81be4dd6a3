"""Uses that probably, but not certainly, mean a member which the change broke."""

from functools import cached_property

from freshgraph.impact.broken.missing import Missing
from freshgraph.impact.broken.scope import Scope
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.references import is_distinctive
from freshgraph.languages.checks import Fault
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Use
from freshgraph.outline.model import SELF


class Suspects:
    def __init__(self, base: CodeIndex, head: CodeIndex, scope: Scope, missing: Missing) -> None:
        self._base, self._head, self._scope, self._missing = base, head, scope, missing

    def stale_use(self, user: Symbol, use: Use, was: Target | None) -> Fault | None:
        """A use of a member's old name, when nothing in the head has that name any more."""
        if renamed := self.renamed_member(use, was):
            return renamed
        name, fate = self._gone.get(use.name, ("", ""))
        if not fate or not is_distinctive(use.name, user.path):
            return None
        if self._is_still_defined(use.name, user.path):
            return None
        reason = f"{fate} and nothing defines `{use.name}` now, but it is still used here."
        return Fault("missing", name, use.line, reason, certain=False)

    def renamed_member(self, use: Use, was: Target | None) -> Fault | None:
        """A use that meant a member which is now renamed, though something may have its name."""
        if was is None or not use.receiver:
            return None
        key = (
            f"{was.owner.key}.{was.name}" if was.owner else "".join(s.key for s in was.symbols[:1])
        )
        name, new_name = self._renamed.get(key, ("", ""))
        if not name:
            return None
        reason = f"`{name}` was renamed `{new_name}`, but its old name is still used here."
        return Fault("missing", name, use.line, reason, certain=False)

    @cached_property
    def _renamed(self) -> dict[str, tuple[str, str]]:
        """The old and the new name of each renamed definition and field, by its key in the base."""
        renamed = {}
        for before, after, _ in self._scope.pairing.pairs:
            if before is None or after is None:
                continue
            old, new = before.definition, after.definition
            if old.short != new.short:
                renamed[before.key] = old.name, new.name
            lost, gained = old.fields.keys() - new.fields, new.fields.keys() - old.fields
            if len(lost) == len(gained) == 1:
                field = lost.pop()
                renamed[f"{before.key}.{field}"] = (
                    f"{old.name}.{field}",
                    f"{new.name}.{gained.pop()}",
                )
        return renamed

    def only_member(self, side: CodeIndex, name: str, like: str) -> Target | None:
        """Every method of this name, if a call on any value must mean one of them."""
        if not is_distinctive(name, like):
            return None
        paths = side.mentioning([name], like)
        members = [Symbol(path, each) for path in paths for each in side.names(path).called(name)]
        if members and all(each.definition.kind == "method" for each in members):
            return Target("symbol", tuple(members))
        return None

    @cached_property
    def _gone(self) -> dict[str, tuple[str, str]]:
        """By its old unqualified name, each lost member's whole name and what became of it."""
        gone = {}
        for before, after, carried in self._scope.pairing.pairs:
            if before is None or not before.definition.parent or before.definition.local:
                continue
            name, short = before.definition.name, before.definition.short
            # A member that went with its whole class was most likely replaced by a library's.
            if not carried and (after is None or after.definition.short != short):
                gone[short] = name, self._missing.fate_of(name, before)
        for before, after, _ in self._scope.pairing.pairs:
            if before and after:
                for field in before.definition.fields.keys() - after.definition.fields.keys():
                    name = f"{before.definition.name}.{field}"
                    gone[field] = name, f"`{name}` is no longer set"
        return gone

    def _is_still_defined(self, name: str, like: str) -> bool:
        for path in self._head.mentioning([name], like):
            names = self._head.names(path)
            if any(each.short == name for each in names.outline.definitions):
                return True
            if any((use.kind, use.receiver) == ("write", SELF) for _, use in names.uses_of(name)):
                return True
        return False

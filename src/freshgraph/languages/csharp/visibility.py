"""C#: who may use a private, protected or internal definition."""

from freshgraph.languages.checks import Fault
from freshgraph.languages.csharp.resolver import CSharpResolver
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import Symbol

_FRIENDS = "InternalsVisibleTo"


class Visibility:
    def __init__(self, resolver: CSharpResolver) -> None:
        self._resolver = resolver

    def fault(self, user: Symbol, options: list[Symbol], line: int) -> Fault | None:
        """The fault of a use that may see none of the definitions that it could mean."""
        if not options or any(self.sees(user, each) for each in options):
            return None
        definition = options[0].definition
        access = " ".join(w for w in ("private", "protected", "internal") if definition.has(w))
        if definition.has("constructor"):
            reason = f"This constructor of `{definition.parent}` is {access}."
            return Fault("missing", definition.parent, line, reason)
        return Fault("missing", definition.name, line, f"`{definition.name}` is {access}.")

    def sees(self, user: Symbol, member: Symbol) -> bool:
        resolver, definition = self._resolver, member.definition
        if definition.has("pub") and not definition.has("protected"):
            return True
        if definition.has("partial") and (definition.kind not in TYPES or resolver.is_open(member)):
            return True  # another part may have the modifier
        is_internal = definition.has("internal") or not definition.parent
        if is_internal and self._is_friend(user.path, member.path):
            return True
        if not definition.parent:
            return False
        holder = resolver.around(member)[1 if definition.kind in TYPES else 0]
        if self.is_inside(user, holder):
            return True
        heirs = resolver.around(user) if definition.has("protected") else []
        return any(resolver.may_derive(each, holder) for each in heirs)

    def is_inside(self, user: Symbol, owner: Symbol) -> bool:
        around = self._resolver.around(user)
        return any(each.definition.name == owner.definition.name for each in around)

    def _is_friend(self, path: str, home: str) -> bool:
        resolver = self._resolver
        own, other = resolver.projects.of(path), resolver.projects.of(home)
        if own is other or not own.path or not other.path or own.links_files:
            return True
        if other.items(_FRIENDS, "AssemblyAttribute") or other.links_files:
            return True
        if any(_FRIENDS in name or "Publicizer" in name for name in own.packages):
            return True
        modules = (
            resolver.sources.outline(p).module for p in resolver.namespaces.project_wide(home)
        )
        return any(_FRIENDS in word for each in modules for word in each.words)

"""Which file depends on which: the index's references, grouped by file.

A file depends on another if it imports it, or refers to something at its top level. A call of a
method adds nothing: the file that made the object names its class.
"""

from collections.abc import Iterable, Iterator, Mapping

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import language_of, level_of
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE, Definition, Use
from freshgraph.outline.model import SELF, SUPER, UNKNOWN

Users = Mapping[str, list[str]]  # for each file, the qualified names by which it is linked to one


class FileReferences:
    def __init__(self, index: CodeIndex) -> None:
        self._index = index
        self._users: dict[str, Users] = {}

    def to(self, path: str) -> list[Reference]:
        """The references by which other files depend on this one."""
        references = []
        for symbol in filter(self._is_top_level, self._index.symbols_in(path)):
            references += self._index.references_to(symbol, imports=True, links=False)
        return list(filter(self._is_dependency, references))

    def starting_in(self, path: str) -> list[Reference]:
        """References by which this file depends on others: at least one for each target."""
        index = self._index
        references = index.unresolved_references_in(path)
        if level_of(path) == "full":
            references += index.outline_references.imports_in(path)
            for definition, uses in self._outward_uses(path):
                user = Symbol(path, definition)
                references += index.outline_references.starting_at(user, uses, dispatch=False)
        return list(filter(self._is_dependency, references))

    def users(self, path: str) -> Users:
        """The files that depend on this one."""
        if path not in self._users:
            self._users[path] = _names_by_file((r.source.path, r) for r in self.to(path))
        return self._users[path]

    def uses(self, path: str) -> Users:
        """The files that this one depends on."""
        return _names_by_file((each.target.path, each) for each in self.starting_in(path))

    def _is_dependency(self, reference: Reference) -> bool:
        user, used = reference.source.path, reference.target.path
        if user == used or not self._is_top_level(reference.target):
            return False
        if level_of(user) != "full" or level_of(used) != "full":
            return True
        if reference.target.definition.name == MODULE:
            # The import of a package says nothing about any one of its files.
            is_package = language_of(used).package_scoped
            return not is_package and used in self._index.imports.files(user)
        # The caller of an interface does not depend on each implementation.
        return reference.confidence != "inferred" and reference.kind != "overrides"

    def _is_top_level(self, symbol: Symbol) -> bool:
        """True also for a member whose type is in another file, or whose uses name no type."""
        path, definition = symbol
        if not definition.parent or level_of(path) != "full":
            return True
        holders = self._index.names(path).named(definition.parent)
        return all(each.kind in ("impl", "module") for each in holders)

    def _outward_uses(self, path: str) -> Iterator[tuple[Definition, list[Use]]]:
        """The uses that may lead to a top-level name which no import of the file binds."""
        outline, language = self._index.outline(path), language_of(path)
        imported = {each.bound for each in outline.imports}
        has_stars = any(each.name == "*" for each in outline.imports)
        sees_more = has_stars or language.package_scoped or language.detached_members
        seen = set()
        for definition in outline.code():
            if not sees_more and imported.isdisjoint(definition.names):
                continue
            uses = []
            for use in definition.uses:
                first = use.chain.partition(".")[0]
                if first in (SELF, SUPER, UNKNOWN) or "()" in use.receiver:
                    may_lead_out = language.detached_members
                else:
                    may_lead_out = sees_more or (first in imported and first != use.chain)
                key = use.chain, definition.parent if first == SELF else ""
                if may_lead_out and key not in seen:
                    seen.add(key)
                    uses.append(use)
            yield definition, uses


def _names_by_file(references: Iterable[tuple[str, Reference]]) -> Users:
    names: dict[str, set[str]] = {}
    for path, reference in references:
        names.setdefault(path, set()).add(reference.target.definition.name)
    return {path: sorted(names[path] - {MODULE}) for path in sorted(names)}

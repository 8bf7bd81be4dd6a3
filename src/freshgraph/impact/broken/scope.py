"""Which code a change can have broken, as far as the changed files alone can tell."""

from collections.abc import Iterator

from freshgraph.impact.changes.matching import Pairing
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import is_prose
from freshgraph.index.references import is_constructor
from freshgraph.languages.registry import language_of, level_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition, Outline
from freshgraph.outline.model import UNKNOWN
from freshgraph.outline.name_index import longest_word
from freshgraph.paths import stem_of


class Scope:
    def __init__(self, base: CodeIndex, head: CodeIndex, paths: list[str]) -> None:
        self._base, self._head, self.paths = base, head, paths
        self.pairing = Pairing(base, head, (path for path in paths if level_of(path) == "full"))
        self.old_paths = {new: old for old, new in self.pairing.files if old and new}
        self._twins = {after: before for before, after, _ in self.pairing.pairs if after}

    def twin(self, symbol: Symbol) -> Symbol | None:
        """A definition of the head as the base had it; None if it is new."""
        path = symbol.path
        if self._base.files.get(path) == self._head.files[path]:
            return symbol
        if symbol in self._twins:
            return self._twins[symbol]
        if path in self.old_paths:
            return Symbol(self.old_paths[path], self._base.outline(self.old_paths[path]).module)
        return None

    def may_break(self) -> bool:
        """Whether there is anything to look up. The two sides need hold only the changed files."""
        for path in self.paths:
            if level_of(path) != "full" and not is_prose(path):
                return True
            if path not in self._head.files or language_of(path).checks_every_edit(path):
                return True
            if _mentions(self._head.outline(path)) - _mentions(self._base.outline(path)):
                return True
        if self._reshaped_types() or self.lost_names():
            return True
        # An overload can go while its name stays.
        if any(pair.after is None for pair in self.pairing.pairs):
            return True
        return any(_shape(old.definition) != _shape(new.definition) for old, new in self._paired())

    def lost_names(self) -> set[str]:
        """Every word that a reference to something which went away would have to hold."""
        lost: set[str] = set()
        for path in self.paths:
            if path not in self._base.files:
                continue
            if path not in self._head.files:
                names = stem_of(path), language_of(path).module_name(path)
                lost.update(map(longest_word, names))
            if level_of(path) == "full":
                old, new = self._base.outline(path), self._head.outline(path)
                kept = _provided(new) if old.package == new.package else set()
                lost.update(name for name, _ in _provided(old) - kept)
                lost.update(self._lost_with_stars(path, old, new))
        for before, after in self._paired():
            if (
                before.definition.kind != "method"
                and before.definition.bases != after.definition.bases
            ):
                lost.update(self._inherited_names(before))
        return lost - {""}

    def reshaped_names(self) -> set[str]:
        """The names that are still there, but may no longer fit their users."""
        names = set()
        for before, after in self._paired():
            if _shape(before.definition) != _shape(after.definition):
                names.add(after.definition.short)
        for owner in self._reshaped_types():
            names.update(each.definition.short for each in (owner, *self._head.descendants(owner)))
        return names

    def altered(self) -> Iterator[Symbol]:
        """The definitions that came or went, and both sides of those renamed or reshaped."""
        for before, after, carried in self.pairing.pairs:
            sides = [each for each in (before, after) if each and not each.definition.local]
            forms = {(each.definition.short, _shape(each.definition)) for each in sides}
            if len(forms) == 2 or (len(sides) == 1 and not carried):
                yield from sides

    def holders_of_edited_locals(self) -> Iterator[Symbol]:
        """A function's hashes leave out the types and functions that are defined inside it."""
        for before, after, _ in self.pairing.pairs:
            is_same = before and after and _hashes(before.definition) == _hashes(after.definition)
            if after and after.definition.local and not is_same:
                yield Symbol(after.path, self._head.outline(after.path).holder(after.definition))

    def _paired(self) -> Iterator[tuple[Symbol, Symbol]]:
        for before, after, _ in self.pairing.pairs:
            if before and after and not after.definition.local:
                yield before, after

    def _reshaped_types(self) -> set[Symbol]:
        """The types that are now constructed or implemented in another way."""
        types = set()
        for before, after, carried in self.pairing.pairs:
            symbol = after or before
            if symbol is None or symbol.definition.local:
                continue
            if before and after and _shape(before.definition) == _shape(after.definition):
                if before.definition.short == after.definition.short:
                    continue
            elif carried and not (before and after):
                continue
            if before and after and after.definition.kind in ("class", "interface"):
                types.add(after)
            elif owner := self._owner_shaped_by(symbol):
                types.add(owner)
        return types

    def _owner_shaped_by(self, member: Symbol) -> Symbol | None:
        path, definition = member
        for owner in self._head.names(path).definitions(definition.parent):
            is_required = owner.kind in ("interface", "type") or definition.has("abstract")
            if is_required or definition.kind == "attribute" or is_constructor(member):
                return Symbol(path, owner)
        return None

    def _lost_with_stars(self, path: str, old: Outline, new: Outline) -> Iterator[str]:
        kept = {each.module for each in new.imports if each.name == "*"}
        for star in old.imports:
            if star.name == "*" and star.module not in kept:
                for origin in self._base.import_files(path, star):
                    yield from (name for name, _ in _provided(self._base.outline(origin)))
                    yield from self._base.exports(origin)

    def _inherited_names(self, owner: Symbol) -> Iterator[str]:
        for path, ancestor in self._base.ancestors(owner)[0]:
            yield from (each.short for each in self._base.names(path).members(ancestor.name))
            yield from ancestor.fields


def _mentions(outline: Outline) -> set[tuple[object, ...]]:
    """All in a file that can name what is not there, or not fit it."""
    mentions: set[tuple[object, ...]] = {each.origin for each in outline.imports}
    for each in outline.code():
        known = (use for use in each.uses if use.receiver != UNKNOWN)
        mentions.update((each.name, use.chain) for use in known)
        mentions.update((each.name, call.shape) for call in each.calls if call.receiver != UNKNOWN)
        mentions.update((each.name, text) for text in (*each.strings, *each.bases))
        mentions.update((each.name, parameter.name) for parameter in each.parameters)
    return mentions


def _hashes(definition: Definition) -> tuple[str, ...]:
    return definition.short, definition.signature_hash, definition.body_hash


def _shape(definition: Definition) -> tuple[object, ...]:
    """All that a user of a definition can depend on, short of its body."""
    has_default = bool(definition.body_hash) if definition.parent else None
    return definition.signature_hash, definition.flags, has_default


def _provided(outline: Outline) -> set[tuple[str, str]]:
    """Each name that a file gives to others or to itself, with where it is."""
    provided = {(export.name, "export") for export in outline.exports}
    for each in outline.imports:
        provided.add((each.bound or each.name, f"import {each.scope} {each.origin} {each.flags}"))
    for definition in outline.code():
        if definition.kind != "suite":
            provided.add((definition.short, f"{definition.name} {len(definition.parameters)}"))
        provided.update((field, definition.name) for field in definition.fields)
    return provided

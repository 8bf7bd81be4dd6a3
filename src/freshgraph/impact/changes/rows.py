"""What changed between two trees, symbol by symbol."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from freshgraph.impact.changes import describe as words
from freshgraph.impact.changes import names
from freshgraph.impact.changes.edits import RANK, Edit, is_whole, merged, names_in, with_members
from freshgraph.impact.changes.lines import Lines, first_difference
from freshgraph.impact.changes.matching import Pair, Pairing
from freshgraph.impact.model import Change, Changed
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import language_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE, Definition


def changes(base: CodeIndex, head: CodeIndex, paths: Iterable[str] | None = None) -> list[Edit]:
    """The edits in `paths`, by default every file that differs, in order of path and line."""
    return _Reporter(Pairing(base, head, paths)).edits()


class _Reporter:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing
        self._base, self._head = pairing.base, pairing.head
        self._lines = Lines(self._base), Lines(self._head)

    def edits(self) -> list[Edit]:
        files = self._pairing.files
        self._base.texts([old for old, new in files if old and new])
        self._head.texts([new for old, new in files if old and new])
        pairs = self._pairing.pairs
        found = merged(filter(None, map(self._edit, pairs)))
        by_file: dict[str, list[Edit]] = {}
        for edit in (found := with_members(found, pairs)):
            for path in {side.path for side in (edit.before, edit.after) if side}:
                by_file.setdefault(path, []).append(edit)
        for old, new in files:
            near = [*by_file.get(old or "", ()), *by_file.get(new or "", ())]
            found += self._file_edits(old, new, near)
        return sorted(merged(found), key=lambda edit: (edit.row.path, edit.row.line, edit.row.name))

    # Definitions

    def _edit(self, pair: Pair) -> Edit | None:
        before, after, carried = pair
        if before and after:
            edit = self._compared(before, after, carried)
        else:
            edit = None if carried else self._one_sided(before, after)
        if edit is None:
            return None
        if edit.row.name == language_of(edit.row.path).blank_name and edit.row.change != "docs":
            return self._top_level(edit)
        return self._lifted(edit)

    def _top_level(self, edit: Edit) -> Edit:
        """Code outside every definition has no name to go by, so its row quotes a line."""
        path = edit.row.path
        text = (self._head if edit.after else self._base).text(path).split("\n")
        line = edit.line if edit.after else 1
        how = words.top_level("".join(text[edit.line - 1 : edit.line]))
        return edit._replace(row=Changed(MODULE, path, line, "body", "module", how))

    def _compared(self, before: Symbol, after: Symbol, carried: bool) -> Edit | None:
        old, new = before.definition, after.definition
        change, phrases = self._content(before, after)
        was = None
        if not carried and (before.path, old.name) != (after.path, new.name):
            same = change in (None, "docs")
            change = "renamed" if before.path == after.path and old.short != new.short else "moved"
            phrases = phrases or [words.Phrase("same body" if same else "body changed")]
            was = before.key
        if change is None:
            return None
        was_public = change not in ("body", "docs") and self._base.is_public(before)
        breaks = any(phrase.breaks for phrase in phrases)
        breaks = was_public and (breaks or (was is not None and not self._survives(before, after)))
        row = self._row(after, change, words.sentence(phrases), was_public)
        line = new.line
        if was is None:
            old_lines = self._lines[0].of(before, change == "docs")
            line = first_difference(old_lines, self._lines[1].of(after, change == "docs"), line)
        return Edit(replace(row, was=was, breaks_api=breaks), before, after, line)

    def _content(self, before: Symbol, after: Symbol) -> tuple[Change | None, list[words.Phrase]]:
        old, new = before.definition, after.definition
        if old.signature_hash != new.signature_hash:
            return "signature", words.signature(old, new, language_of(after.path))
        if old.body_hash != new.body_hash:
            return "body", [words.Phrase(text) for text in [words.value(old, new)] if text]
        if old.kind == "class" and self._reordered(before, after):
            return "body", [words.Phrase("fields reordered")]
        return "docs" if old.docs_hash != new.docs_hash else None, []

    def _reordered(self, before: Symbol, after: Symbol) -> bool:
        old, new = _fields(self._base, before), _fields(self._head, after)
        return [name for name in old if name in new] != [name for name in new if name in old]

    def _one_sided(self, before: Symbol | None, after: Symbol | None) -> Edit | None:
        symbol, other = (after, self._base) if after else (before, self._head)
        if symbol is None or symbol.definition.short == "impl":
            return None
        found = symbol.definition
        twins = other.names(symbol.path).named(found.name)
        if twins:
            twin = Symbol(symbol.path, twins[-1])
            return self._overload(before or twin, after or twin, added=after is not None)
        if self._may_be_unread(other, symbol):
            return self._whole_file(symbol.path, symbol.path, "body", "could not be read in full")
        if after:
            # Whoever implements an interface must now write this too.
            demanded = (
                found.kind == "method" and not found.body_hash and self._in_old_interface(after)
            )
            phrases = self._new_field(after) if found.kind == "attribute" else []
            row = self._row(after, "added", words.sentence(phrases))
            breaks = demanded or any(phrase.breaks for phrase in phrases)
            return Edit(replace(row, breaks_api=row.public and breaks), None, after, found.line)
        public = self._base.is_public(symbol)
        row = Changed(found.name, symbol.path, found.line, "removed", _kind(found), public=public)
        breaks = public and not self._survives(symbol, None)
        return Edit(replace(row, breaks_api=breaks), before, None, found.line)

    def _new_field(self, field: Symbol) -> list[words.Phrase]:
        """What sets a new field of an old class apart from one that nobody need care about."""
        path, new = field
        for owner in self._base.symbols(path, new.parent)[:1]:
            for _, old in self._base.member(owner, new.short).symbols[:1]:
                return list(words.redeclared(old, new))
            if self._head.checks(path).is_required_field(field):
                return [words.Phrase("new required field", True)]
        return []

    def _in_old_interface(self, symbol: Symbol) -> bool:
        holders = self._base.names(symbol.path).definitions(symbol.definition.parent)
        return any(holder.kind == "interface" for holder in holders)

    def _overload(self, before: Symbol, after: Symbol, added: bool) -> Edit:
        found = (after if added else before).definition
        if found.kind not in ("function", "method"):
            return Edit(self._row(after, "body"), before, after, after.definition.line)
        language = language_of(after.path)
        setter = any(name.endswith((".setter", ".deleter")) for name in found.decorator_names)
        what = "accessor" if setter or found.signature.startswith(("get ", "set ")) else "overload"
        if found.has("conditional") or not language.has_overloads:
            what = "variant"  # for another platform, version or trait
        row = self._row(after, "signature", f"{'new' if added else 'removed'} {what}")
        checked = what != "variant" and (language.checks_types or setter)
        row = replace(row, breaks_api=row.public and checked and not added)
        return Edit(row, before, after, after.definition.line)

    def _may_be_unread(self, program: CodeIndex, symbol: Symbol) -> bool:
        """Whether a syntax error may have hidden the symbol on the side that seems to lack it."""
        if symbol.path not in program.files or not program.outline(symbol.path).problem:
            return False
        word = rf"(?<!\w){re.escape(symbol.definition.short)}(?!\w)"
        return re.search(word, program.text(symbol.path)) is not None

    def _survives(self, before: Symbol, after: Symbol | None) -> bool:
        """Whether users still find it under the name that they know."""
        path, found = before
        if after and after.definition.name == found.name:
            if not self._base.resolver(path).is_public_module(path):
                return self._head.is_public(after)
            language = language_of(path)
            was = language.module_identity(path, self._base.outline(path))
            if was == language.module_identity(after.path, self._head.outline(after.path)):
                return True
            if language.package_scoped:
                return False
        if path not in self._head.files:
            return False
        target = self._head.lookup(path, self._head.outline(path).module, found.name)
        if target.kind != "unknown":
            return target.found
        # It may come from a foreign base that it only overrode, or from a deprecation shim.
        return _overrides(found) or self._head.resolver(path).is_shimmed(path, found.short)

    def _row(self, symbol: Symbol, change: Change, how: str = "", public: bool = False) -> Changed:
        path, found = symbol
        public = public or self._head.is_public(symbol)
        return Changed(found.name, path, found.line, change, _kind(found), how, public=public)

    def _lifted(self, edit: Edit) -> Edit:
        """Only its holder can reach a nested definition, so the walk starts there."""
        sides = (self._base, edit.before), (self._head, edit.after)
        if not all(symbol.definition.local for _, symbol in sides if symbol):
            return edit
        before, after = (
            symbol and Symbol(symbol.path, program.outline(symbol.path).holder(symbol.definition))
            for program, symbol in sides
        )
        if edit.row.change in RANK[:3] and self._head.is_shipped(edit.row.path):
            return edit._replace(before=before, after=after)
        before, after = before or _twin(self._base, after), after or _twin(self._head, before)
        if after is None:
            return edit._replace(before=before, shown=False)
        change: Change = "docs" if edit.row.change == "docs" else "body"
        line = edit.line if edit.after else after.definition.line
        return Edit(self._row(after, change), before, after, line)

    # Files

    def _file_edits(self, old: str | None, new: str | None, near: list[Edit]) -> Iterator[Edit]:
        if not (old and new):
            module = (self._head.outline(new) if new else self._base.outline(old or "")).module
            if module.body_hash or not near:
                yield self._whole_file(old, new, "added" if new else "removed")
            return
        if old != new:
            yield self._whole_file(old, new, "moved")
        if not self._pairing.is_readable(old, new):
            yield self._whole_file(old, new, "body", "could not be read")
        elif language_of(new).is_document:
            yield from self._document(old, new)
        else:
            modules = _module(self._base, old), _module(self._head, new)
            if edit := self._compared(*modules, carried=True):
                is_placed = edit.row.change == "body" and edit.line > 1
                yield self._top_level(edit) if is_placed else edit
            yield from self._imports(old, new, near)
            yield from self._exports(old, new, near)

    def _whole_file(self, old: str | None, new: str | None, change: Change, how: str = "") -> Edit:
        was = f"{old}::{MODULE}" if change == "moved" else None
        row = Changed(MODULE, new or old or "", 1, change, "module", how, was)
        before = _module(self._base, old) if old else None
        return Edit(row, before, _module(self._head, new) if new else None, 1)

    def _document(self, old: str, new: str) -> Iterator[Edit]:
        before = {(found.name, found.docs_hash) for found in self._base.outline(old).code()}
        after = {(d.name, d.docs_hash): d.line for d in self._head.outline(new).code()}
        if before != after.keys():
            line = min((line for key, line in after.items() if key not in before), default=1)
            yield self._whole_file(old, new, "docs")._replace(line=line)

    def _imports(self, old: str, new: str, near: list[Edit]) -> Iterator[Edit]:
        was, now = self._base.outline(old), self._head.outline(new)
        explained = names_in(near)
        for change in names.of_imports(was, now):
            edit = self._name_edit(old, new, change, "import")
            if change.change in ("added", "removed") and not edit.row.breaks_api:
                edit = edit._replace(shown=change.name not in explained)
            yield edit

    def _exports(self, old: str, new: str, near: list[Edit]) -> Iterator[Edit]:
        was, now = self._base.outline(old), self._head.outline(new)
        if not language_of(new).lists_exports:
            return
        told = {s.definition.name for e in near for s in (e.before, e.after) if s and is_whole(e)}
        told.update(change.name for change in names.of_imports(was, now))
        for change in names.of_exports(was, now):
            if change.name in told:
                continue
            if change.change != "body":
                word = "now exported" if change.change == "added" else "no longer exported"
                change = change._replace(change="signature", how=word + change.how)
            edit = self._name_edit(old, new, change, "export")
            if (defined := self._base.names(old).named(change.name)) and (
                found := self._head.names(new).named(change.name)
            ):
                before, after = Symbol(old, defined[0]), Symbol(new, found[0])
                public = self._base.is_public(before)
                row = self._row(after, change.change, change.how, public)
                breaks = public and (edit.row.breaks_api or not self._head.is_public(after))
                edit = Edit(replace(row, breaks_api=breaks), before, after, change.line)
            yield edit

    def _name_edit(self, old: str, new: str, change: names.NameChange, kind: str) -> Edit:
        was, now = names.offered(self._base, old), names.offered(self._head, new)
        exports = self._base.outline(old).exports
        own = {change.name, *(export.name for export in exports if export.local == change.name)}
        own = was - now if change.name.endswith(".*") else set() if change.scope else own
        row = Changed(change.name, new, change.line, change.change, kind, change.how)
        breaks = change.change != "added" and bool(own & (was - now))
        is_public = bool(own & (was | now))
        if not is_public and not change.scope:
            is_public, breaks = self._passed_on(old, new, change)
        row = replace(row, public=is_public, breaks_api=breaks)
        before = _module(self._base, old, change.scope)
        return Edit(row, before, _module(self._head, new, change.scope), change.line)

    def _passed_on(self, old: str, new: str, change: names.NameChange) -> tuple[bool, bool]:
        """Whether an inner module re-exports something public, and whether that is now hidden."""
        if change.change != "removed":
            return any(map(self._head.is_public, names.reexported(self._head, new, change))), False
        public = list(filter(self._base.is_public, names.reexported(self._base, old, change)))
        twins = filter(None, (_twin(self._head, symbol) for symbol in public))
        return bool(public), not all(map(self._head.is_public, twins))


def _overrides(found: Definition) -> bool:
    special = found.short.startswith("__") and found.short.endswith("__")
    calls_up = any(use.receiver == "super" for use in found.uses_of(found.short))
    marked = found.has("override") or any(n.endswith("override") for n in found.decorator_names)
    return found.kind == "method" and (special or calls_up or marked)


def _kind(found: Definition) -> str:
    return "constant" if found.kind == "variable" and found.short.isupper() else found.kind


def _module(program: CodeIndex, path: str, scope: str = "") -> Symbol:
    names = program.names(path)
    return Symbol(path, next(iter(names.named(scope)), names.outline.module))


def _twin(program: CodeIndex, symbol: Symbol | None) -> Symbol | None:
    if symbol is None:
        return None
    found = program.names(symbol.path).named(symbol.definition.name)
    return Symbol(symbol.path, found[0]) if found else None


def _fields(program: CodeIndex, owner: Symbol) -> dict[str, None]:
    members = program.names(owner.path).members(owner.definition.name)
    return dict.fromkeys(each.short for each in members if each.kind == "attribute")

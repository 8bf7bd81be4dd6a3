"""Kotlin's part of the check for breaks."""

import re
from collections.abc import Iterator
from typing import cast

from freshgraph.languages.java.breaks import JavaBreaks
from freshgraph.languages.java.resolver import accessor_names
from freshgraph.languages.kotlin.resolver import KotlinResolver
from freshgraph.languages.kotlin.types import extended_by, type_named_by
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import UNKNOWN, Symbol, Target
from freshgraph.outline import Definition, Use


class KotlinBreaks(JavaBreaks):
    def may_exist(self, path: str, missing: Target, was: Target) -> bool:
        if super().may_exist(path, missing, was):
            return True
        # An assignment or a contract can cast a value to a subclass.
        heirs = self.head.descendants(missing.owner) if missing.owner else []
        members = (m for heir in heirs for m in self.head.member(heir, missing.name).symbols)
        return any(each.kind not in TYPES and not each.has("override") for _, each in members)

    def is_surely_lost(self, user: Symbol, use: Use, was: Target) -> bool:
        """Nobody writes an extension that a member of the type hides, so none stands in for it."""
        resolver = cast(KotlinResolver, self.head.resolver(user.path))
        written = type_named_by(use.receiver)
        if not written or resolver.may_import_extension(user.path, use.name):
            return False
        is_library_name = use.name in self.head.language(user.path).library_members
        if is_library_name or not re.search("[a-z][A-Z]", use.name):
            return False
        return any(extended_by(each) == written for _, each in was.symbols)

    def in_enclosing_scope(self, path: str, definition: Definition, name: str) -> Target:
        return UNKNOWN  # a bare name that is missing has no owner

    def names_resting_on(self, changed: Symbol) -> Iterator[str]:
        """What Java calls a property, and the subclasses that may override a member."""
        path, member = changed
        if member.kind in ("attribute", "variable"):
            yield from accessor_names(member.short)
        if member.has("private") or member.has("constructor"):
            return
        for holder in self.head.names(path).definitions(member.parent):
            heirs = self.head.descendants(Symbol(path, holder))
            yield from (each.definition.short for each in heirs)

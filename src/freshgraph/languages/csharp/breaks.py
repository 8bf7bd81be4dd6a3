"""C#'s part of the check for breaks."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.break_rules import BreakRules
from freshgraph.languages.csharp import declared, library, outside
from freshgraph.languages.csharp.checks import resolver_of
from freshgraph.languages.program import Program
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import UNKNOWN, Symbol, Target
from freshgraph.outline import Definition, Import

_SOURCE_OF_TYPES = re.compile(
    r"<(?:\w*Reference|AdditionalFiles|Compile|EmbeddedResource|Import|Protobuf|Using|package) "
)
_PLAIN = ("System", "Xunit")  # the likely names of their types are in `library.TYPES`


class CSharpBreaks(BreakRules):
    MANIFESTS = r".*\.csproj|.*\.props|.*\.targets|packages\.config"

    def may_be_installed(self, imported: Import) -> bool:
        # A package's name does not tell which namespaces it holds.
        return self._has_new_sources

    @cached_property
    def _has_new_sources(self) -> bool:
        """Whether a manifest gains something that brings types. A new version does not count."""
        lines = [line for line in self.new_manifest_lines if _SOURCE_OF_TYPES.search(line)]
        projects = resolver_of(self.base).projects.every() if lines else []
        known = {name for each in projects for name in each.packages}
        return any(not any(f'"{name}"' in line for name in known) for line in lines)

    def names_resting_on(self, changed: Symbol) -> Iterator[str]:
        """Its other overloads, and the types that may override or implement it."""
        path, definition = changed
        yield definition.short
        is_inherited = any(map(definition.has, ("abstract", "bodiless", "override", "virtual")))
        for owner in self.head.names(path).definitions(definition.parent):
            if is_inherited or owner.kind == "interface":
                heirs = self.head.descendants(Symbol(path, owner))
                yield from (each.definition.short for each in (Symbol(path, owner), *heirs))

    def names_resting_on_file(self, path: str) -> Iterator[str]:
        """The types and extension methods that a dropped using or namespace brought into view."""
        old, new = self.base.outline(path), self.head.outline(path)
        dropped = {each.origin for each in old.imports} - {each.origin for each in new.imports}
        if not dropped and old.package == new.package:
            return
        namespaces = resolver_of(self.base).namespaces
        for module, _ in dropped if any(each.has("global") for each in old.imports) else ():
            for other in namespaces.declaring(declared.namespace_word(module)):
                yield from (each.short for each in self.base.outline(other).definitions)
        words = {word for each in new.code() for word in (*each.names, *each.attributes)}
        for word in words:
            offered = declared.type_word(word), declared.extension_word(word)
            if any(self.base.implying(each, path) for each in offered):
                yield word
        for imported in old.imports:
            if imported.has("static") and imported.origin in dropped:
                yield from words

    def in_enclosing_scope(self, path: str, definition: Definition, name: str) -> Target:
        """An extension method of the class, if none of that name is left."""
        resolver, owner = resolver_of(self.base), Target("symbol", (Symbol(path, definition),))
        if resolver_of(self.head).extension_methods(name):
            return UNKNOWN
        methods = resolver.extension_methods(name)
        fitting = tuple(each for each in methods if resolver.may_extend(each, owner, True))
        return Target("symbol", fitting) if fitting else UNKNOWN

    def may_exist(self, path: str, missing: Target, was: Target) -> bool:
        if was.kind == "foreign":
            return True
        if was.kind == "unknown":
            return False
        if was.symbols and was.symbols[0].definition.has("override"):
            return True
        gone = (each.definition for each in was.symbols)
        if was.module or any(each.has("extension") or not each.parent for each in gone):
            return self._may_come_from_outside(path, missing, was)
        return not missing.owner and self._has_new_usings(path)

    def _may_come_from_outside(self, path: str, missing: Target, was: Target) -> bool:
        """Whether a type or a namespace that we had may now be the library's or a package's."""
        namespaces = resolver_of(self.base).namespaces
        homes = namespaces.of(was.symbols[0]) if was.symbols else [was.module and was.module.place]
        if any(home and home.partition(".")[0] in library.BORROWED_NAMESPACES for home in homes):
            return True
        if self._has_new_sources:
            return True
        if missing.module:
            return False
        user = Symbol(path, self.head.outline(path).module)
        if missing.name in library.TYPES:
            return not outside.is_out_of_view(resolver_of(self.head), user, missing.name)
        return self._has_new_usings(path)

    def _has_new_usings(self, path: str) -> bool:
        new = _outside_usings(self.head, path) - _outside_usings(self.base, path)
        return any(not each.startswith(_PLAIN) or path in self.base.files for each in new)

    def is_in_doubt(self, user: Symbol, missing: Target, was: Target) -> bool:
        resolver, name = resolver_of(self.head), missing.name
        if missing.owner:
            is_method = any(each.definition.kind == "method" for each in was.symbols)
            return is_method and resolver.has_outside_extensions(missing.owner, name)
        if was.module:
            return not resolver.projects.hold_all_of(user.path, was.module.place)
        if not was.symbols or was.symbols[0].definition.kind not in TYPES:
            is_bare = not missing.module
            return is_bare and not all(resolver.is_closed(s, name) for s in resolver.around(user))
        return not resolver.namespaces.types(name) and self._may_be_replaced(user, was.symbols[0])

    def _may_be_replaced(self, user: Symbol, gone: Symbol) -> bool:
        """Whether a removed type may now be generated, or be a package's that the user has open."""
        old, new = (len(side.names(gone.path).members("")) for side in (self.base, self.head))
        if new >= old:  # it was renamed
            return False
        if gone.path.endswith((".Designer.cs", ".g.cs", ".generated.cs")):
            return True
        if all(each.startswith(_PLAIN) for each in _outside_usings(self.head, user.path)):
            return False
        # From a namespace around the user, it would have hidden a namesake.
        homes = resolver_of(self.base).namespaces.of(gone)
        may_have_hidden = not set(homes).isdisjoint(resolver_of(self.head).namespaces.around(user))
        return may_have_hidden or any("Version" in line for line in self.new_manifest_lines)


def _outside_usings(side: Program, path: str) -> set[str]:
    if path not in side.files:
        return set()
    resolver = resolver_of(side)
    usings = resolver.namespaces.usings(path)
    targets = ((each, resolver.imported(path, each)) for each in usings)
    return {".".join(each.origin) for each, target in targets if not target.found}

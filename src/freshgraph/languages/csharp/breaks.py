"""C#'s part of the check for breaks."""

from collections.abc import Iterator

from freshgraph.languages.break_rules import BreakRules
from freshgraph.languages.csharp import declared, library
from freshgraph.languages.csharp.checks import resolver_of
from freshgraph.languages.program import Program
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import UNKNOWN, Symbol, Target
from freshgraph.outline import Definition, Import

_PLAIN = ("System", "Xunit")  # the likely names of their types are in `library.TYPES`


class CSharpBreaks(BreakRules):
    MANIFESTS = r".*\.csproj|.*\.props|.*\.targets|packages\.config"

    def may_be_installed(self, imported: Import) -> bool:
        # A package's name does not tell which namespaces it holds.
        return any("Reference " in line or "<package " in line for line in self._new_settings())

    def _new_settings(self) -> list[str]:
        """The new lines of the manifests, but for those that only change a package's version."""
        old = resolver_of(self.base).projects
        known = {name for each in old.every() for name in each.packages}
        lines = self.new_manifest_lines
        return [line for line in lines if not any(f'"{name}"' in line for name in known)]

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
        if any("Reference " in line or "<Using " in line for line in self._new_settings()):
            return True
        return not missing.module and (missing.name in library.TYPES or self._has_new_usings(path))

    def _has_new_usings(self, path: str) -> bool:
        new = _outside_usings(self.head, path) - _outside_usings(self.base, path)
        return any(not each.startswith(_PLAIN) or path in self.base.files for each in new)

    def is_in_doubt(self, user: Symbol, missing: Target, was: Target) -> bool:
        resolver, name = resolver_of(self.head), missing.name
        if missing.owner:
            is_method = any(each.definition.kind == "method" for each in was.symbols)
            return is_method and resolver.has_outside_extensions(missing.owner, name)
        if not was.symbols or was.symbols[0].definition.kind not in TYPES:
            is_bare = not missing.module
            return is_bare and not all(resolver.is_closed(s, name) for s in resolver.around(user))
        # A type in a namespace around the user may have hidden a package's, or now be generated.
        if resolver.namespaces.types(name) or was.symbols[0].path in self.head.files:
            return False
        if was.symbols[0].path.endswith((".Designer.cs", ".g.cs", ".generated.cs")):
            return True
        homes = resolver_of(self.base).namespaces.of(was.symbols[0])
        usings = _outside_usings(self.head, user.path)
        has_packages = any(not each.startswith(_PLAIN) for each in usings)
        return has_packages and not set(homes).isdisjoint(resolver.namespaces.around(user))


def _outside_usings(side: Program, path: str) -> set[str]:
    if path not in side.files:
        return set()
    resolver = resolver_of(side)
    usings = resolver.namespaces.usings(path)
    targets = ((each, resolver.imported(path, each)) for each in usings)
    return {".".join(each.origin) for each, target in targets if not target.found}

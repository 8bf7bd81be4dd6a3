"""Java's part of the check for breaks."""

from collections.abc import Iterator

from freshgraph.languages.break_rules import BreakRules
from freshgraph.languages.java.resolver import property_names
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Definition, Import


class JavaBreaks(BreakRules):
    MANIFESTS = r"pom\.xml|build\.gradle(?:\.kts)?"

    def may_be_installed(self, imported: Import) -> bool:
        # An artifact's name does not tell which packages it holds.
        return any("<artifactId>" in line or ":" in line for line in self.new_manifest_lines)

    def may_exist(self, path: str, missing: Target, was: Target) -> bool:
        # A package that is new here may have come from a dependency, which still holds the rest.
        is_split = missing.module is not None and was.kind == "foreign"
        return is_split or self.is_hoisted(path, missing)

    def in_enclosing_scope(self, path: str, definition: Definition, name: str) -> Target:
        return self.base.lookup(path, definition, name)

    def names_resting_on(self, changed: Symbol) -> Iterator[str]:
        """The subclasses that may override or rely on a method, and what takes a lambda for it."""
        path, method = changed
        if method.kind != "method" or method.has("static") or method.has("private"):
            return
        yield from property_names(method.short)  # what Kotlin calls it
        names = self.head.names(path)
        is_gone = method not in names.definitions(method.name)
        if is_gone:  # an overload with as many parameters may be left
            yield method.short
        for definition in names.definitions(method.parent):
            owner = Symbol(path, definition)
            if is_gone:
                yield from (
                    each.definition.short for each in (owner, *self.head.descendants(owner))
                )
            if method.has("bodiless") and definition.kind == "interface":
                yield from self.takers(owner)

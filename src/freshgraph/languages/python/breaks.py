"""Python's part of the check for breaks."""

import sys
from collections.abc import Iterator

from freshgraph.languages.break_rules import DynamicBreakRules
from freshgraph.languages.python.checks import is_called
from freshgraph.languages.python.modules import may_make_modules
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import Definition, Import


class PythonBreaks(DynamicBreakRules):
    MANIFESTS = r"pyproject\.toml|setup\.(?:py|cfg)|.*requirements.*|Pipfile"
    UNIVERSAL_MEMBERS = frozenset({"mro"})
    GENERATED_FROM = (".pyx", ".c", ".cpp", ".so", ".pyd", ".in", ".proto")
    SETTERS = frozenset({"setattr"})

    def names_resting_on(self, changed: Symbol) -> Iterator[str]:
        """The whole name of a `TypedDict`'s key, which tells it from any other string."""
        path, definition = changed
        owners = self.head.names(path).named(definition.parent) if definition.parent else []
        if any(base.endswith("TypedDict") for owner in owners for base in owner.bases):
            yield definition.name

    def may_be_installed(self, imported: Import) -> bool:
        package = imported.module.partition(".")[0]
        if not package:
            return False
        return package in sys.stdlib_module_names or self.is_new_dependency(package)

    def may_be_aliased(self, path: str) -> bool:
        return may_make_modules(self.head, path)

    def is_declaration(self, was: Target) -> bool:
        # In a model or a data class, a field with an annotation or a call is more than a default.
        fields = (each.definition for each in was.symbols)
        return super().is_declaration(was) or any(f.returns or f.makes_calls for f in fields)

    def is_stub(self, class_: Symbol) -> bool:
        return class_.definition.has("stub")

    def is_instantiated(self, owner: Symbol) -> bool:
        return is_called(self.head, owner)

    def checks_exports(self, path: str) -> bool:
        return self.head.outline(path).lists_exports

    def may_be_global(self, name: str) -> bool:
        return False

    def sets_by_name(self, code: Definition, name: str) -> bool:
        # pytest's `monkeypatch.setattr` refuses an attribute that is not there.
        patches = any(parameter.name == "monkeypatch" for parameter in code.parameters)
        return super().sets_by_name(code, name) and not patches

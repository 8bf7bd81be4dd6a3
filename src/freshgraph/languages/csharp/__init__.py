"""C#."""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

from freshgraph.languages.base import Language
from freshgraph.languages.csharp import library
from freshgraph.outline import MODULE, Definition, Import, Outline

if TYPE_CHECKING:
    from freshgraph.languages.break_rules import BreakRules
    from freshgraph.languages.checks import Checks
    from freshgraph.languages.framework import Framework
    from freshgraph.languages.packaging import Packaging
    from freshgraph.languages.program import Program
    from freshgraph.languages.resolver import Resolver
    from freshgraph.languages.runner import Runner
    from freshgraph.languages.selection_rules import SelectionRules


class CSharp(Language):
    name = "csharp"
    dialects = {"csharp": "cs"}
    titles = {"csharp": "C#"}
    level = "full"
    platform = "dotnet"
    is_code = True
    package_scoped = True
    detached_members = True
    library_members = library.METHODS
    decorator_format = "[{}]"
    manifests = ("*.csproj",)
    project_files = r".*\.(?:cs|fs|vb)proj"
    package_files = r"[^/]+\.csproj|Directory\.(?:Build|Packages)\.props|packages\.lock\.json"
    build_files = r".*\.(?:csproj|props|targets|runsettings)|global\.json|nuget\.config"
    lock_files = r"packages\.lock\.json"
    generated_files = r".*\.(?:[Dd]esigner|g|g\.i|generated)\.cs"

    def read(self, dialect: str, text: str) -> Outline:
        from freshgraph.languages.csharp.directives import GRAMMAR
        from freshgraph.languages.csharp.reader import Reader
        from freshgraph.outline.parse import parse

        return parse(Reader, GRAMMAR, dialect, text)

    def implicit_words(self, definition: Definition) -> Iterable[str]:
        return (
            (word for word in definition.fields if "$" in word) if definition.name == MODULE else ()
        )

    def implied_words(self, text: str) -> Iterable[str]:
        from freshgraph.languages.csharp.declared import words_in

        attributes = re.findall(r"[\[,:.]\s*([A-Z]\w*)(?=\s*[(<,\]])", text)
        return (*words_in(text), *(f"{name}Attribute" for name in attributes))

    def module_identity(self, path: str, outline: Outline) -> Hashable:
        return outline.package

    def outside_package(self, imported: Import) -> str:
        return imported.module

    def is_standard(self, package: str) -> bool:
        return package.partition(".")[0] == "System"

    def resolver(self, program: "Program") -> "Resolver":
        from freshgraph.languages.csharp.resolver import CSharpResolver

        return CSharpResolver(program)

    def frameworks(self) -> Sequence[type["Framework"]]:
        from freshgraph.languages.csharp.frameworks.controllers import Controllers
        from freshgraph.languages.csharp.frameworks.minimal_apis import MinimalApis

        return Controllers, MinimalApis

    def checks(self, program: "Program") -> "Checks":
        from freshgraph.languages.csharp.checks import CSharpChecks

        return CSharpChecks(program)

    def break_rules(self, base: "Program", head: "Program") -> "BreakRules":
        from freshgraph.languages.csharp.breaks import CSharpBreaks

        return CSharpBreaks(base, head)

    def packaging(self, program: "Program") -> "Packaging":
        from freshgraph.languages.csharp.packaging import CSharpPackaging

        return CSharpPackaging(program)

    def names_test(self, name: str) -> bool:
        return name.endswith("Tests.cs")

    def find_tests(self, program: "Program", paths: Sequence[str]) -> Iterable[str]:
        from freshgraph.languages.csharp.test_classes import find_tests

        return find_tests(program, paths)

    def selection_rules(self, program: "Program") -> "SelectionRules":
        from freshgraph.languages.csharp.selection import CSharpSelection

        return CSharpSelection(program)

    def runners(self, program: "Program") -> Sequence["Runner"]:
        from freshgraph.languages.csharp.runner import DotnetTest

        return (DotnetTest(program),)

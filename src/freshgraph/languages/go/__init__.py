"""Go."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

from freshgraph.languages.base import Language
from freshgraph.outline import Outline
from freshgraph.paths import folder_of
from freshgraph.text import word_set

if TYPE_CHECKING:
    from freshgraph.languages.break_rules import BreakRules
    from freshgraph.languages.checks import Checks
    from freshgraph.languages.framework import Framework
    from freshgraph.languages.packaging import Packaging
    from freshgraph.languages.program import Program
    from freshgraph.languages.resolver import Resolver
    from freshgraph.languages.runner import Runner
    from freshgraph.languages.selection_rules import SelectionRules


class Go(Language):
    name = platform = "go"
    dialects = {"go": "go"}
    level = "full"
    is_code = True
    doc_stems = ("doc",)
    package_scoped = True
    folder_is_module = True
    detached_members = True
    cycles_hurt = True
    library_members = word_set(
        "IsDir ReadFrom ServeHTTP StatusCode WriteHeader WriteString WriteTo"
    )
    blank_name = "_"
    has_overloads = False
    manifests = ("go.mod",)
    package_files = r"go\.(?:mod|work|sum|work\.sum)"
    workspace_files = ("go.work",)
    build_files = r"go\.work"
    lock_files = r"go\.(?:work\.)?sum"
    generated_files = r".*\.pb(?:\.gw)?\.go|zz_generated.*\.go"

    def read(self, dialect: str, text: str) -> Outline:
        from freshgraph.languages.go.reader import Reader
        from freshgraph.outline.parse import parse

        return parse(Reader, "go", dialect, text)

    def module_identity(self, path: str, outline: Outline) -> Hashable:
        return folder_of(path), outline.package

    def is_standard(self, package: str) -> bool:
        return "." not in package.partition("/")[0]

    def resolver(self, program: "Program") -> "Resolver":
        from freshgraph.languages.go.resolver import GoResolver

        return GoResolver(program)

    def checks(self, program: "Program") -> "Checks":
        from freshgraph.languages.go.checks import GoChecks

        return GoChecks(program)

    def frameworks(self) -> Sequence[type["Framework"]]:
        from freshgraph.languages.views import Views

        return (Views,)

    def routers(self) -> Sequence[type["Framework"]]:
        from freshgraph.languages.go.frameworks.chi import Chi
        from freshgraph.languages.go.frameworks.gin import Gin
        from freshgraph.languages.go.frameworks.net_http import NetHTTP

        return Chi, Gin, NetHTTP

    def break_rules(self, base: "Program", head: "Program") -> "BreakRules":
        from freshgraph.languages.go.breaks import GoBreaks

        return GoBreaks(base, head)

    def packaging(self, program: "Program") -> "Packaging":
        from freshgraph.languages.go.packaging import GoPackaging

        return GoPackaging(program)

    def names_test(self, name: str) -> bool:
        return name.endswith("_test.go")

    def find_tests(self, program: "Program", paths: Sequence[str]) -> Iterable[str]:
        return (path for path in paths if self.names_test(path) and "/testdata/" not in f"/{path}")

    def selection_rules(self, program: "Program") -> "SelectionRules":
        from freshgraph.languages.go.selection import GoSelection

        return GoSelection(program)

    def runners(self, program: "Program") -> Sequence["Runner"]:
        from freshgraph.languages.go.runner import GoRunner

        return [GoRunner(program)]

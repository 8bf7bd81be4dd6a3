"""Rust."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from freshgraph.languages.base import Language
from freshgraph.languages.rust.doctests import has_doctest
from freshgraph.outline import Import, Outline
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


class Rust(Language):
    name = platform = "rust"
    dialects = {"rust": "rs"}
    level = "full"
    is_code = True
    index_stems = ("mod", "lib")
    detached_members = True
    library_members = word_set("""
        as_bytes as_ref as_slice as_str contains_key ends_with file_name file_type for_each
        into_iter is_dir is_empty is_file is_none is_some starts_with to_owned to_string to_vec
        write_all
    """)
    blank_name = "_"
    has_overloads = False
    decorator_format = "#[{}]"
    manifests = ("Cargo.toml",)
    package_files = r"Cargo\.(?:toml|lock)"
    build_files = r"build\.rs"
    inline_tests = True

    def read(self, dialect: str, text: str) -> Outline:
        from freshgraph.languages.rust.reader import Reader
        from freshgraph.outline.parse import parse

        return parse(Reader, "rust", dialect, text)

    def outside_package(self, imported: Import) -> str:
        return (imported.module or imported.name).partition(".")[0]

    def is_standard(self, package: str) -> bool:
        return package in ("std", "core", "alloc")

    def resolver(self, program: "Program") -> "Resolver":
        from freshgraph.languages.rust.resolver import RustResolver

        return RustResolver(program)

    def routers(self) -> Sequence[type["Framework"]]:
        from freshgraph.languages.rust.frameworks.axum import Axum

        return (Axum,)

    def checks(self, program: "Program") -> "Checks":
        from freshgraph.languages.rust.checks import RustChecks

        return RustChecks(program)

    def break_rules(self, base: "Program", head: "Program") -> "BreakRules":
        from freshgraph.languages.rust.breaks import RustBreaks

        return RustBreaks(base, head)

    def packaging(self, program: "Program") -> "Packaging":
        from freshgraph.languages.rust.packaging import RustPackaging

        return RustPackaging(program)

    def names_test(self, name: str) -> bool:
        return (
            name == "tests.rs"
            or name.startswith("test_")
            or name.endswith(("_test.rs", "_tests.rs"))
        )

    def test_signs(self, outline: Outline) -> str:
        for each in outline.definitions:
            if any("cfg" not in name and "test" in name for name in each.decorator_names):
                return "tests"
            if each.test and each.has("dynamic"):  # a macro writes the tests of a test module
                return "tests"
        if any(map(has_doctest, outline.code())):
            return "tests"
        return "maybe" if outline.open else ""

    def find_tests(self, program: "Program", paths: Sequence[str]) -> Iterable[str]:
        for path in paths:
            if program.mentions.holds_tests(path) or (
                "/tests/" in f"/{path}" and program.mentions.may_generate_tests(path)
            ):
                yield path

    def selection_rules(self, program: "Program") -> "SelectionRules":
        from freshgraph.languages.rust.selection import RustSelection

        return RustSelection(program)

    def runners(self, program: "Program") -> Sequence["Runner"]:
        from freshgraph.languages.rust.runner import CargoRunner

        return [CargoRunner(program)]

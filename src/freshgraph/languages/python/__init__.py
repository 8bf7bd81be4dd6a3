"""Python."""

import io
import re
import sys
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

from freshgraph.languages.base import Language
from freshgraph.outline import Definition, Import, Outline
from freshgraph.paths import base_name, folder_of, join
from freshgraph.text import decode

if TYPE_CHECKING:
    from freshgraph.languages.break_rules import BreakRules
    from freshgraph.languages.checks import Checks
    from freshgraph.languages.framework import Framework, Request
    from freshgraph.languages.packaging import Packaging
    from freshgraph.languages.program import Program
    from freshgraph.languages.resolver import Resolver
    from freshgraph.languages.runner import Runner
    from freshgraph.languages.selection_rules import SelectionRules

_HEAD_BYTES = 4096
_TEST_METHOD = re.compile(r"test[_A-Z0-9]")
# The standard library differs between the Pythons that we run on, and answers must not.
_CAME_OR_WENT = (
    r"_\w+|aifc|annotationlib|asynchat|asyncore|audioop|cgi|cgitb|chunk|compression|crypt"
    "|distutils|imghdr|imp|lib2to3|mailcap|msilib|nis|nntplib|ossaudiodev|pipes|smtpd|sndhdr|spwd"
    "|sunau|telnetlib|uu|xdrlib"
)


class Python(Language):
    name = platform = "python"
    dialects = {"python": "py pyi pyw"}
    level = "full"
    is_code = True
    index_stems = ("__init__",)
    lists_exports = True
    cycles_hurt = True
    makes_requests = True
    constructors = ("__init__", "__new__", "__post_init__")
    library_members = frozenset(
        {*dir(io.TextIOWrapper), "is_dir", "is_file", "read_text", "write_text", "read_bytes"}
    )
    checks_types = False
    manifests = ("pyproject.toml", "setup.py")
    package_files = (
        r"pyproject\.toml|setup\.py|(?:uv|poetry|pdm|Pipfile)\.lock|pylock\.(?:\w+\.)?toml"
        r"|(?:[^/]*(?:requirements|constraints)|requirements/)[^/]*\.(?:txt|in)"
    )
    build_files = r"setup\.(?:py|cfg)|tox\.ini|\.?pytest\.\w+|requirements.*\.(?:txt|in)"
    generated_files = r".*_pb2(?:_grpc)?\.pyi?"

    def decode(self, data: bytes) -> str:
        """Follows the file's `# coding:` line."""
        import tokenize

        # Unlike the interpreter, `tokenize` refuses a comment there that is not UTF-8.
        first_lines = data[:_HEAD_BYTES].decode(errors="replace").encode().splitlines()
        try:
            encoding, _ = tokenize.detect_encoding(iter(first_lines).__next__)
            return decode(data, None if encoding == "utf-8" else encoding)
        except (SyntaxError, LookupError, UnicodeError):
            # The line names no text encoding that we know: a package may register its own.
            return decode(data)

    def read(self, dialect: str, text: str) -> Outline:
        from freshgraph.languages.python.reader import Reader
        from freshgraph.outline.parse import parse

        return parse(Reader, "python", dialect, text)

    def implicit_words(self, definition: Definition) -> Iterable[str]:
        # A parameter may ask for a pytest fixture, and an ORM's `a__b` names two fields.
        words = [parameter.name for parameter in definition.parameters]
        return words + [
            part for word in definition.words if "__" in word[1:-2] for part in word.split("__")
        ]

    def module_identity(self, path: str, outline: Outline) -> Hashable:
        return path.removesuffix(".py").removesuffix("/__init__")

    def outside_package(self, imported: Import) -> str:
        return "" if imported.module == "__future__" else imported.module.partition(".")[0]

    def is_standard(self, package: str) -> bool:
        return package in sys.stdlib_module_names or bool(re.fullmatch(_CAME_OR_WENT, package))

    def resolver(self, program: "Program") -> "Resolver":
        from freshgraph.languages.python.resolver import PythonResolver

        return PythonResolver(program)

    def frameworks(self) -> Sequence[type["Framework"]]:
        from freshgraph.languages.python.frameworks import FRAMEWORKS

        return FRAMEWORKS

    def routers(self) -> Sequence[type["Framework"]]:
        from freshgraph.languages.python.frameworks.routers import ROUTERS

        return ROUTERS

    def requests(self, dialect: str, text: str) -> Sequence["Request"]:
        from freshgraph.languages.python.syntax import PythonSyntax
        from freshgraph.languages.routing.requests import requests_in

        return requests_in(PythonSyntax(), dialect, text)

    def checks(self, program: "Program") -> "Checks":
        from freshgraph.languages.python.checks import PythonChecks

        return PythonChecks(program)

    def break_rules(self, base: "Program", head: "Program") -> "BreakRules":
        from freshgraph.languages.python.breaks import PythonBreaks

        return PythonBreaks(base, head)

    def is_library_folder(self, program: "Program", folder: str) -> bool:
        # A library ships tools for its users' tests as the subpackage `test`, and keeps its own
        # suite in `tests`.
        package = join(folder_of(folder), "__init__.py")
        return base_name(folder) == "test" and package in program.files

    def packaging(self, program: "Program") -> "Packaging":
        from freshgraph.languages.python.packaging import PythonPackaging

        return PythonPackaging(program)

    def names_test(self, name: str) -> bool:
        is_helper = name in ("conftest.py", "tests.py")
        return is_helper or name.startswith("test_") or name.endswith(("_test.py", "_tests.py"))

    def test_signs(self, outline: Outline) -> str:
        methods = (each for each in outline.definitions if each.kind == "method")
        if any(_TEST_METHOD.match(each.short) for each in methods):
            return "tests"
        return "maybe" if any(">>> " in each.doc for each in outline.code()) else ""

    def find_tests(self, program: "Program", paths: Sequence[str]) -> Iterable[str]:
        from freshgraph.languages.python.pytest_settings import find_tests

        return find_tests(program, paths)

    def selection_rules(self, program: "Program") -> "SelectionRules":
        from freshgraph.languages.python.selection import PythonSelection

        return PythonSelection(program)

    def runners(self, program: "Program") -> Sequence["Runner"]:
        from freshgraph.languages.python.runner import runners

        return runners(program)

"""The languages that are not analysed in full. Their references come from Graphify's edges."""

import re

from freshgraph.languages.base import Language
from freshgraph.outline import Outline

_TEST_FILE = re.compile(r"^test_|[._-](?:tests?|spec)\.\w+$|\w(?:Tests?|Spec|Suite)\.\w+$")


class Unresolved(Language):
    """Code whose names no resolver follows, and whose tests are known by their names."""

    level = "basic"
    is_code = True

    def names_test(self, name: str) -> bool:
        return _TEST_FILE.search(name) is not None


class Basic(Unresolved):
    titles = {
        "cpp": "C++",
        "kts": "Kotlin script",
        "objc": "Objective-C",
        "php": "PHP",
        "powershell": "PowerShell",
    }
    uses_graph = True

    def __init__(
        self, name: str, extensions: str, grammar: str = "", platform: str = "", project: str = ""
    ) -> None:
        self.name, self.dialects = name, {name: extensions}
        self.platform, self.project_files = platform or name, project
        self._grammar = grammar or name

    def read(self, dialect: str, text: str) -> Outline:
        from freshgraph.languages.basic.reader import Reader
        from freshgraph.outline.parse import parse

        return parse(Reader, self._grammar, dialect, text)


class GraphOnly(Language):
    """Graphify reads it, and no outline does."""

    uses_graph = True

    def __init__(self, name: str, extensions: str, platform: str = "") -> None:
        self.name, self.dialects = name, {name: extensions}
        self.platform = platform or name


class Shell(Basic):
    runs_apart = True
    is_auxiliary = True


class Native(Basic):
    is_native = True


class Sql(GraphOnly):
    is_auxiliary = True


class Markup(Language):
    """Documents that have no outline, and are searched as text."""

    name = "markup"
    dialects = {"restructuredtext": "rst", "asciidoc": "adoc"}
    is_document = True


LANGUAGES = (
    Shell("bash", "sh bash"),
    Native("c", "c", project=r"cmakelists\.txt|meson\.build"),
    Native("cpp", "cpp cc cxx h hh hpp cu cuh metal", platform="c"),
    Basic("elixir", "ex exs", project=r"mix\.exs"),
    Native("fortran", "f f90 f95 f03 f08"),
    Basic("groovy", "groovy gradle", platform="jvm"),
    Basic("julia", "jl", project=r"project\.toml"),
    Basic("kts", "kts", grammar="kotlin", platform="jvm"),
    Basic("lua", "lua luau"),
    Native("objc", "m mm", platform="c"),
    Basic("php", "php", grammar="php:language_php", project=r"composer\.json"),
    Shell("powershell", "ps1 psm1"),
    Basic("ruby", "rb rake", project=r"gemfile|.*\.gemspec"),
    Basic("scala", "scala", platform="jvm", project=r"build\.sbt"),
    Basic("swift", "swift", platform="c", project=r"package\.swift"),
    Basic("verilog", "v sv svh vh"),
    Native("zig", "zig", project=r"build\.zig"),
    GraphOnly("apex", "cls trigger"),
    GraphOnly("arkts", "ets"),
    GraphOnly("cobol", "cbl cob cobol"),
    GraphOnly("dm", "dm"),
    GraphOnly("erlang", "erl hrl"),
    GraphOnly("hcl", "hcl tf"),
    GraphOnly("lisp", "cl lisp lsp"),
    GraphOnly("ocaml", "ml mli"),
    GraphOnly("pascal", "dpr lpr pas pp"),
    GraphOnly("r", "r"),
    GraphOnly("razor", "cshtml razor vb", platform="dotnet"),
    GraphOnly("robot", "robot"),
    GraphOnly("solidity", "sol"),
    Sql("sql", "sql"),
    Markup(),
)

"""Which language a file is in, and which grammar and reader serve it."""

from typing import NamedTuple

from freshgraph.outline.model import Level


class Language(NamedTuple):
    extensions: str
    grammar: str  # "package:function", without the package's `tree_sitter_`; "" if it has none
    reader: str = "basic"  # a module of this package

    @property
    def level(self) -> Level:
        return "full" if self.grammar and self.reader != "basic" else "basic"


LANGUAGES = {
    "python": Language("py pyi pyw", "python:language", "python"),
    "typescript": Language("ts mts cts", "typescript:language_typescript", "javascript"),
    "tsx": Language("tsx", "typescript:language_tsx", "javascript"),
    "javascript": Language("js jsx mjs cjs", "javascript:language", "javascript"),
    "go": Language("go", "go:language", "go"),
    "rust": Language("rs", "rust:language", "rust"),
    "java": Language("java", "java:language", "java"),
    "markdown": Language("md mdx qmd markdown", "", "markdown"),
    "astro": Language("astro", "", "component"),
    "svelte": Language("svelte", "", "component"),
    "vue": Language("vue", "", "component"),
    "dart": Language("dart", "", "dart"),
    "bash": Language("sh bash", "bash:language"),
    "c": Language("c", "c:language"),
    "cpp": Language("cpp cc cxx h hh hpp cu cuh metal", "cpp:language"),
    "csharp": Language("cs", "c_sharp:language"),
    "elixir": Language("ex exs", "elixir:language"),
    "fortran": Language("f f90 f95 f03 f08", "fortran:language"),
    "groovy": Language("groovy gradle", "groovy:language"),
    "julia": Language("jl", "julia:language"),
    "kotlin": Language("kt kts", "kotlin:language"),
    "lua": Language("lua luau", "lua:language"),
    "objc": Language("m mm", "objc:language"),
    "php": Language("php", "php:language_php"),
    "powershell": Language("ps1 psm1", "powershell:language"),
    "ruby": Language("rb rake", "ruby:language"),
    "scala": Language("scala", "scala:language"),
    "swift": Language("swift", "swift:language"),
    "verilog": Language("v sv svh vh", "verilog:language"),
    "zig": Language("zig", "zig:language"),
}

_BY_EXTENSION = {
    extension: name
    for name, language in LANGUAGES.items()
    for extension in language.extensions.split()
}


def language_of(path: str) -> str | None:
    _, dot, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension.lower()) if dot else None


def level_of(path: str) -> Level:
    language = language_of(path)
    return LANGUAGES[language].level if language else "none"


def family_of(path: str) -> str | None:
    """The language, with TypeScript, TSX and JavaScript as one: "script"."""
    language = language_of(path)
    return "script" if language in ("typescript", "tsx", "javascript") else language

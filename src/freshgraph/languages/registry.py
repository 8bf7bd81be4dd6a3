"""Every language, and which one a file is in."""

from functools import lru_cache

from freshgraph import limits
from freshgraph.languages import (
    basic,
    components,
    csharp,
    dart,
    go,
    java,
    javascript,
    kotlin,
    markdown,
    python,
    rust,
)
from freshgraph.languages.base import Language
from freshgraph.outline.draft import empty
from freshgraph.outline.model import Level, Outline

LANGUAGES: tuple[Language, ...] = (
    python.Python(),
    javascript.JavaScript(),
    go.Go(),
    rust.Rust(),
    java.Java(),
    csharp.CSharp(),
    kotlin.Kotlin(),
    components.Components(),
    dart.Dart(),
    markdown.Markdown(),
    *basic.LANGUAGES,
)
NO_LANGUAGE = Language()

_BY_EXTENSION = {
    extension: (language, dialect)
    for language in LANGUAGES
    for dialect, extensions in language.dialects.items()
    for extension in extensions.split()
}


def _look_up(path: str) -> tuple[Language, str]:
    _, dot, extension = path.rpartition(".")
    if not dot:
        return NO_LANGUAGE, ""
    return _BY_EXTENSION.get(extension.lower(), (NO_LANGUAGE, ""))


@lru_cache(maxsize=65_536)  # an answer asks tens of thousands of times
def language_of(path: str) -> Language:
    return _look_up(path)[0]


@lru_cache(maxsize=65_536)
def dialect_of(path: str) -> str | None:
    """The name under which a file is outlined; None if no reader knows it."""
    language, dialect = _look_up(path)
    return None if language.level == "none" else dialect


def level_of(path: str) -> Level:
    return _look_up(path)[0].level


def title_of(dialect: str) -> str:
    titles = (language.titles[dialect] for language in LANGUAGES if dialect in language.titles)
    return next(titles, dialect.capitalize())


def read_outline(path: str, data: bytes) -> Outline:
    """Outline a file. The result depends only on the dialect and the bytes.

    This never fails: a syntax error, a limit or the lack of a parser is in `Outline.problem`.
    """
    language, dialect = _look_up(path)
    if language.level == "none":
        return language.read(dialect, "")
    if len(data) > limits.PARSED_FILE_BYTES:
        return empty(dialect, f"larger than {limits.PARSED_FILE_BYTES // limits.MIB} MiB")
    text = language.decode(data)
    if text.startswith("version https://git-lfs.github.com/spec/"):
        return empty(dialect, "a Git LFS pointer")
    if text.count("\0") > len(text) // 1000 + 2:
        return empty(dialect, "not a text file")
    return language.read(dialect, text)

"""The definitions of one file and the names that they use."""

from freshgraph.outline.codec import dumps, loads
from freshgraph.outline.languages import family_of, language_of, level_of
from freshgraph.outline.model import MODULE, Definition, Export, Import, Outline, Parameter, Use

# Part of every cache key: raise it whenever any outline would come out differently.
VERSION = "12"

__all__ = [
    "MODULE",
    "VERSION",
    "Definition",
    "Export",
    "Import",
    "Outline",
    "Parameter",
    "Use",
    "dumps",
    "family_of",
    "language_of",
    "level_of",
    "loads",
    "outline",
]


def outline(path: str, data: bytes) -> Outline:
    """Outline a file. It depends only on the language and the bytes, and never fails.

    What stood in the way (a syntax error, a limit, no parser) is in `Outline.problem`.
    """
    from freshgraph.outline.parse import parse

    return parse(language_of(path), data)

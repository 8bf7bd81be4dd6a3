"""The words under which the index of names lists what a file offers to other files.

A namespace says nothing of where its files are, so a look-up asks the index for one of these. An
outline keeps them as its module's `fields`, where a type's word has its namespaces as the value.
"""

import re
from collections.abc import Iterator

from freshgraph.languages.packaging import prefixes
from freshgraph.outline.name_index import words_of

PROJECT_WIDE = "project$wide"  # the file has a global using or an attribute of the assembly
RUNS_UNASKED = "runs$unasked"  # it has code that the runtime or a test runner finds by itself
TOP_LEVEL_CLASS = "Program"  # the compiler makes it of the statements at the top of a file

_NAMESPACE = re.compile(r"\bnamespace\s+([\w.@]+)")
_TYPE = re.compile(r"\b(?:class|enum|interface|record|struct)(?=\s+@?(\w+))")
_DELEGATE = re.compile(r"\bdelegate\s[^;{]*")
_CALLED = re.compile(r"(\w+)\s*[<(]")
_STATEMENT = re.compile(r"^(?!extern |global |namespace |using [A-Zs])\w.*[;(]", re.MULTILINE)
_EXTENSION_BLOCK = re.compile(r"\bextension\s*[<(]")
_PROJECT_WIDE = re.compile(r"\bglobal\s+using\b|\[\s*(?:assembly|module)\s*:")

UNASKED_ATTRIBUTES = re.compile(
    r"\b(?:ModuleInitializer|SetUpFixture|CollectionDefinition|Binding|(?:Before|After)(?:Every)?"
    r"|(?:Assembly|GlobalTest)(?:Initialize|Cleanup))(?:Attribute)?\b"
)


def type_word(name: str) -> str:
    return f"type${name}"


def extension_word(name: str) -> str:
    return f"extension${name}"


def namespace_word(namespace: str) -> str:
    return f"namespace${namespace.replace('.', '$')}"


def words_in(text: str) -> Iterator[str]:
    """Those of a file that is not parsed. There may be more than its outline has."""
    namespaces = [name.replace("@", "") for name in _NAMESPACE.findall(text)]
    for number, name in enumerate(namespaces):
        # It may stand inside any of those before it.
        outer = [*namespaces[:number], ".".join(namespaces[:number])] if number else []
        for whole in (name, *(f"{each}.{name}" for each in outer)):
            yield from map(namespace_word, prefixes(whole, "."))
    yield from map(type_word, _TYPE.findall(text))
    if _STATEMENT.search(text):
        yield type_word(TOP_LEVEL_CLASS)
    for declaration in _DELEGATE.findall(text):
        yield from map(type_word, words_of(declaration))
    if _EXTENSION_BLOCK.search(text):
        yield from map(extension_word, words_of(text))
    elif "static" in text and re.search(r"\bthis\s", text):
        yield from map(extension_word, _CALLED.findall(text))
    if _PROJECT_WIDE.search(text):
        yield PROJECT_WIDE
    if UNASKED_ATTRIBUTES.search(text):
        yield RUNS_UNASKED

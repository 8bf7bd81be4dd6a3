"""Code that reads docstrings while it runs, and the examples that doctest runs."""

import re
from collections.abc import Iterator

from freshgraph.languages import nodes
from freshgraph.languages.nodes import DOC, EVERY, Node
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE, Import
from freshgraph.text import word_set

# They read the docstring of what they are given, or make a schema or a help text of it.
_READING = word_set("""
    getdoc json_schema model_json_schema openapi render_doc schema_json
""")
_READING_PACKAGES = word_set("argh cyclopts defopt docstring_parser fire pydoc sphinx typer tyro")
_EXAMPLE_IMPORT = re.compile(r"(?:>>>|\.\.\.) +(?:from +([\w.]+) +import +(.*)|import +([\w.]+))")


def read_by(program: Program, symbol: Symbol) -> Iterator[Node]:
    """The docstrings that a definition reads."""
    path, definition = symbol
    if _READING.intersection([*definition.names, *definition.attributes]):
        yield nodes.READS_DOCS
    if any(text == "__doc__" or text.endswith("openapi.json") for text in definition.strings):
        yield nodes.READS_DOCS
    for use in definition.uses_of("__doc__"):
        if use.kind == "write":
            continue
        if not use.receiver:
            yield path, DOC + MODULE
            continue
        target = program.lookup(path, definition, use.receiver)
        if target.kind == "module" and target.module:
            yield from ((other, DOC + MODULE) for other in target.module.files)
        elif target.symbols and all(each.definition.kind == "function" for each in target.symbols):
            yield from ((other, DOC + function.name) for other, function in target.symbols)
        else:
            yield nodes.READS_DOCS


def of_import(path: str, imported: Import) -> Iterator[Node]:
    """For an import from outside."""
    package = imported.module.partition(".")[0]
    if package in _READING_PACKAGES:
        yield nodes.READS_DOCS
    elif package == "doctest":
        yield nodes.RUNS_DOCS
        yield nodes.blind(path, imported.line, "doctest runs code that stands in text")


def examples(program: Program, path: str) -> Iterator[Node]:
    """What the examples of a module may run beside that module, and their own docstrings."""
    yield from ((path, DOC + each.name) for each in program.outline(path).code())
    lines = (line for line in program.text(path).split("\n") if line.lstrip()[:3] in (">>>", "..."))
    for line in lines:
        yield from map(nodes.member_event, re.findall(r"\.(\w+)", line))
        for source, names, module in _EXAMPLE_IMPORT.findall(line):
            for name in re.findall(r"\w+", names) or [""]:
                files = program.import_files(path, Import(source or module, name, name, 0, "", ""))
                yield from ((other, EVERY) for other in files)

"""References in Dart, where Graphify takes calls for definitions."""

from collections.abc import Iterator

from freshgraph.languages.program import Program
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.outline.name_index import longest_word
from freshgraph.paths import folder_of, join, stem_of


def references_to(program: Program, symbol: Symbol) -> Iterator[Reference]:
    """A name counts in its own file and in those that import it; anywhere, if nothing shares it."""
    home, definition = symbol
    name, mentions = definition.short, program.mentions
    unique = [path for path in mentions.defining(name) if path.endswith(".dart")] == [home]
    candidates = {home, *mentions.using(name), *mentions.using(longest_word(stem_of(home)))}
    paths = sorted(path for path in candidates if path.endswith(".dart"))
    program.load(paths)
    for path in paths:
        outline = program.outline(path)
        imports = [each for each in outline.imports if _names_file(path, each.module, home)]
        if name == MODULE:
            for each in imports:
                yield Reference(Symbol(path, outline.module), symbol, each.line, "imports", "name")
        in_sight = not definition.parent or mentions.uses(path, definition.parent)
        if path == home or (definition.exported and (imports or (unique and in_sight))):
            for user, use in program.names(path).uses_of(name):
                yield Reference(Symbol(path, user), symbol, use.line, "uses", "name")


def _names_file(importer: str, uri: str, path: str) -> bool:
    if uri.startswith("package:"):
        return f"/{path}".endswith(f"/lib/{uri.partition('/')[2]}")
    return join(folder_of(importer), uri) == path

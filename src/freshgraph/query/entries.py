"""What is searched: one entry for each definition, concept and file, with the text of its own."""

import re
from collections.abc import Iterator

from freshgraph import outline
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import is_template
from freshgraph.languages.registry import dialect_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.query.graph_view import GraphView
from freshgraph.query.text_index import Fields
from freshgraph.store.database import digest, encode

_PROSE_CHARACTERS = 2000
_BATCH = 200
_MARKUP = re.compile(r"<(?:style|svg)\b.{0,20000}?</(?:style|svg)>|<[^<>]*>|\{%[^%]*%\}", re.DOTALL)

Lines = list[tuple[int, str]]  # each with its number


def keys(view: GraphView) -> dict[str, str]:
    """Each file to search, with a key of all that its entries are read from."""
    outlined = (path for path in view.tree.files if _has_words(path) and view.is_searched(path))
    shards = {path: view.index.graph.snapshot.shards.get(path) for path in view.graph_only_files}
    keys = {}
    for path in sorted({*outlined, *shards, *view.concepts.by_path}):
        key = f"{outline.VERSION} {view.tree.files.get(path)} {shards.get(path)} {path}"
        if concepts := view.concepts.by_path.get(path):
            key += digest(encode(concepts))
        keys[path] = key.encode(errors="backslashreplace").decode()
    return keys


def read(view: GraphView, paths: list[str]) -> Iterator[tuple[str, list[Fields]]]:
    if len(paths) > _BATCH:
        view.ws.progress(f"Indexing {len(paths):,} files")
    for start in range(0, len(paths), _BATCH):
        batch = paths[start : start + _BATCH]
        reader = CodeIndex(view.ws, view.index.tree)  # a new one, so that what it reads is freed
        reader.load(batch)
        reader.texts([path for path in batch if path in reader.files])
        for path in batch:
            lines = own_lines(reader, path) if _is_text(view, path) else {}
            entries = symbols(view, reader, path)
            yield path, [_fields(each, lines.pop(each.definition.name, [])) for each in entries]


def symbols(view: GraphView, reader: CodeIndex, path: str) -> list[Symbol]:
    """A file's entries, in the order in which they are indexed."""
    entries = []
    if path in view.tree.files:
        source = reader.outline(path)
        entries = [Symbol(path, each) for each in (source.module, *source.definitions)]
    if path in view.graph_only_files:
        entries += view.index.graph.symbols_in(path)
    return [*entries, *view.concepts.by_path.get(path, ())]


def own_lines(index: CodeIndex, path: str) -> dict[str, Lines]:
    """For each qualified name, the lines that lie in it and in none of its members.

    A nested function's lines count for the function around it, and imports count for nothing.
    """
    source, lines = index.outline(path), index.text(path).split("\n")
    owners = [MODULE] * len(lines)
    for imported in source.imports:
        owners[imported.line - 1 : imported.line] = [""]
    for each in source.definitions:
        if not each.local:
            owners[each.start - 1 : each.end] = [each.name] * (each.end - each.start + 1)
    owned: dict[str, Lines] = {}
    for number, (owner, line) in enumerate(zip(owners, lines, strict=False), 1):
        owned.setdefault(owner, []).append((number, line))
    return owned


def _is_text(view: GraphView, path: str) -> bool:
    """False for a file that is too large or that is binary, and for the source of a concept."""
    if path in view.graph_only_files:
        return True
    return path in view.tree.files and _has_words(path)


def _has_words(path: str) -> bool:
    return dialect_of(path) is not None or is_template(path)


def is_page(path: str) -> bool:
    """Whether it is a template, of which only the text is searched."""
    return dialect_of(path) is None and is_template(path)


def _fields(entry: Symbol, lines: Lines) -> Fields:
    path, definition = entry
    prose = definition.doc[:_PROSE_CHARACTERS]
    code = "\n".join(line for _, line in lines) or definition.signature
    if is_page(path):
        code = _MARKUP.sub(" ", code)
    if definition.name == MODULE:
        return Fields(path=path.rpartition(".")[0] or path, prose=prose, code=code)
    if definition.kind in ("suite", "test"):  # its title is a sentence, not a name
        return Fields(prose=definition.short, code=code)
    return Fields(definition.short, definition.parent, "", prose, code)

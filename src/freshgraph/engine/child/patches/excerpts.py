"""Where Graphify reads a whole file for a small part of it, a step remembers that part.

The build then depends on the part, and an edit elsewhere in the file does not concern it.
"""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from freshgraph.engine.child.patches.patching import module, replace
from freshgraph.engine.child.patches.steps import Steps
from freshgraph.engine.child.patches.virtual_fs import ROOT, relative

Header = list[list[Any]]  # for each declaration: its line, its text, and whether it is top-level

_JAVA_DECLARATIONS = "[(package_declaration) (import_declaration)] @declaration"
# Every line that Graphify's patterns for a Java package or import could match.
_JAVA_LINE = re.compile(r"(?m)^[^\S\n]*((?:package|import)\s+(?:static\s+)?[\w.]+\s*;)")
_JAVA_READERS = (
    "_resolve_java_type_references",
    "_resolve_cross_file_java_imports",
    "_resolve_jvm_references",
)


def remember_excerpts(steps: Steps) -> None:
    detect, resolution = module("detect"), module("extractors.resolution")
    looks_like_paper, package_clause = detect._looks_like_paper, resolution._go_package_clause

    def is_paper(path: str) -> object:
        return looks_like_paper(ROOT / path)

    def go_package(path: str) -> object:
        return package_clause(ROOT / path)

    detect._looks_like_paper = _in_place_of(looks_like_paper, steps.on_demand(is_paper))
    resolution._go_package_clause = _in_place_of(package_clause, steps.on_demand(go_package))
    _remember_java_headers(steps)


def _in_place_of(original: Callable[[Path], Any], step: Callable[[str], Any]) -> Any:
    def ask(path: Path) -> Any:
        if path.is_relative_to(ROOT):
            return step(relative(path))
        return original(path)

    return ask


def _remember_java_headers(steps: Steps) -> None:
    """Three passes read every Java file again, for its package and imports alone."""
    read = module("extractors.base")._read_source_bytes

    def java_header(path: str) -> Header | None:
        return _java_header(read(ROOT / path, warn=False))

    header_of = steps.on_demand(java_header)

    def on_headers(resolve: Callable[..., Any]) -> Callable[..., Any]:
        def read_header(path: Path, *, warn: bool = True) -> Any:
            header = header_of(relative(path))
            if isinstance(header, list):
                return _as_text(header).encode()
            return read(path, warn=warn)

        def resolve_on_headers(*args: Any) -> Any:
            replace([(read, read_header)])
            try:
                return resolve(*args)
            finally:
                replace([(read_header, read)])

        return resolve_on_headers

    extract = module("extract")
    for name in _JAVA_READERS:
        setattr(extract, name, on_headers(getattr(extract, name)))


def _java_header(source: bytes) -> Header | None:
    """The file's package and imports; None if those alone do not read as the whole file does."""
    header = _java_declarations(source)
    text = _as_text(header)
    whole = source.decode(errors="replace").replace("\r", "\n")
    if _JAVA_LINE.findall(text.replace("\r", "\n")) != _JAVA_LINE.findall(whole):
        return None
    return header if _java_declarations(text.encode()) == header else None


def _java_declarations(source: bytes) -> Header:
    from tree_sitter import Parser, QueryCursor

    language, query = _java_grammar()
    root = Parser(language).parse(source).root_node
    nodes = QueryCursor(query).captures(root).get("declaration", [])
    return [
        [
            node.start_point[0] + 1,
            source[node.start_byte : node.end_byte].decode(errors="replace"),
            node.parent == root,
        ]
        for node in sorted(nodes, key=lambda node: node.start_byte)
    ]


@cache
def _java_grammar() -> tuple[Any, Any]:
    import tree_sitter_java
    from tree_sitter import Language, Query

    language = Language(tree_sitter_java.language())
    return language, Query(language, _JAVA_DECLARATIONS)


def _as_text(header: Header) -> str:
    """Java source with each declaration on its line, and nothing else."""
    parts, current = [], 1
    for line, text, _ in header:
        parts += ["\n" * (line - current), text]
        current = line + text.count("\n")
    return "".join(parts)

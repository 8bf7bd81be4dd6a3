"""Where Graphify reads a whole file for a small part of it, a step remembers that part.

The build then depends on the part, and an edit elsewhere in the file does not concern it.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from freshgraph.engine.child.patches.patching import module, replace
from freshgraph.engine.child.patches.steps import Steps
from freshgraph.engine.child.patches.virtual_fs import ROOT, relative

_JAVA_DECLARATIONS = "[(package_declaration) (import_declaration)] @declaration"
# Every line that Graphify's patterns for a Java package or import could match.
_JAVA_LINE = re.compile(r"(?m)^\s*(?:package|import)\s+(?:static\s+)?[\w.]+\s*;")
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

    def java_header(path: str) -> str | None:
        return _java_header(read(ROOT / path, warn=False))

    header_of = steps.on_demand(java_header)

    def on_headers(resolve: Callable[..., Any]) -> Callable[..., Any]:
        def read_header(path: Path, *, warn: bool = True) -> Any:
            header = header_of(relative(path))
            return header.encode() if isinstance(header, str) else read(path, warn=warn)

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


def _java_header(source: bytes) -> str | None:
    """The text up to the last package or import; None if that does not read as the whole does."""
    import tree_sitter_java
    from tree_sitter import Language, Parser, Query, QueryCursor

    language = Language(tree_sitter_java.language())
    query = Query(language, _JAVA_DECLARATIONS)

    def declarations(text: bytes) -> list[tuple[int, int, str, bool]]:
        root = Parser(language).parse(text).root_node
        nodes = QueryCursor(query).captures(root).get("declaration", [])
        return sorted((n.start_byte, n.end_byte, n.type, n.parent == root) for n in nodes)

    def matching_lines(text: str) -> list[str]:
        return _JAVA_LINE.findall(text.replace("\r", "\n"))

    whole = declarations(source)
    header = source[: max((end for _, end, _, _ in whole), default=0)]
    try:
        same_lines = matching_lines(header.decode()) == matching_lines(source.decode())
    except UnicodeDecodeError:
        return None
    if same_lines and declarations(header) == whole:
        return header.decode()
    return None

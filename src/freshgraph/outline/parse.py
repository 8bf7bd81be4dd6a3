"""From bytes to an outline: decoding, limits, and the choice of a reader."""

import functools
import importlib
import sys

import tree_sitter

from freshgraph import limits
from freshgraph.languages.javascript.repair import repaired
from freshgraph.languages.markdown import reader as markdown
from freshgraph.outline.draft import empty
from freshgraph.outline.languages import LANGUAGES
from freshgraph.outline.model import Outline
from freshgraph.outline.scanner import TooDeep
from freshgraph.outline.walker import Walker
from freshgraph.text import decode

_FRAMES_PER_LEVEL = 8


def parse(language: str | None, data: bytes) -> Outline:
    if language is None:
        return empty("", "no parser for this kind of file")
    if len(data) > limits.PARSED_FILE_BYTES:
        return empty(language, f"larger than {limits.PARSED_FILE_BYTES // limits.MIB} MiB")
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    if text.startswith("version https://git-lfs.github.com/spec/"):
        return empty(language, "a Git LFS pointer")
    if text.count("\0") > len(text) // 1000 + 2:
        return empty(language, "not a text file")
    match reader := LANGUAGES[language].reader:
        case "markdown":
            return markdown.read(text)
        case "dart":
            from freshgraph.languages.dart import reader as dart

            return dart.read(text)
        case "component":
            from freshgraph.languages.components import reader as component

            return component.read(language, text, _with_grammar)
    return _with_grammar(language, text, reader)


def _with_grammar(language: str, text: str, module: str) -> Outline:
    grammar = _grammar(LANGUAGES[language].grammar)
    if grammar is None:
        return empty(language, f"the {language} grammar is not installed")
    source = text.removesuffix("\n").encode("utf-8", "replace") + b"\n"
    root = _syntax_tree(language, grammar, source)
    reader: type[Walker] = importlib.import_module(f"freshgraph.languages.{module}.reader").Reader
    # Calls between Python functions use no C stack, so a higher limit is safe.
    needed = 1000 + limits.PARSED_FILE_NESTING * _FRAMES_PER_LEVEL
    sys.setrecursionlimit(max(sys.getrecursionlimit(), needed))
    try:
        result = reader(language, source).read(root)
    except (TooDeep, RecursionError):
        return empty(language, f"nested more than {limits.PARSED_FILE_NESTING} levels deep")
    return result._replace(problem=_syntax_error(root))


def _syntax_tree(language: str, grammar: tree_sitter.Language, source: bytes) -> tree_sitter.Node:
    parser = tree_sitter.Parser(grammar)
    root = parser.parse(source).root_node
    if root.has_error and language in ("typescript", "tsx"):
        second = parser.parse(repaired(source)).root_node
        return root if second.has_error else second
    return root


@functools.cache
def _grammar(name: str) -> tree_sitter.Language | None:
    package, _, function = name.partition(":")
    try:
        module = importlib.import_module(f"tree_sitter_{package}")
        return tree_sitter.Language(getattr(module, function)())
    except (ImportError, ValueError):
        return None


def _syntax_error(node: tree_sitter.Node) -> str:
    if not node.has_error:
        return ""
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return f"syntax error at line {node.start_point[0] + 1}"

"""The ways to break a project: a function that throws, or a file that holds nonsense.

Nothing here asks freshgraph, so that what it overlooks is broken all the same.
"""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import tree_sitter
import tree_sitter_go
import tree_sitter_python
import tree_sitter_typescript
from common import git

_THROW = "throw new Error('broken');"
# For each extension: its grammar, and a statement that throws.
_LANGUAGES = {
    ".go": (tree_sitter_go.language, 'panic("broken");'),
    ".py": (tree_sitter_python.language, "raise SystemError('broken')"),
    ".ts": (tree_sitter_typescript.language_typescript, _THROW),
    ".tsx": (tree_sitter_typescript.language_tsx, _THROW),
}
_FUNCTION = re.compile(r"func_literal|.*function.*|method_(?:declaration|definition)")
_TEMPLATE = re.compile(r"(?:^|/)templates?/|\.(?:html|tmpl)$")
_DATA = re.compile(r"\.(?:csv|db|env|flaskenv|json|pem|snap|toml|txt|xml|ya?ml)$")
# Nothing in these is a part of the program, or an input of its tests.
_APART = re.compile(
    r"^(?:\.|(?:benchmarks|docs|examples|perf-measures|runtime-tests)/|[^/]+\.(?:json|toml|txt)$)"
)
_NONSENSE = "{% broken {{ ["


class Mutant(NamedTuple):
    kind: str  # "function", "template" or "data"
    path: str
    line: int
    start: int  # the bytes from `start` to `end` give way to `text`
    end: int
    text: str

    @property
    def key(self) -> str:
        return f"{self.path}:{self.line}:{self.start}"


def mutants(root: Path, tests: Iterable[str]) -> Iterator[Mutant]:
    """One for each function outside the test files, each template and each data file."""
    for path in sorted(set(git(root, "ls-files", "-z").split("\0")) - {"", *tests}):
        file = root / path
        if _APART.search(path) or file.is_symlink() or not file.is_file():
            continue
        if file.suffix in _LANGUAGES:
            yield from _functions(path, file.read_bytes(), file.suffix)
        elif _TEMPLATE.search(path) or _DATA.search(path):
            kind = "template" if _TEMPLATE.search(path) else "data"
            yield Mutant(kind, path, 1, 0, file.stat().st_size, _NONSENSE)


def _functions(path: str, source: bytes, suffix: str) -> Iterator[Mutant]:
    grammar, statement = _LANGUAGES[suffix]
    nodes = [tree_sitter.Parser(tree_sitter.Language(grammar())).parse(source).root_node]
    for node in nodes:
        nodes += node.named_children
        body = node.child_by_field_name("body")
        if not (_FUNCTION.fullmatch(node.type) and body and body.type.endswith("block")):
            continue
        start, text = body.start_byte + 1, statement
        if suffix == ".py":
            first = next((each for each in body.named_children if _is_code(each)), None)
            if first is None:
                continue
            start = first.start_byte
            indent = source[source.rfind(b"\n", 0, start) + 1 : start].decode()
            text += "; " if indent.strip() else f"\n{indent}"
        yield Mutant(
            "function", path, source.count(b"\n", 0, node.start_byte) + 1, start, start, text
        )


def _is_code(statement: tree_sitter.Node) -> bool:
    """False for a comment, a docstring, and the `...` of an overload."""
    if statement.type == "expression_statement":
        statement = statement.children[0]
    return statement.type not in ("comment", "ellipsis", "string")


@contextmanager
def broken(root: Path, chosen: Iterable[Mutant]) -> Iterator[None]:
    """Break the files, and put them back afterwards."""
    originals: dict[Path, bytes] = {}
    try:
        for mutant in sorted(chosen, key=lambda each: -each.start):
            file = root / mutant.path
            data = file.read_bytes()
            originals.setdefault(file, data)
            data = data[: mutant.start] + mutant.text.encode() + data[mutant.end :]
            file.write_bytes(data)
            # Python knows stale bytecode by size and second, in which two mutants can be alike.
            os.utime(file, (0, zlib.crc32(data) // 4))
        yield
    finally:
        for file, data in originals.items():
            file.write_bytes(data)

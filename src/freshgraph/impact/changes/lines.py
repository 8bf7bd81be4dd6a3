"""The first line at which a definition differs."""

from collections import defaultdict

from freshgraph.languages.program import Program, Symbol
from freshgraph.outline import MODULE, Definition

_COMMENT = ("//", "/*", "* ", "*/", "# ", "#:", "-- ")


class Lines:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._files: dict[str, list[str]] = {}
        self._members: dict[tuple[str, str], list[Definition]] = defaultdict(list)

    def of(self, symbol: Symbol, with_docs: bool) -> list[tuple[int, str]]:
        """A definition's own lines, without layout and without the definitions inside it."""
        path, found = symbol
        outline = self._program.outline(path)
        if path not in self._files:
            text = self._program.text(path).replace("\r\n", "\n").replace("\r", "\n")
            self._files[path] = text.split("\n")
            for each in outline.definitions:
                self._members[path, each.parent].append(each)
        inner = (d for d in self._members[path, found.name] if found.start <= d.start <= found.end)
        skipped = {line for d in inner for line in range(d.start, d.end + 1)} - {found.line}
        if found.name == MODULE:
            skipped = {line for d in outline.definitions for line in range(d.start, d.end + 1)}
            skipped.update(imported.line for imported in outline.imports)
        docs = {line.strip() for line in found.doc.split("\n")}
        lines = enumerate(self._files[path][found.start - 1 : found.end], found.start)
        return [
            (number, "".join(text.replace("'", '"').split()))
            for number, text in lines
            if text.strip() and number not in skipped and (with_docs or _is_code(text, docs))
        ]


def first_difference(old: list[tuple[int, str]], new: list[tuple[int, str]], default: int) -> int:
    """Compared as running text, so that lines which were only wrapped anew do not count."""
    before, offset = "".join(text.rstrip(",;") for _, text in old).replace(",", ""), 0
    for number, text in new:
        text = text.rstrip(",;").replace(",", "")
        if not before.startswith(text, offset):
            return number
        offset += len(text)
    return new[-1][0] if new and offset < len(before) else default


def _is_code(text: str, docs: set[str]) -> bool:
    bare = text.strip()
    return not f"{bare} ".startswith(_COMMENT) and bare.strip("\"'").strip() not in docs

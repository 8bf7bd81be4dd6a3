"""The first line at which a definition differs."""

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE

_LONGEST = 1000  # characters of a line that are compared
_COMMENT = ("//", "/*", "* ", "*/", "# ", "#:", "-- ")


class Lines:
    def __init__(self, index: CodeIndex) -> None:
        self._index = index
        self._files: dict[str, list[str]] = {}

    def of(self, symbol: Symbol, with_docs: bool) -> list[tuple[int, str]]:
        """A definition's own lines, without layout and without the definitions inside it."""
        path, definition = symbol
        if path not in self._files:
            # A minified line holds many definitions, and would be read again for each.
            self._files[path] = [line[:_LONGEST] for line in self._index.text(path).split("\n")]
        skipped = self._inner_lines(symbol)
        docs = {line.strip() for line in definition.doc.split("\n")}
        lines = self._files[path][definition.start - 1 : definition.end]
        return [
            (number, "".join(text.replace("'", '"').split()))
            for number, text in enumerate(lines, definition.start)
            if text.strip() and number not in skipped and (with_docs or _is_code(text, docs))
        ]

    def _inner_lines(self, symbol: Symbol) -> set[int]:
        names, outer = self._index.names(symbol.path), symbol.definition
        if outer.name == MODULE:
            definitions = names.outline.definitions
            lines = {line for each in definitions for line in range(each.start, each.end + 1)}
            return lines | {imported.line for imported in names.outline.imports}
        inner = (
            each for each in names.members(outer.name) if outer.start <= each.start <= outer.end
        )
        return {line for each in inner for line in range(each.start, each.end + 1)} - {outer.line}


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

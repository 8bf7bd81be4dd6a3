"""The aliases that the settings of Vite, Vitest, webpack, Babel and Jest spell out literally."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from freshgraph.outline.nodes import field, parts
from freshgraph.outline.parse import reparse
from freshgraph.paths import join

_ANCHOR = re.compile(r"<rootDir>|\$\{(?:__dirname|import\.meta\.dirname|process\.cwd\(\))\}")
_FOLDERS = ("__dirname", "import.meta.dirname", "import.meta.url", "process.cwd()")
_PATH_FUNCTIONS = ("resolve", "join", "URL", "fileURLToPath")
# A repeated group, or many repeats, could make matching take very long.
_SLOW = re.compile(r"\)[*+{]|(?:[*+{][^*+{]*){4}")


class Alias(NamedTuple):
    pattern: re.Pattern[str]
    place: str  # from the folder of the settings; `$1` stands for the pattern's first group

    def apply(self, specifier: str) -> str | None:
        """The place that a specifier is sent to, or None if this alias is not for it."""
        match = self.pattern.match(specifier)
        if match is None:
            return None
        place = self.place
        for number, group in enumerate(match.groups(""), 1):
            place = place.replace(f"${number}", group)
        return join(place)


def read_aliases(text: str) -> list[Alias]:
    """Those in a file of settings, which is a script or JSON."""
    if "alias" not in text and "moduleNameMapper" not in text:
        return []
    root = reparse("typescript:language_typescript", f"({text})" if text.startswith("{") else text)
    aliases: list[Alias | None] = []
    pending = [root] if root else []
    while pending:
        node = pending.pop()
        key = _key(field(node, "key") or field(node, "name"))
        if key == "alias":
            aliases += (_alias(*entry) for entry in _entries(field(node, "value")))
        elif key == "moduleNameMapper":
            entries = _entries(field(node, "value"))
            aliases += (_mapping(_key(name), _place(place)) for name, place in entries)
        else:
            pending += reversed(node.named_children)
    return [alias for alias in aliases if alias]


def _entries(table: Node | None) -> Iterator[tuple[Node | None, Node | None]]:
    """From `{ name: place }` and from `[{ find: name, replacement: place }]`."""
    for entry in parts(table):
        if entry.type == "pair":
            yield field(entry, "key"), field(entry, "value")
        elif entry.type == "object":
            values = {_key(field(pair, "key")): field(pair, "value") for pair in parts(entry)}
            yield values.get("find"), values.get("replacement")


def _alias(name: Node | None, value: Node | None) -> Alias | None:
    place = _place(value)
    if name is None or place is None:
        return None
    if name.type == "regex":
        pattern = _text(field(name, "pattern"))
        # Only the part that matches is replaced.
        return _mapping(f"{pattern}(.*)", f"{place}/${pattern.count('(') + 1}")
    key = _key(name)
    if key.endswith("$"):  # webpack's mark for an exact match
        return _mapping(f"^{re.escape(key[:-1])}$", place)
    return _mapping(f"^{re.escape(key.removesuffix('/'))}(/.*)?$", f"{place}$1")


def _mapping(pattern: str, place: str | None) -> Alias | None:
    # A pattern with no anchor sends all styles or images to a stand-in.
    if place is None or not pattern.startswith(("^", "@", "~")) or _SLOW.search(pattern):
        return None
    try:
        return Alias(re.compile(pattern), place)
    except re.error:
        return None


def _place(node: Node | None) -> str | None:
    """The path that an expression gives, from the folder of its file; None if it is computed."""
    if node is None:
        return None
    if _text(node) in _FOLDERS:
        return "."
    if node.type in ("string", "template_string"):
        text = _ANCHOR.sub(".", _text(node)[1:-1])
        return None if "${" in text else f"./{text}"
    if node.type == "array":
        return _place(next(iter(parts(node)), None))
    if node.type == "member_expression" and _text(field(node, "property")) == "pathname":
        return _place(field(node, "object"))
    function = _text(field(node, "function") or field(node, "constructor"))
    if function.rpartition(".")[2] in _PATH_FUNCTIONS:
        pieces = [_place(each) for each in parts(field(node, "arguments"))]
    elif node.type == "binary_expression" and _text(field(node, "operator")) == "+":
        pieces = [_place(each) for each in parts(node)]
    else:
        return None
    return None if None in pieces else "/".join(filter(None, pieces))


def _key(node: Node | None) -> str:
    return _text(node).strip("\"'").replace("\\\\", "\\")


def _text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""

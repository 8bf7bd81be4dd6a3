"""The arguments of an annotation or a decorator, read from its text."""

import re
from typing import NamedTuple, TypeAlias, TypeGuard

from freshgraph.languages.program import Program
from freshgraph.languages.routing.labels import UNKNOWN_TEXT
from freshgraph.languages.target import Symbol

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|(["'`])(?:\\.|(?!\1).)*\1|[\w$.]+(?:::class)?|\S""", re.S
)
_PLACEHOLDER = re.compile(r"\$\{([^}]*)\}|(?<![\\\w])\$([A-Za-z_]\w*)")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_DEEPEST = 20  # brackets in brackets, or constants that name constants


class Word(NamedTuple):
    """A name, which may be a constant's."""

    chain: str


class Joined(NamedTuple):
    operands: list["Written"]


class Group(NamedTuple):
    """What stands in any kind of brackets. Those of a call have a name."""

    name: str
    items: list[tuple[str, "Written"]]  # each with its key, or ""

    def get(self, *keys: str) -> list["Written"]:
        """The values under any of the keys, with lists spread out."""
        values = [value for key, value in self.items if key in keys]
        return [
            each for value in values for each in (value.get("") if _is_list(value) else [value])
        ]


Written: TypeAlias = "str | Word | Joined | Group"


def _is_list(value: Written) -> TypeGuard[Group]:
    is_plain = isinstance(value, Group) and not any(key for key, _ in value.items)
    return is_plain and isinstance(value, Group) and value.name in ("", "arrayOf")


def parse(text: str) -> Written:
    """The first expression of a text."""
    tokens = [match[0] for match in _TOKEN.finditer(text) if not match[0].startswith(("//", "/*"))]
    return _expression(tokens[::-1], 0)


def _expression(tokens: list[str], depth: int) -> Written:
    operands = [_operand(tokens, depth)]
    while tokens[-1:] == ["+"]:
        tokens.pop()
        operands.append(_operand(tokens, depth))
    return operands[0] if len(operands) == 1 else Joined(operands)


def _operand(tokens: list[str], depth: int) -> Written:
    token = tokens.pop() if tokens else ""
    if token == "new" and tokens:
        token = tokens.pop()
    if len(token) > 1 and token[0] in "\"'`":
        return token[1:-1].replace("\\\\", "\\")
    if depth < _DEEPEST and token in _CLOSING:
        return Group("", _items(tokens, _CLOSING[token], depth + 1))
    if depth < _DEEPEST and tokens[-1:] == ["("]:
        tokens.pop()
        return Group(token, _items(tokens, ")", depth + 1))
    return Word(token)


def _items(tokens: list[str], closing: str, depth: int) -> list[tuple[str, Written]]:
    items: list[tuple[str, Written]] = []
    while tokens and tokens[-1] != closing:
        key = ""
        if tokens[-2:-1] in (["="], [":"]):
            key = tokens.pop().strip("\"'")
            tokens.pop()
        value = _expression(tokens, depth)
        while tokens and tokens[-1] not in (",", closing):  # an operator that we do not know
            _operand(tokens, depth)
            value = Word("")
        items.append((key, value))
        if tokens[-1:] == [","]:
            tokens.pop()
    del tokens[-1:]
    return items


def annotations_of(symbol: Symbol) -> dict[str, Group]:
    """A definition's annotations, by their unqualified names."""
    annotations = {}
    for text in symbol.definition.decorators:
        written = parse(text if "(" in text else f"{text}()")
        if isinstance(written, Group):
            annotations[written.name.rpartition(".")[2]] = written
    return annotations


def calls_in(program: Program, symbol: Symbol, name: str) -> list[Group]:
    """The arguments of each call of this name that a definition makes."""
    lines = program.text(symbol.path).split("\n")
    first_lines = (call.line for call in symbol.definition.calls if call.name == name)
    texts = ("\n".join(lines[line - 1 : symbol.definition.end]) for line in first_lines)
    calls = (parse(name + text.partition(name)[2]) for text in texts)
    return [each for each in calls if isinstance(each, Group)]


def text_of(program: Program, user: Symbol, value: Written, depth: int = 0) -> str:
    """A string, through the constants that it is made of."""
    if depth > _DEEPEST or isinstance(value, Group):
        return UNKNOWN_TEXT
    if isinstance(value, Joined):
        return "".join(text_of(program, user, each, depth + 1) for each in value.operands)
    if isinstance(value, str):

        def filled(match: re.Match[str]) -> str:
            # Spring's `${api.root:/api}` is a setting with a default.
            name, has_default, default = (match[1] or match[2]).partition(":")
            return default if has_default else text_of(program, user, Word(name), depth + 1)

        return _PLACEHOLDER.sub(filled, value)
    for constant in program.lookup(*user, value.chain).symbols[:1]:
        path, definition = constant
        source = "\n".join(program.text(path).split("\n")[definition.line - 1 : definition.end])
        if assigned := re.search(rf"\b{re.escape(definition.short)}\b[^=,;]*=(.*)", source, re.S):
            return text_of(program, constant, parse(assigned[1]), depth + 1)
    return UNKNOWN_TEXT

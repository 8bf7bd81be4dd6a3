"""Dart, for which Graphify installs no grammar: declarations, found by their brackets.

As in the basic reader, each word of code is recorded as a bare name that is read.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from freshgraph.outline import comments
from freshgraph.outline.draft import OWN_NAME, Draft
from freshgraph.outline.model import MODULE, Import, Kind, Outline

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))
    |(?P<string>r(?P<raw>'''|\"\"\"|'|").*?(?:(?P=raw)|\Z)
        |(?P<quote>'''|\"\"\"|'|")(?:\\.|\$\{[^{}]*\}|(?!(?P=quote)).)*+(?P=quote)?)
    |[\w$]+|=>|[=!]=|\S""",
    re.DOTALL | re.VERBOSE,
)
_WORD = re.compile(r"(?:[^\W\d]|\$)[\w$]*")
_INTERPOLATED = re.compile(r"\$(\w+|\{[^{}]*\})")
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_TYPES = ("class", "mixin", "enum", "extension")
_NOT_NAMES = {*_TYPES, "Function", "const", "external", "final", "late", "on", "static", "type"}


class _Token(NamedTuple):
    text: str
    line: int
    offset: int
    depth: int  # of the brackets around it; a bracket does not count for itself


def read(text: str) -> Outline:
    return _Reader(text).outline()


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._problem = text, ""
        self._module = Draft(MODULE, MODULE, "", "module", 1, 1, text.rstrip().count("\n") + 1)
        self._drafts: list[Draft] = []
        self._imports: list[Import] = []
        self._comments: list[comments.Comment] = []

    def outline(self) -> Outline:
        tokens = list(self._tokens())
        for declaration in _declarations(tokens):
            if declaration[0].text in ("import", "export", "part"):
                self._import(declaration)
            else:
                self._declare(declaration, self._module)
        comments.attach(self._comments, self._module, self._drafts, tokens[0].line if tokens else 1)
        found = [draft.finish() for draft in self._drafts]
        module = self._module.finish()
        return Outline("dart", "basic", "", self._problem, "", module, found, self._imports, [])

    def _tokens(self) -> Iterator[_Token]:
        line, offset, last_code = 1, 0, 0
        opened: list[int] = []
        for match in _TOKEN.finditer(self._text):
            line, offset = line + self._text.count("\n", offset, match.start()), match.start()
            if match["comment"]:
                end = line + match[0].rstrip().count("\n")
                self._comments.append(comments.Comment(line, end, match[0], line > last_code))
                continue
            step, last_code = _DEPTH.get(match[0], 0), line
            if step < 0 and not opened:
                self._problem = self._problem or f"syntax error at line {line}"
            elif step < 0:
                opened.pop()
            yield _Token(match[0], line, offset, len(opened))
            opened += [line] if step > 0 else []
        if opened:
            self._problem = self._problem or f"syntax error at line {opened[-1]}"

    def _import(self, tokens: list[_Token]) -> None:
        places = [token for token in tokens if token.text[0] in "'\""]
        self._imports += (Import(each.text[1:-1], "", "", each.line, "", "") for each in places)
        if len(tokens) > len(places) + 2:  # `as`, `show` or `hide`
            self._module.body += (token.text for token in tokens)

    def _declare(self, tokens: list[_Token], owner: Draft) -> None:
        header = _header(tokens)
        name, kind = _named([tokens[index] for index in header[:-1]])
        if name is None:
            _take(owner, owner.body, tokens)
            return
        parent = "" if owner is self._module else owner.name
        if parent and kind != "class":
            kind = "method" if kind == "function" else "attribute"
        qualified, end = f"{parent}.{name.text}".lstrip("."), tokens[-1].line
        draft = Draft(qualified, name.text, parent, kind, name.line, tokens[0].line, end)
        self._drafts.append(draft)
        split = header[-1]
        draft.signature = " ".join(
            self._text[tokens[header[0]].offset : tokens[split].offset].split()
        )
        draft.flags.update(["constructor"] if name.text == parent else [])
        draft.flags.update([] if name.text.startswith("_") else ["exported"])
        _take(draft, draft.head, tokens[:split])
        if kind == "class" and not parent and tokens[split].text == "{":
            members = list(_declarations(tokens[split + 1 : -1]))
            if members and "enum" in draft.head:
                _take(draft, draft.body, members.pop(0))
            for member in members:
                self._declare(member, draft)
        else:
            _take(draft, draft.body, tokens[split:])


def _declarations(tokens: list[_Token]) -> Iterator[list[_Token]]:
    """Each ends at a semicolon, or at a brace that no more of an expression follows."""
    start = 0
    for end, token in enumerate(tokens, 1):
        following = tokens[end].text if end < len(tokens) else ""
        begins = following in ("@", "(") or (following != "as" and _WORD.match(following))
        ends = token.text == ";" or (token.text == "}" and begins)
        if not following or (ends and token.depth == tokens[0].depth):
            yield tokens[start:end]
            start = end


def _header(tokens: list[_Token]) -> list[int]:
    """Where its tokens are, without annotations and what brackets hold; last, where the body is."""
    found, angles, annotation = [], 0, False
    for index, token in enumerate(tokens):
        if token.depth != tokens[0].depth:
            continue
        before = tokens[index - 1] if index else token
        adjoins = before.offset + len(before.text) == token.offset or token.text == ")"
        annotation = token.text == "@" or (annotation and adjoins)
        if before.text != "operator":
            angles = max(0, angles + (token.text == "<") - (token.text == ">"))
        if not (annotation or angles or (token.text == ">" and before.text != "operator")):
            found.append(index)
            if token.text in ("{", "=", "=>", ";", ":") and index and found[1:]:
                break
    return found


def _named(header: list[_Token]) -> tuple[_Token | None, Kind]:
    words = [t for t in header if _WORD.fullmatch(t.text) and t.text not in _NOT_NAMES]
    texts = [token.text for token in header]
    if not words or texts[0] == "library":
        return None, "variable"
    if "operator" in texts[:-1]:
        index = texts.index("operator")
        sign = "".join(texts[index : index + 3]).partition("(")[0]
        return header[index]._replace(text=sign), "function"
    if keyword := next((token for token in header if token.text in _TYPES), None):
        name = next((word for word in words if word.offset > keyword.offset), None)
        unnamed = texts[:2] == ["extension", "on"]
        return name._replace(text=f"on {name.text}") if name and unnamed else name, "class"
    for token, following in zip(header, texts[1:], strict=False):
        if following == "(" and _WORD.fullmatch(token.text) and token.text not in _NOT_NAMES:
            return token, "function"
    if "get" in texts[:-1]:
        return header[texts.index("get") + 1], "function"
    return words[-1], "type" if texts[0] == "typedef" else "variable"


def _take(draft: Draft, into: list[str], tokens: list[_Token]) -> None:
    for text, line, *_ in tokens:
        if _DEPTH.get(text) == -1 and into[-1:] == [","]:
            into.pop()
        into.append(OWN_NAME if text == draft.short else text)
        code = " ".join(_INTERPOLATED.findall(text)) if text[-1] in "'\"" else text
        for word in _WORD.findall(code):
            if word != draft.short:
                draft.uses[word, "", line] = "r"

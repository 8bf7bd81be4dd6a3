"""Markdown: a definition for each heading, whose uses are the code-like words under it."""

import re
from collections.abc import Iterator

from freshgraph.outline.draft import Draft
from freshgraph.outline.model import MODULE, Outline

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(=+|-{2,})[ \t]*")
_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})")
_CODE_SPAN = re.compile(r"`([^`]{1,300})`")
_LINK = re.compile(r"\]\(<?([\w./-]{1,300})")
_LINK_TEXT = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_DOTTED = re.compile(r"(?<!\w)[^\W\d]\w{0,99}(?:(?:\.|::|#)[^\W\d]\w{0,99}){0,9}")
_PATH = re.compile(r"[\w.-]*(?:/[\w.-]+)+/?|[\w-]+\.\w{1,5}")
_CODE_LIKE = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z]")
_NOT_PROSE = ("<", "![", "[![", "|", "---", "import ")


def read(text: str) -> Outline:
    lines = text.removesuffix("\n").split("\n")
    module = current = Draft(MODULE, MODULE, "", "module", 1, 1, len(lines))
    drafts: list[Draft] = []
    paragraph_open = True
    for number, line, fenced, title in _classified(lines):
        if title:
            if drafts:
                current.end = number - 1
            current = Draft(title, title, "", "heading", number, number, len(lines))
            current.signature, paragraph_open = line.strip(), True
            drafts.append(current)
        else:
            current.notes.append(line)
            prose = not fenced and line.strip() and not line.lstrip().startswith(_NOT_PROSE)
            if prose and paragraph_open:
                current.doc = f"{current.doc} {_LINK_TEXT.sub(_text, line).strip()}".strip()[:2000]
            elif current.doc:
                paragraph_open = False
        _mentions(current, number, line, fenced)
    if drafts:
        first = module.doc or next((draft.doc for draft in drafts if draft.doc), "")
        module.doc = f"{drafts[0].short}\n\n{first}".strip()
    definitions = [draft.finish() for draft in drafts]
    return Outline("markdown", "basic", "", "", "", module.finish(), definitions, [], [])


def _classified(lines: list[str]) -> Iterator[tuple[int, str, bool, str]]:
    """Each line with its number, whether it is code or front matter, and its title if any."""
    fence = ""
    matter = lines.index("---", 1) if lines[0] == "---" and "---" in lines[1:] else -1
    underlined = -1
    for index, line in enumerate(lines):
        marker = _FENCE.match(line)
        if index <= matter or index == underlined:
            yield index + 1, line, True, ""
        elif fence or marker:
            closes = fence and marker and line.strip().strip(fence[0]) == "" and fence in line
            fence = "" if closes else fence or (marker[1] if marker else "")
            yield index + 1, line, True, ""
        elif heading := _HEADING.fullmatch(line):
            yield index + 1, line, False, _title(heading[2])
        elif line[:1].isalnum() and _UNDERLINE.fullmatch("".join(lines[index + 1 : index + 2])):
            underlined = index + 1
            yield index + 1, line, False, _title(line)
        else:
            yield index + 1, line, False, ""


def _title(text: str) -> str:
    bare = text.rstrip().rstrip("#")
    text = bare if bare.endswith(" ") else text
    return " ".join(_LINK_TEXT.sub(_text, text).replace("`", "").split())[:200]


def _text(link: re.Match[str]) -> str:
    return link[1]


def _mentions(draft: Draft, number: int, line: str, fenced: bool) -> None:
    """Names in backticks count as `read`; those in fences and prose are marked as guarded."""
    draft.strings.update(_LINK.findall(line))
    for span in () if fenced else _CODE_SPAN.findall(line):
        if _PATH.fullmatch(span):
            draft.strings.add(span)
        for dotted in _DOTTED.findall(span):
            _mention(draft, number, dotted, "r")
    for match in _DOTTED.finditer(line):
        called = line.startswith("(" if fenced else "()", match.end())
        if called or _CODE_LIKE.search(match[0]):
            _mention(draft, number, match[0], "R")


def _mention(draft: Draft, number: int, dotted: str, code: str) -> None:
    names = re.split(r"\.|::|#", dotted)
    for index, name in enumerate(names):
        draft.uses.setdefault((name, ".".join(names[:index]), number), code)

"""One plain sentence out of a docstring, a header comment or a README."""

import re

from freshgraph.text import clip, one_line

LONGEST = 150

_READ = 6000  # characters; a purpose that starts later is not one
_HEADER = 300  # characters; a notice that a file is generated comes first
_BOILERPLATE = re.compile(
    r"copyright|\(c\) \d|©|spdx-|licensed (?:under|to)|all rights reserved|\blicen[sc]e,? "
    r"(?:that|file|version)|without warranties|permission is hereby|-\*-|apache\.org/licenses"
    r"|^(?:eslint|prettier|biome|pylint|ruff|mypy|flake8|noqa|type:|go:|\+build|todo|fixme)"
    r"|^(?:noinspection|shellcheck|pyright|fmt:|isort:|jshint|tslint|note:|(?:source: *)?https?:)",
    re.IGNORECASE,
)
_SHEBANG = re.compile(r"\A#?! */.*")
_GENERATED = re.compile(
    r"^\W*(?:(?:this|the) (?:file|code|module) (?:is|was|has been) |code )?"
    r"(?:auto(?:matically)?[- ]?)?generated (?:by|from|with|using|file|code|automatically)\b"
    r"|^\W*auto[- ]?generated\b|@generated\b|\bdo not edit\b",
    re.IGNORECASE | re.MULTILINE,
)
_HEADING = re.compile(r"^#{1,6} +(.+)|^(\S.*)\n[-=~^]{3,} *$", re.MULTILINE)
_NOT_PROSE = re.compile(r"\s*(?:$|[#<|>@:]|!?\[!|!\[|\.\. |[-=~^*_]{3}|[-*+] |\[[^\]]*\]:)")
_UNDERLINED = re.compile(r"^.*\n[-=~^*]{3,} *$", re.MULTILINE)
_FENCED = re.compile(r"^(```|~~~).*?(?:^\1|\Z)|<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_MARKUP = (
    (re.compile(r":[\w:]{1,20}:`~(?:\w+\.)*"), "`"),  # Sphinx shows only the last part
    (re.compile(r":[\w:]{1,20}:(?=`)"), ""),
    (re.compile(r"!?\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])"), r"\1"),
    (re.compile(r"(?<!\S)\[(\w[\w .-]*)\]"), r"\1"),
    (re.compile(r"\{@link(?:code)? ([^{}|]*)[^{}]*\}"), r"\1"),
    (re.compile(r" <[^<>]*>(?=`)|`_+(?!\w)|`|\*\*|</?(?:p|a|b|i|em|code|br)\b[^<>]*>"), ""),
)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!etc)(?<!vs)[.!?](?= [^a-z])|。")


def sentence(text: str, most: int = LONGEST) -> str:
    """The first sentence of prose, on one line and free of markup; "" when there is none."""
    for paragraph in re.split(r"\n\s*\n", _UNDERLINED.sub("\n", _without_code(text))):
        if _BOILERPLATE.search(paragraph.strip()) or says_generated(paragraph):
            continue
        if words := _prose(paragraph):
            end = _SENTENCE_END.search(words)
            return shorten(words[: end.end()] if end else words.rstrip(":"), most)
    return ""


def introduction(readme: str) -> str:
    """A README's first sentence if that comes before its sections, and otherwise its title."""
    text = _without_code(readme)
    title, section, *_ = *_HEADING.finditer(text), None, None
    opening = sentence(text[: section.start()] if section else text)
    return opening or (sentence(title[1] or title[2]) if title else "")


def says_generated(header: str) -> bool:
    return _GENERATED.search(header[:_HEADER]) is not None


def _without_code(text: str) -> str:
    return _FENCED.sub("\n", _FRONT_MATTER.sub("", _SHEBANG.sub("", text[:_READ])))


def shorten(text: str, most: int = LONGEST) -> str:
    """Any text as one short line that holds no code span and no tag."""
    text = one_line(" ".join(text.split())).replace("`", "").replace("<", "&lt;")
    if len(text) <= most:
        return text
    cut = text[:most].rpartition(" ")[0]
    return f"{cut.rstrip(',;:')}…" if len(cut) > most // 2 else clip(text, most)


def _prose(paragraph: str) -> str:
    lines: list[str] = []
    for line in paragraph.split("\n"):
        if not _NOT_PROSE.match(line) or re.match(r"\s*(?:<p>|:\w+:`)", line):
            lines.append(line.strip())
        elif lines:
            break
    text = " ".join(lines)
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return text.strip() if any(map(str.isalpha, text)) else ""

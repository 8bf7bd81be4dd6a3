"""One plain sentence out of a docstring, a header comment or a README."""

import re

from freshgraph.text import clip, one_line

LONGEST = 150

_READ = 6000  # characters; a purpose that starts later is not one
_BOILERPLATE = re.compile(
    r"copyright|\(c\) \d|©|spdx-|licensed (?:under|to)|all rights reserved|\blicen[sc]e,? "
    r"(?:that|file|version)|without warranties|permission is hereby|-\*-|apache\.org/licenses"
    r"|^(?:eslint|prettier|biome|pylint|ruff|mypy|flake8|noqa|type:|go:|\+build|todo|fixme)",
    re.IGNORECASE,
)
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
    text = _FENCED.sub("\n", _FRONT_MATTER.sub("", text[:_READ]))
    for paragraph in re.split(r"\n\s*\n", _UNDERLINED.sub("\n", text)):
        if _BOILERPLATE.search(paragraph.strip()):
            continue
        if words := _prose(paragraph):
            end = _SENTENCE_END.search(words)
            return shorten(words[: end.end()] if end else words.rstrip(":"), most)
    return ""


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

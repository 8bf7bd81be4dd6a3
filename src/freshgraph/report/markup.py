"""Putting text from a repository into GitHub's Markdown so that it stays text."""

import re
from collections.abc import Iterator

from freshgraph.text import clip, one_line

_LONGEST_NAME = 160
_LONGEST_SENTENCE = 500
_CODE = re.compile(r"`([^`]+)`")
_TICKS = re.compile("`+")
_SYNTAX = re.compile(r"[\\`*_\[\]<>&|~!$]")
_LIST_MARK = re.compile(r"^(\d*)([-+=.)])")
# GitHub finds mentions, issue numbers, emoji and URLs after it has undone escapes, everywhere
# but in code.
_LIVE = re.compile(r"(\S*(?:[@#]|:\S|www\.|gh-\d)\S*)", re.IGNORECASE)


def code(text: str, *, cell: bool = False) -> str:
    """A code span. In a table's `cell`, a bar would end the cell even inside one."""
    text = clip(one_line(text), _LONGEST_NAME)
    if not text.strip():
        return ""
    if cell:
        # Markdown has no way to write a backslash before a bar in a cell; set them apart.
        text = text.replace("\\|", "\\ |").replace("|", "\\|")
    fence = "`" * (_longest_ticks(text) + 1)
    pad = " " if text[0] in "` " or text[-1] in "` " else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def pieces(sentence: str) -> Iterator[tuple[str, bool]]:
    """A sentence's parts, each with whether it is code."""
    for number, part in enumerate(_CODE.split(sentence)):
        if part:
            yield part, bool(number % 2)


def prose(sentence: str, *, cell: bool = False) -> str:
    """One of our sentences, whose backticks mark code."""
    written: list[str] = []
    for part, is_code in pieces(clip(one_line(sentence), _LONGEST_SENTENCE).strip()):
        for number, run in enumerate([part] if is_code else _LIVE.split(part)):
            span = is_code or number % 2
            text = code(run, cell=cell) if span else _SYNTAX.sub(r"\\\g<0>", run)
            # Two fences that touch would read as one.
            touches = span and written and written[-1].endswith("`")
            written += [f" {text}" if touches else text] if text else []
    return _LIST_MARK.sub(r"\1\\\2", "".join(written).strip())


def link(text: str, url: str) -> str:
    return f"[{text}]({url})" if url and text else text


def block(text: str, language: str) -> str:
    fence = "`" * max(3, _longest_ticks(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def fold(summary: str, blocks: list[str]) -> str:
    """`summary` is our own words."""
    body = "\n\n".join(filter(None, blocks))
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>" if body else ""


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = (f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))
    return "\n".join(lines) if rows else ""


def _longest_ticks(text: str) -> int:
    return max(map(len, _TICKS.findall(text)), default=0)

"""Comments: which definition each belongs to, and which ones are documentation."""

import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from freshgraph.outline.draft import Draft

_OPENER = re.compile(r"^\s*(?:/\*+!?|//[/!]?|#+:?|--+|!+|<#)")
_CLOSER = re.compile(r"(?:\*+/|#>)\s*$")
_STARRED = re.compile(r"^\s*\*(?!\*\w)")
_LEGAL = re.compile(r"copyright|licen[sc]e|spdx-|all rights reserved", re.IGNORECASE)
_DIRECTIVE = re.compile(
    r"\s*(?:!?/|-\*-|coding[:=]|vim?:|go:|\+build|eslint|@ts-|@jsx|@flow|prettier-|biome-|<ref"
    r"|ruff:|flake8|pylint:|mypy:|pyright:|noqa|type:|fmt:|frozen_string_literal|shellcheck )"
)
_MODULE_TAG = re.compile(r"@(?:module|file|fileoverview|packageDocumentation)\b ?")


class Comment(NamedTuple):
    start: int
    end: int
    text: str
    alone: bool  # no code before it on its line
    inner: bool = False  # it describes the file, whatever follows it


def attach(
    comments: Sequence[Comment], module: Draft, drafts: Sequence[Draft], first_code: int
) -> None:
    """Give each definition the comment above it and those inside it, and the file its header."""
    if not comments:
        return
    above = {c.end: c for c in comments if c.alone and not _describes_file(c)}
    for draft in drafts:
        block = []
        while comment := above.pop(draft.start - 1, None):
            block.append(comment)
            draft.start = comment.start
        draft.doc = draft.doc or _prose(block[::-1])
    owners = [module] * (max(module.end, comments[-1].end) + 2)
    for draft in sorted(drafts, key=lambda d: d.start - d.end):
        owners[draft.start : draft.end + 1] = [draft] * (draft.end + 1 - draft.start)
    for comment in comments:
        owners[comment.start].notes.append(_bare(comment.text))
    header = [c for c in comments if c.start < first_code and owners[c.start] is module]
    module.doc = module.doc or _header(header)


def _describes_file(comment: Comment) -> bool:
    if comment.inner or comment.text.startswith("#!"):
        return True
    return comment.text.startswith("/**") and _MODULE_TAG.search(comment.text) is not None


def _header(comments: Sequence[Comment]) -> str:
    blocks: list[list[Comment]] = []
    for comment in comments:
        if blocks and blocks[-1][-1].end + 1 == comment.start:
            blocks[-1].append(comment)
        else:
            blocks.append([comment])
    texts = (_MODULE_TAG.sub("", _prose(block)).strip() for block in blocks)
    return next((text for text in texts if text and not _LEGAL.search(text[:300])), "")


def _prose(block: Sequence[Comment]) -> str:
    lines = "\n".join(_bare(comment.text) for comment in block).split("\n")
    return tidy("\n" + "\n".join(line for line in lines if not _DIRECTIVE.match(line)))


def _bare(text: str) -> str:
    first, *rest = _OPENER.sub("", _CLOSER.sub("", text), count=1).split("\n")
    return "\n".join([first, *(_STARRED.sub("", line) for line in rest)])


def tidy(doc: str) -> str:
    """A docstring without the indentation that the code around it forced."""
    first, _, rest = doc.expandtabs(4).partition("\n")
    lines = [first.strip(), *textwrap.dedent(rest).split("\n")]
    return "\n".join(line.rstrip() for line in lines).strip()

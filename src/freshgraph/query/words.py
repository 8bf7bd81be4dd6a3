"""Code and questions as plain words. Nothing in either is syntax."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

MOST_WORDS = 64  # of a question; a pasted traceback must not become a thousand look-ups

_WORD = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
# Kana, Han and Hangul, where no space marks a word. Pairs of characters stand in.
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)")
_FILLER = """
    a about an and are as at be been but by can could did do does for from had has have how i in
    into is it its me my of on or our should so than that the their them then there these they
    this those to was we were what when where which who why will with would you your
"""
_FILLERS = frozenset(_FILLER.split())


def words(text: str) -> list[str]:
    """Each identifier's parts, and the whole when it has several: get, url, geturl."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text)
    return [part for word in _WORD.findall(plain) for part in _split(word)]


def asked(question: str) -> list[str]:
    """What to look for. Neighbours are also tried as one word: "tear down" finds `teardown`."""
    every = words(question)
    telling = list(dict.fromkeys(word for word in every if word not in _FILLERS))
    chosen = (telling or list(dict.fromkeys(every)))[:MOST_WORDS]
    joined = [first + second for first, second in pairwise(every[:MOST_WORDS])]
    return list(dict.fromkeys([*chosen, *joined]))


@lru_cache(maxsize=65536)
def _split(word: str) -> tuple[str, ...]:
    parts = [part.lower() for piece in word.split("_") for part in _parts(piece)]
    return (*parts, "".join(parts)) if len(parts) > 1 and not _UNSPACED.search(word) else (*parts,)


def _parts(piece: str) -> list[str]:
    if piece.isascii():
        return _PART.findall(piece)
    parts: list[str] = []
    for run in filter(None, _UNSPACED.split(piece)):
        if _UNSPACED.match(run):
            parts += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        else:
            shape = "".join("A" if c.isupper() else "0" if c.isdigit() else "a" for c in run)
            parts += [run[match.start() : match.end()] for match in _PART.finditer(shape)]
    return parts

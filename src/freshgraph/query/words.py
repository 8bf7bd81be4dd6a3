"""Code and questions as plain words. Nothing in either is syntax."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

_WORD = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
# Kana, Han and Hangul, where no space marks a word. Pairs of characters stand in.
# It is slow to compile, so that waits for a word that is not ASCII.
_UNSPACED = "([\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)"


def words(text: str) -> list[str]:
    """Each identifier's parts, and the whole when it has several: get, url, geturl."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text)
    return [part for word in _WORD.findall(plain) for part in _split(word)]


def words_in_code(text: str, most: int) -> list[str]:
    """The same, with no word more than `most` times and in no particular order."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text)
    counts: Counter[str] = Counter()
    for identifier, times in Counter(_WORD.findall(plain)).items():
        for part in _split(identifier):
            counts[part] += times
    return [word for word, times in counts.items() for _ in range(min(times, most))]


@lru_cache(maxsize=65536)
def _split(word: str) -> tuple[str, ...]:
    parts = [part.lower() for piece in word.split("_") for part in _parts(piece)]
    is_unspaced = not word.isascii() and re.search(_UNSPACED, word)
    return (*parts, "".join(parts)) if len(parts) > 1 and not is_unspaced else (*parts,)


def _parts(piece: str) -> list[str]:
    if piece.isascii():
        return _PART.findall(piece)
    parts: list[str] = []
    for run in filter(None, re.split(_UNSPACED, piece)):
        if re.match(_UNSPACED, run):
            parts += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        else:
            shape = "".join("A" if c.isupper() else "0" if c.isdigit() else "a" for c in run)
            parts += [run[match.start() : match.end()] for match in _PART.finditer(shape)]
    return parts

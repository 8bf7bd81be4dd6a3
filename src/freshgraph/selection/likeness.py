"""How well the names of two files fit, such as those of a module and of its test."""

import re
from functools import lru_cache

from freshgraph.languages.registry import language_of

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_TEST_WORDS = frozenset({"test", "spec"})


@lru_cache(maxsize=65_536)
def name_words(name: str) -> frozenset[str]:
    """The words of an identifier or a file's name, in lower case and in the singular."""
    return frozenset(word.lower().removesuffix("s") for word in _WORD.findall(name)) - {""}


@lru_cache(maxsize=65_536)
def subject(path: str) -> frozenset[str]:
    """The words of a file's name, or of its folder's when the name says nothing."""
    empty = _TEST_WORDS.union(*map(name_words, language_of(path).index_stems))
    for part in reversed(path.rpartition(".")[0].split("/")):
        if words := name_words(part) - empty:
            return words
    return frozenset()


def likeness(one: str, other: str) -> float:
    """The Jaccard index of two files' subjects, from 0 to 1."""
    ours, theirs = subject(one), subject(other)
    shared = ours & theirs
    return len(shared) / len(ours | theirs) if shared else 0


def is_named_after(test: str, name: str) -> bool:
    """Whether a test file has the very words of a definition's name."""
    words = name_words(name.rpartition(".")[2])
    return bool(words) and words == subject(test)

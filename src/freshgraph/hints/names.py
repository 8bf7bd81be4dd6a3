"""What the words in the names of files, symbols and packages say."""

import re
import sys
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_EMPTY = re.compile("tests?|spec|index|init|mod")
_FILLER = re.compile(
    "add|all|and|are|base|can|default|for|from|get|has|impl|index|init|into|main|make|mod|new|not"
    "|off|options|out|set|src|tests?|the|types?|utils?|with|..?"
)
# These differ between the Pythons that we run on, and hints must not.
_CAME_OR_WENT = re.compile(
    r"_\w+|aifc|annotationlib|asynchat|asyncore|audioop|cgi|cgitb|chunk|compression|crypt"
    "|distutils|imghdr|imp|lib2to3|mailcap|msilib|nis|nntplib|ossaudiodev|pipes|smtpd|sndhdr|spwd"
    "|sunau|telnetlib|uu|xdrlib"
)


def words(name: str) -> list[str]:
    """The lower-case words of an identifier or file name."""
    return [word.lower() for word in _WORD.findall(name)]


def tag_words(name: str) -> list[str]:
    return [word for word in words(name) if not _FILLER.fullmatch(word)]


@lru_cache(maxsize=65_536)
def subject(path: str) -> frozenset[str]:
    """The words of a file's name, or of its folder's when the name says nothing."""
    for part in reversed(path.rpartition(".")[0].split("/")):
        if found := [word.removesuffix("s") for word in words(part) if not _EMPTY.fullmatch(word)]:
            return frozenset(found)
    return frozenset()


def likeness(one: str, other: str) -> float:
    """How well two files' names fit, from 0 to 1."""
    ours, theirs = subject(one), subject(other)
    return len(ours & theirs) / len(ours | theirs) if ours & theirs else 0


def is_standard(family: str | None, package: str) -> bool:
    """Whether a package comes with the language."""
    if family == "python":
        return package in sys.stdlib_module_names or bool(_CAME_OR_WENT.fullmatch(package))
    if family == "go":
        return "." not in package.partition("/")[0]
    return package in ("std", "core", "alloc") or package.startswith(("node:", "java.", "javax."))

"""Which files of the repository a search of the agent's has turned up."""

import os
import re
import shlex
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

_SEARCHERS = frozenset({"grep", "egrep", "fgrep", "rg", "ag", "ack", "find", "fd", "fdfind"})
_READERS = frozenset({"cat", "head", "tail", "sed", "nl", "bat"})
_BEFORE_A_PROGRAM = frozenset({";", "&&", "||", "(", "do", "then", "git", "xargs"})
_ASSIGNMENT = re.compile(r"\w+=")
# `path:12:text` is a hit and `path-12-text` a line near one; a path may hold either mark.
_PATH_END = re.compile(r":|-\d+-|$")
_OUR_FILE = re.compile(r"^(?:[^\s:]*/)?(?:graphify-out/|\.pi-map\.)", re.MULTILINE)
_MOST_CHARACTERS = 100_000
_LONGEST_PATH = 1024


def is_search(tool: str, given: str) -> bool:
    """`given` is the tool's path, or for `bash` its command."""
    return tool != "bash" or _runs(_words(given), _SEARCHERS | _READERS)


def found_files(
    tool: str, given: str, output: str, *, root: Path, cwd: Path, files: Container[str]
) -> list[str]:
    """The files that a search names or prints, in order of appearance."""
    if tool == "bash":
        words = _words(given)
        for word, following in pairwise(words):
            cwd = cwd / following if word == "cd" else cwd
        named, listing = words, cwd
        output = output if _runs(words, _SEARCHERS) else ""
    else:
        # Pi's grep and find list paths from the folder that they searched.
        named = [given.removeprefix("@")]
        listing = cwd / named[0]
    candidates = [(cwd, name) for name in named] + [(listing, name) for name in _heads(output)]
    paths = (_from_root(root, folder, name) for folder, name in dict.fromkeys(candidates))
    return [path for path in dict.fromkeys(paths) if path in files]


def strayed_into_our_files(given: str, output: str) -> bool:
    """Whether a grep printed matches from our generated files, which it did not ask for."""
    if "grep" not in given or "graphify-out" in given or ".pi-map" in given:
        return False
    return bool(_OUR_FILE.search(output[:_MOST_CHARACTERS]))


def _runs(words: list[str], programs: frozenset[str]) -> bool:
    """Whether one of them starts a pipeline. Further down, it only filters another's output."""
    words = [word for word in words if not _ASSIGNMENT.match(word)]
    starts = (word for before, word in pairwise([";", *words]) if before in _BEFORE_A_PROGRAM)
    return any(word.rpartition("/")[2] in programs for word in starts)


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(
        command[:_MOST_CHARACTERS].replace("\n", " ; "), posix=True, punctuation_chars=True
    )
    lexer.whitespace_split = True
    lexer.commenters = ""
    words: list[str] = []
    with suppress(ValueError):  # an open quote, as in a here-document; keep what came before
        for word in lexer:
            words.append(word)
    return words


def _heads(output: str) -> Iterator[str]:
    for line in output[:_MOST_CHARACTERS].splitlines():
        for end in _PATH_END.finditer(line[:_LONGEST_PATH]):
            yield line[: end.start()]


def _from_root(root: Path, folder: Path, name: str) -> str:
    prefix, full = os.path.join(root, ""), os.path.normpath(os.path.join(folder, name))
    if not full.startswith(prefix) and os.path.exists(full):
        full = os.path.realpath(full)  # the agent may have come through a symbolic link
    return full.removeprefix(prefix).replace(os.sep, "/") if full.startswith(prefix) else ""

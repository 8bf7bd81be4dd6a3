"""Which files define or use a name: a few words for each blob, so that few outlines are decoded."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from freshgraph import outline
from freshgraph.files import write_atomic
from freshgraph.git.tree import Tree
from freshgraph.outline.model import Definition, Outline
from freshgraph.workspace import Workspace

_KIND = "mentions"
_FORMAT = 2
_WORD = re.compile(r"[\w$#]+")
_TEST_METHOD = re.compile(r"test[_A-Z0-9]")
# One search of every file costs a hundredth of turning the whole index around.
_MOST_SEARCHES = 100
_BATCH = 200  # outlines in memory at once
_MOST_LOOSE = 1000  # rows that are read one by one


class _Row(NamedTuple):
    defined: str  # words, with a space before and after each
    used: str
    test_signs: str


class Mentions:
    def __init__(self, ws: Workspace, tree: Tree) -> None:
        keys = {
            path: f"{_FORMAT}:{outline.VERSION}:{language}:{blob}"
            for path, blob in sorted(tree.files.items())
            if (language := outline.language_of(path))
        }
        found = _recall(ws, tree, keys)
        self._rows = {path: _Row._make(found[key]) for path, key in keys.items()}
        self._defined = _Search({path: row.defined for path, row in self._rows.items()})
        self._used = _Search({path: row.used for path, row in self._rows.items()})

    def defining(self, name: str) -> list[str]:
        """The files with a definition of this unqualified name."""
        return self._defined.find(name)

    def using(self, word: str) -> list[str]:
        """The files with this word in a use, an import, a parameter or a name-like string."""
        return self._used.find(word)

    def uses(self, path: str, word: str) -> bool:
        return path in self._rows and f" {word} " in self._rows[path].used

    def uses_any(self, path: str, words: set[str]) -> bool:
        return path in self._rows and not words.isdisjoint(self._rows[path].used.split())

    def defined(self, path: str) -> str:
        """The unqualified names that a file defines, with spaces between."""
        return self._rows[path].defined if path in self._rows else ""

    def names(self) -> set[str]:
        """Every unqualified name that is defined."""
        return {name for row in self._rows.values() for name in row.defined.split()}

    def holds_tests(self, path: str) -> bool:
        return path in self._rows and self._rows[path].test_signs == "tests"

    def calls_macros(self, path: str) -> bool:
        """Whether a Rust file that shows no test has a macro write some of its items."""
        return path in self._rows and self._rows[path].test_signs == "macros"


class _Search:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts
        self._found: dict[str, list[str]] = {}
        self._complete = False

    def find(self, word: str) -> list[str]:
        if word not in self._found and not self._complete:
            if len(self._found) < _MOST_SEARCHES:
                padded = f" {word} "
                self._found[word] = [path for path, text in self._texts.items() if padded in text]
            else:
                self._invert()
        return self._found.get(word, [])

    def _invert(self) -> None:
        self._found, self._complete = defaultdict(list), True
        for path, text in self._texts.items():
            for word in text.split():
                self._found[word].append(path)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def longest_word(text: str) -> str:
    """The word to search the index for, given a name that may have several."""
    return max(words_of(text), key=len, default="")


def _recall(ws: Workspace, tree: Tree, keys: Mapping[str, str]) -> dict[str, list[str]]:
    """Each key's row. A large tree's are also kept in one file, which is far quicker to read."""
    bundle = ws.store.derived / _KIND
    found: dict[str, list[str]] = {}
    if len(keys) > _MOST_LOOSE:
        with suppress(OSError, ValueError, zlib.error):
            found = json.loads(zlib.decompress(bundle.read_bytes()))
    loose = {path: key for path, key in keys.items() if key not in found}
    found |= {key: data.decode().split("\n") for key, data in _stored(ws, tree, loose).items()}
    if len(loose) > _MOST_LOOSE:
        text = json.dumps({key: found[key] for key in keys.values()})
        with suppress(OSError):  # a read-only store still answers
            write_atomic(bundle, zlib.compress(text.encode(), 0))  # only for its checksum
    return found


def _stored(ws: Workspace, tree: Tree, keys: Mapping[str, str]) -> dict[str, bytes]:
    found = ws.store.cache.get_many(_KIND, set(keys.values()))
    missing = [path for path, key in keys.items() if key not in found]
    for start in range(0, len(missing), _BATCH):
        batch = missing[start : start + _BATCH]
        outlines = ws.outlines(tree, batch)
        new = {keys[path]: _encode(outlines.get(path)) for path in batch}
        ws.store.cache.put_many(_KIND, new)
        found |= new
    return found


def _encode(found: Outline | None) -> bytes:
    if found is None:
        return b"\n\n"
    defined = {each.short for each in found.definitions if each.kind not in ("suite", "test")}
    used: set[str] = set()
    for each in found.code():
        used.update(each.names, each.attributes, words_of(each.packed_strings))
        if found.language == "python":  # a parameter may ask for a fixture
            used.update(parameter.name for parameter in each.parameters)
    for imported in found.imports:
        used.update(words_of(f"{imported.module} {imported.name}"))
    lines = (
        _padded({name for name in defined if len(name.split()) == 1}),
        _padded(used),
        _test_signs(found),
    )
    return "\n".join(lines).encode(errors="replace")


def _padded(words: set[str]) -> str:
    return f" {' '.join(sorted(words))} "


def _test_signs(found: Outline) -> str:
    if any(_is_test(found, each) for each in found.definitions):
        return "tests"
    return "macros" if found.language == "rust" and found.open else ""


def _is_test(found: Outline, each: Definition) -> bool:
    if found.language == "python":
        return each.kind == "method" and _TEST_METHOD.match(each.short) is not None
    if found.language == "rust":
        marked = any("cfg" not in name and "test" in name for name in each.decorator_names)
        return marked or (each.test and each.has("dynamic"))  # a macro may write the tests
    return each.test

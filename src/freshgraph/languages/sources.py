"""The files of one tree, each decoded only when it is asked for."""

import posixpath
from collections.abc import Collection, Iterable
from functools import cached_property

from freshgraph.git.tree import Tree
from freshgraph.index.name_index import Mentions, longest_word
from freshgraph.outline import Definition, Import, Outline, family_of, language_of
from freshgraph.outline.draft import empty
from freshgraph.text import decode
from freshgraph.workspace import Workspace


class Names:
    """An outline with its definitions and imports indexed by name."""

    def __init__(self, source: Outline) -> None:
        self.outline = source
        self.defined: dict[str, list[Definition]] = {}
        self.bound: dict[tuple[str, str], list[Import]] = {}  # by scope and name; "*" for stars
        for definition in source.definitions:
            if "local" not in definition.flags:
                self.defined.setdefault(definition.name, []).append(definition)
        for found in source.imports:
            name = "*" if found.name == "*" else found.bound
            self.bound.setdefault((found.scope, name), []).append(found)

    def definitions(self, name: str, parent: str = "") -> list[Definition]:
        return self.defined.get(f"{parent}.{name}" if parent else name, [])

    def imports(self, name: str, scope: str = "") -> list[Import]:
        return self.bound.get((scope, name), [])

    @cached_property
    def assigned(self) -> set[str]:
        """The file's names that some code assigns to, as after Python's `global`."""
        code = (each for each in self.outline.code() if ",w" in each.packed_uses.lower())
        return {u.name for each in code for u in each.uses if u.kind == "write" and not u.receiver}


class Sources:
    def __init__(self, ws: Workspace, tree: Tree, share: "Sources | None" = None) -> None:
        self.ws = ws
        self.tree = tree
        self.files = tree.files
        self._outlines: dict[tuple[str, str], Outline] = share._outlines if share else {}
        self._indexed: dict[tuple[str, str], Names] = share._indexed if share else {}
        self._texts: dict[str, str] = share._texts if share else {}

    def outline(self, path: str) -> Outline:
        """An empty one, with `problem` set, for a file that is absent or cannot be read."""
        key = path, self.files.get(path, "")
        if key not in self._outlines:
            self.load([path])
        return self._outlines[key]

    def load(self, paths: Iterable[str]) -> None:
        """Fetch many outlines in one go, which is quicker than one by one."""
        new = [path for path in paths if (path, self.files.get(path, "")) not in self._outlines]
        if not new:
            return
        found = self.ws.outlines(self.tree, (path for path in new if path not in self.absent))
        for path in new:
            self._outlines[path, self.files.get(path, "")] = found.get(path) or self._unread(path)

    def _unread(self, path: str) -> Outline:
        if path not in self.files:
            return empty("", "no such file")
        if path in self.absent:
            return empty("", "not in this partial clone")
        return empty("", "too large to read" if language_of(path) else "no parser for it")

    @cached_property
    def absent(self) -> set[str]:
        """The files that are to be left unread."""
        return set()

    def names(self, path: str) -> Names:
        key = path, self.files.get(path, "")
        if key not in self._indexed:
            self._indexed[key] = Names(self.outline(path))
        return self._indexed[key]

    def text(self, path: str) -> str:
        """A file's text; "" if it is absent or too large."""
        return self.texts([path])[0] if path in self.files else ""

    def texts(self, paths: Collection[str]) -> list[str]:
        new = [path for path in paths if self.files[path] not in self._texts]
        new = [path for path in new if path not in self.absent]
        for path, data in self.tree.read(new) if new else ():
            self._texts[self.files[path]] = decode(data or b"")
        return [self._texts.get(self.files[path], "") for path in paths]

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.ws, self.ws.scoped(self.tree))

    def mentioning(self, names: Iterable[str], family: str | None = None) -> list[str]:
        """The files in scope that define or use one of the names, loaded."""
        words = {longest_word(name) for name in names}
        found = {p for w in words for p in (*self.mentions.using(w), *self.mentions.defining(w))}
        paths = sorted(path for path in found if family in (None, family_of(path)))
        self.load(paths)
        return paths

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The files directly in each folder; a folder that holds only folders has none."""
        listing: dict[str, list[str]] = {"": []}
        for path in self.files:
            folder = path.rpartition("/")[0]
            if folder not in listing:
                for above in ancestors(path):
                    listing.setdefault(above, [])
            listing[folder].append(path)
        return listing

    def called(self, name: str) -> list[str]:
        """Every file with this base name, outside installed packages."""
        found = (path for path in self.files if path.endswith(name))
        return [p for p in found if base_name(p) == name and "node_modules/" not in p]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    return base_name(path).partition(".")[0]


def ancestors(path: str) -> list[str]:
    """The folders around a path, nearest first, ending with the root: ""."""
    found = []
    while path:
        path = folder_of(path)
        found.append(path)
    return found


def join(*parts: str) -> str:
    """Join and normalise; the root is ""."""
    joined = posixpath.normpath("/".join(filter(None, parts)))
    return "" if joined == "." else joined

"""The files of one tree, each decoded only when it is asked for."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TypeVar, cast

from freshgraph.git.tree import Tree
from freshgraph.outline import MODULE, Definition, Export, Import, Outline, Use
from freshgraph.outline.name_index import NameIndex
from freshgraph.paths import ancestors, base_name, folder_of

T = TypeVar("T")

_MOST_SEARCHES = 8


class Names:
    """One outline, with maps for looking its names up."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.defined: dict[str, list[Definition]] = {}  # without the local ones
        self._local: dict[str, list[Definition]] = {}
        self._bound: dict[tuple[str, str], list[Import]] = {}  # by scope and name; "*" for stars
        self._searches = 0
        # After a syntax error a definition may lack its name, and would then seem to hold itself.
        for definition in (each for each in outline.definitions if each.name):
            table = self._local if definition.local else self.defined
            table.setdefault(definition.name, []).append(definition)
        for imported in outline.imports:
            name = "*" if imported.name == "*" else imported.bound
            self._bound.setdefault((imported.scope, name), []).append(imported)

    def definitions(self, name: str, parent: str = "") -> list[Definition]:
        return self.defined.get(f"{parent}.{name}" if parent else name, [])

    def named(self, name: str) -> list[Definition]:
        """The definitions of a qualified name, local ones and the file's own code included."""
        if name == MODULE:
            return [self.outline.module]
        return self.defined.get(name) or self._local.get(name, [])

    def called(self, short: str) -> list[Definition]:
        """The definitions with this unqualified name, but for local ones."""
        return self._by_short.get(short, [])

    def members(self, parent: str) -> list[Definition]:
        """What is defined directly in a definition; for "", at the top of the file."""
        return self._members.get(parent, [])

    def imports(self, name: str, scope: str = "") -> list[Import]:
        return self._bound.get((scope, name), [])

    def uses_of(self, name: str) -> Iterator[tuple[Definition, Use]]:
        """Each use of a name in the file, with the definition that holds it."""
        # Most files are asked about a name or two, for which a search is quicker than a map.
        self._searches += 1
        is_busy = self._searches > _MOST_SEARCHES
        for definition in self._users.get(name, ()) if is_busy else self.outline.code():
            for use in definition.uses_of(name):
                yield definition, use

    @cached_property
    def exports(self) -> dict[str, Export]:
        return {export.name: export for export in reversed(self.outline.exports)}

    @cached_property
    def aliases(self) -> dict[str, list[Import | Export]]:
        """For a name, the imports and exports that pass it on under another."""
        aliases: dict[str, list[Import | Export]] = {}
        for imported in self.outline.imports:
            # Importing a CommonJS module whole gives its default export.
            name = imported.name or "default"
            if imported.bound and imported.bound != name:
                aliases.setdefault(name, []).append(imported)
        for export in self.outline.exports:
            if export.local != export.name:
                aliases.setdefault(export.local, []).append(export)
        return aliases

    @cached_property
    def assigned(self) -> set[str]:
        """The file's names that some code assigns to, as after Python's `global`."""
        uses = (use for each in self.outline.code() if each.writes for use in each.uses)
        return {use.name for use in uses if use.kind == "write" and not use.receiver}

    @cached_property
    def _by_short(self) -> dict[str, list[Definition]]:
        by_short: dict[str, list[Definition]] = {}
        for definition in self.outline.code():
            by_short.setdefault(definition.short, []).append(definition)
        return by_short

    @cached_property
    def _members(self) -> dict[str, list[Definition]]:
        members: dict[str, list[Definition]] = {}
        for definition in self.outline.definitions:
            members.setdefault(definition.parent, []).append(definition)
        return members

    @cached_property
    def _users(self) -> dict[str, list[Definition]]:
        users: dict[str, list[Definition]] = {}
        for definition in self.outline.code():
            for name in {*definition.names, *definition.attributes}:
                users.setdefault(name, []).append(definition)
        return users


class Sources(ABC):
    """With `share`, the files that two trees have in common are decoded once."""

    def __init__(self, tree: Tree, share: "Sources | None" = None) -> None:
        self.tree = tree
        self.files = tree.files
        self._outlines: dict[tuple[str, str], Outline] = share._outlines if share else {}
        self._names: dict[tuple[str, str], Names] = share._names if share else {}
        self._texts: dict[tuple[str, str], str] = share._texts if share else {}
        self._by_ending: dict[str, dict[str, list[str]]] = {}
        self._tables: dict[object, object] = share._tables if share and share.tree is tree else {}

    @abstractmethod
    def _read_outlines(self, paths: list[str]) -> Mapping[str, Outline]:
        """One for each path; an empty one, with `problem` set, for a file that cannot be read."""

    @abstractmethod
    def _read_texts(self, paths: list[str]) -> Iterable[tuple[str, str]]:
        """Each path that can be read, with its text."""

    @property
    @abstractmethod
    def mentions(self) -> NameIndex:
        """Which of the files in the user's scope define or use a name."""

    @abstractmethod
    def mentioning(self, names: Iterable[str], like: str | None = None) -> list[str]:
        """The files that define or use one of the names, loaded.

        With `like`, only the fully analysed files whose code can use that file's.
        """

    @abstractmethod
    def implying(self, word: str, like: str) -> list[str]:
        """The files of a language that may have one of its `implied_words`, not loaded.

        Unlike `mentioning`, this looks outside the user's scope too.
        """

    @cached_property
    def absent(self) -> set[str]:
        """The files that are to be left unread."""
        return set()

    def outline(self, path: str) -> Outline:
        return self._outline(path)

    def _outline(self, path: str) -> Outline:
        key = path, self.files.get(path, "")
        if key not in self._outlines:
            self.load([path])
        return self._outlines[key]

    def load(self, paths: Iterable[str]) -> None:
        """Fetch many outlines in one go, which is quicker than one by one."""
        new = [path for path in paths if (path, self.files.get(path, "")) not in self._outlines]
        if new:
            for path, outline in self._read_outlines(new).items():
                self._outlines[path, self.files.get(path, "")] = outline

    def names(self, path: str) -> Names:
        key = path, self.files.get(path, "")
        if key not in self._names:
            self._names[key] = Names(self._outline(path))
        return self._names[key]

    def text(self, path: str) -> str:
        """A file's text; "" if it is absent or too large."""
        return self.texts([path])[0] if path in self.files else ""

    def texts(self, paths: Collection[str]) -> list[str]:
        self.load_texts(paths)
        return [self._texts.get((path, self.files[path]), "") for path in paths]

    def load_texts(self, paths: Iterable[str]) -> None:
        """Fetch many texts in one go, which is quicker than one by one."""
        if new := [path for path in paths if (path, self.files[path]) not in self._texts]:
            for path, text in self._read_texts(new):
                self._texts[path, self.files[path]] = text

    def from_paths(self, build: Callable[[Collection[str]], T]) -> T:
        """A table that rests on the list of paths alone. All readers of a tree share one."""
        if build not in self._tables:
            self._tables[build] = build(self.files.keys())
        return cast(T, self._tables[build])

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The files directly in each folder; a folder that holds only folders has none."""
        return self.from_paths(_by_folder)

    def is_folder(self, path: str) -> bool:
        """Quicker than `folders` for the few questions of a commit check."""
        position = bisect_left(self._sorted_paths, f"{path}/")
        return not path or "".join(self._sorted_paths[position : position + 1]).startswith(
            f"{path}/"
        )

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return self.from_paths(sorted)

    def manifests_in(self, folder: str, *names: str) -> list[str]:
        """The files of a folder that have one of these names. A name may start with `*`."""
        paths: list[str] = []
        for name in names:
            if name.startswith("*"):
                paths += self._ending_with(name[1:]).get(folder, ())
            elif (path := f"{folder}/{name}" if folder else name) in self.files:
                paths.append(path)
        return paths

    def nearest(self, path: str, *names: str) -> str | None:
        """The closest such file beside or above a path."""
        found = (each for folder in ancestors(path) for each in self.manifests_in(folder, *names))
        return next(found, None)

    def _ending_with(self, ending: str) -> dict[str, list[str]]:
        if ending not in self._by_ending:
            by_folder = self._by_ending[ending] = {}
            for path in sorted(path for path in self.files if path.endswith(ending)):
                by_folder.setdefault(folder_of(path), []).append(path)
        return self._by_ending[ending]

    def called(self, name: str) -> list[str]:
        """Every file with this base name, outside installed packages."""
        paths = (path for path in self.files if path.endswith(name))
        return [p for p in paths if base_name(p) == name and "node_modules/" not in p]


def _by_folder(paths: Collection[str]) -> dict[str, list[str]]:
    listing: dict[str, list[str]] = {"": []}
    for path in paths:
        folder = folder_of(path)
        if folder not in listing:
            for above in ancestors(path):
                listing.setdefault(above, [])
        listing[folder].append(path)
    return listing

"""Rust: crates, and the tree of files that `mod` declarations make."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from freshgraph.languages.sources import Sources
from freshgraph.outline import Import
from freshgraph.paths import base_name, folder_of, join, stem_of

_OWNS_FOLDER = ("lib.rs", "main.rs", "mod.rs")


class Crates:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._parents: dict[str, tuple[str, str] | None] = {}

    @cached_property
    def _manifests(self) -> dict[str, dict[str, object]]:
        paths = self._sources.called("Cargo.toml")
        found = {}
        for path, text in zip(paths, self._sources.texts(paths), strict=True):
            with suppress(ValueError, RecursionError):
                found[path] = tomllib.loads(text)
        return found

    @cached_property
    def dependencies(self) -> set[str]:
        """The name of every crate that any manifest depends on."""
        names: set[str] = set()
        tables = list(self._manifests.values())
        for table in tables:
            for key, value in table.items():
                if isinstance(value, dict) and key.endswith("dependencies"):
                    names.update(name.replace("-", "_") for name in value)
                elif isinstance(value, dict):
                    tables.append(value)
        return names

    @cached_property
    def libraries(self) -> dict[str, str]:
        """The root file of each library crate, by the name that code uses."""
        found = {}
        for path, data in self._manifests.items():
            name = _text(data, "lib", "name") or _text(data, "package", "name")
            root = join(folder_of(path), _text(data, "lib", "path") or "src/lib.rs")
            if name and root in self._sources.files:
                found[name.replace("-", "_")] = root
        for alias, package in self._renamed():
            if package in found:
                found.setdefault(alias, found[package])
        return found

    def _renamed(self) -> Iterator[tuple[str, str]]:
        """Each dependency that code knows under another name, with the name of its package."""
        tables = list(self._manifests.values())
        for table in tables:
            for key, value in table.items():
                if isinstance(value, dict):
                    tables.append(value)
                    if package := _text(table, key, "package"):
                        yield key.replace("-", "_"), package.replace("-", "_")

    def child(self, path: str, declared: Import) -> str | None:
        """The file of a `mod name;`."""
        inline = declared.scope.replace(".", "/")
        if declared.has("path"):
            options = [join(folder_of(path), inline, declared.module)]
        else:
            # A crate's root owns its folder whatever its name, as `tests/all.rs` does.
            own = [] if base_name(path) in _OWNS_FOLDER else [path.removesuffix(".rs")]
            places = [join(start, inline, declared.module) for start in [*own, folder_of(path)]]
            options = [place + form for place in places for form in (".rs", "/mod.rs")]
        return next((o for o in options if o in self._sources.files and o != path), None)

    def parent(self, path: str) -> tuple[str, str] | None:
        """The file and inline module that declare a file; None for a crate's root."""
        if path not in self._parents:
            self._parents[path] = next(
                (
                    (other, found.scope)
                    for other in self._neighbours(path)
                    for found in self._sources.outline(other).imports
                    if found.has("mod") and self.child(other, found) == path
                ),
                None,
            )
        return self._parents[path]

    def _neighbours(self, path: str) -> list[str]:
        if base_name(path) in ("lib.rs", "main.rs"):
            return []
        folder = folder_of(folder_of(path)) if stem_of(path) == "mod" else folder_of(path)
        likely = [folder + ".rs", *(join(folder, name) for name in _OWNS_FOLDER)]
        listing = self._sources.folders
        others = [*listing.get(folder, ()), *listing.get(folder_of(folder), ())]
        options = dict.fromkeys(likely + others)
        return [p for p in options if p.endswith(".rs") and p != path and p in self._sources.files]

    def root(self, path: str) -> str:
        seen = {path}
        while (above := self.parent(path)) and above[0] not in seen:
            seen.add(path := above[0])
        return path

    def files(self, root: str) -> list[str]:
        found = [root]
        for path in found:
            declared = (i for i in self._sources.outline(path).imports if i.has("mod"))
            children = {self.child(path, each) for each in declared}
            found += sorted(child for child in children if child and child not in found)
        return found


def _text(data: dict[str, object], table: str, key: str) -> str:
    section = data.get(table)
    value = section.get(key) if isinstance(section, dict) else None
    return value if isinstance(value, str) else ""

"""Rust: crates, and the tree of files that `mod` declarations make."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from freshgraph.languages.manifests import table
from freshgraph.languages.sources import Sources
from freshgraph.outline import Import
from freshgraph.paths import ancestors, base_name, folder_of, join, nearest, stem_of

_OWNS_FOLDER = ("lib.rs", "main.rs", "mod.rs")
_TARGET = re.compile(
    r"src/(?:lib|main)\.rs|build\.rs|(?:src/bin|(tests|examples|benches))/[^/]+(?:/main)?\.rs"
)


class Dependency(NamedTuple):
    package: str
    folder: str | None  # None if it comes from a registry or from git


class Crates:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._parents: dict[str, tuple[str, str] | None] = {}
        self._needed: dict[str, dict[str, Dependency]] = {}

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
        for each in tables:
            for key, value in each.items():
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
            if name and (root := self._library_of(path)):
                found[name.replace("-", "_")] = root
        return found

    def library(self, name: str, user: str) -> str | None:
        """The root of the library of ours that a file knows by this name."""
        if dependency := self._needs(user).get(name):
            package, folder = dependency
            manifests = [join(folder, "Cargo.toml")] if folder is not None else self._manifests
            for path in manifests:
                if _text(self._manifests.get(path, {}), "package", "name") == package:
                    return self._library_of(path)
        return self.libraries.get(name)

    def _library_of(self, manifest: str) -> str | None:
        written = _text(self._manifests[manifest], "lib", "path") or "src/lib.rs"
        root = join(folder_of(manifest), written)
        return root if root in self._sources.files else None

    def _needs(self, user: str) -> dict[str, Dependency]:
        """The dependencies of a file's package, by the name that its code uses."""
        manifest = self._manifest_of(user)
        if manifest not in self._needed:
            needs = self._needed[manifest] = {}
            for name, entry in _dependencies(self._manifests.get(manifest, {})):
                holder = manifest
                if entry.get("workspace"):
                    holder, entry = self._inherited(manifest, name)
                place = entry.get("path")
                folder = join(folder_of(holder), place) if isinstance(place, str) else None
                needs[name.replace("-", "_")] = Dependency(str(entry.get("package", name)), folder)
        return self._needed[manifest]

    def _inherited(self, manifest: str, name: str) -> tuple[str, dict[str, object]]:
        """The workspace's manifest, and what it says of a dependency."""
        for folder in ancestors(manifest):
            path = join(folder, "Cargo.toml")
            if workspace := table(self._manifests.get(path, {}), "workspace"):
                return path, table(workspace, "dependencies", name)
        return manifest, {}

    def _manifest_of(self, path: str) -> str:
        return nearest(self._sources.files, path, "Cargo.toml") or ""

    def is_built_from_tree(self, user: str, definer: str) -> bool:
        """Whether one file is compiled against the other as it is here, not as last published."""
        theirs = self._manifest_of(definer)
        if theirs == self._manifest_of(user):
            return True
        package = _text(self._manifests.get(theirs, {}), "package", "name")
        named = [each for each in self._needs(user).values() if each.package == package]
        # With no such dependency, the name came through another crate's re-export.
        return all(each.folder == folder_of(theirs) for each in named)

    def may_generate(self, path: str, name: str) -> bool:
        """Whether the build script of a file's package may write a module of this name."""
        script = self._sources.text(join(folder_of(self._manifest_of(path)), "build.rs"))
        return name in script or "src" in script

    def is_placed(self, path: str) -> bool:
        """Whether `mod` declarations lead to a file from the root of one of Cargo's targets."""
        root = self.root(path)
        manifest = self._manifest_of(root)
        data, folder = self._manifests.get(manifest, {}), folder_of(manifest)
        for kind in ("lib", "bin", "test", "example", "bench"):
            listed = data.get(kind)
            for target in listed if isinstance(listed, list) else [listed]:
                if isinstance(target, dict) and join(folder, str(target.get("path"))) == root:
                    return True
        match = _TARGET.fullmatch(root.removeprefix(folder).lstrip("/"))
        package = table(data, "package")
        return bool(match and package) and package.get(f"auto{match and match[1]}") is not False

    def child(self, path: str, declared: Import) -> str | None:
        """The file of a `mod name;`."""
        options = self.places_of(path, declared)
        return next((o for o in options if o in self._sources.files and o != path), None)

    def places_of(self, path: str, declared: Import) -> list[str]:
        inline = declared.scope.replace(".", "/")
        if declared.has("path"):
            return [join(folder_of(path), inline, declared.module)]
        # A crate's root owns its folder whatever its name, as `tests/all.rs` does.
        own = [] if base_name(path) in _OWNS_FOLDER else [path.removesuffix(".rs")]
        name = declared.module.removeprefix("r#")
        places = [join(start, inline, name) for start in [*own, folder_of(path)]]
        return [place + form for place in places for form in (".rs", "/mod.rs")]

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


def _dependencies(manifest: dict[str, object]) -> Iterator[tuple[str, dict[str, object]]]:
    platforms = (table(manifest, "target", name) for name in table(manifest, "target"))
    for holder in (manifest, *platforms):
        for key in ("dependencies", "dev-dependencies", "build-dependencies"):
            yield from ((name, table(holder, key, name)) for name in table(holder, key))


def _text(data: dict[str, object], section: str, key: str) -> str:
    value = table(data, section).get(key)
    return value if isinstance(value, str) else ""

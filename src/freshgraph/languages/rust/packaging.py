"""Cargo.toml and Cargo.lock."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from freshgraph.languages.manifests import read_toml, strings, table, tables
from freshgraph.languages.packaging import Locked, Manifest, Packaging
from freshgraph.languages.program import Program
from freshgraph.outline import Import
from freshgraph.paths import ancestors, join

_NEEDS = ("build-dependencies", "dev-dependencies", "dependencies")


class RustPackaging(Packaging):
    NEEDS_IMPORT = False

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._aliases: dict[str, list[str]] = {}  # the other names that manifests give a crate

    def read(self, path: str, text: str) -> Manifest:
        document = tomllib.loads(text)
        if path.endswith(".lock"):
            return Manifest(locked=list(_lock(document)))
        package, workspace = table(document, "package"), table(document, "workspace")
        requires = {}
        for holder in (*table(document, "target").values(), document, workspace):
            for alias, asked in (row for key in _NEEDS for row in table(holder, key).items()):
                name = str(table(asked).get("package", alias))
                requires[name] = _range(asked)
                self._aliases.setdefault(name, []).append(alias)
        publish = package.get("publish")
        if table(publish).get("workspace"):
            publish = self._workspace_publish(path)
        members = strings(workspace.get("members"))
        published = publish not in (False, [])
        return Manifest(str(package.get("name", "")), requires, (), members, published)

    def _workspace_publish(self, path: str) -> object:
        for folder in ancestors(path):
            document = read_toml(self.program.text(join(folder, "Cargo.toml")))
            if "workspace" in document:
                return table(document, "workspace", "package").get("publish")
        return None

    def import_names(self, package: str) -> Sequence[str]:
        names = (package, *self._aliases.get(package, ()))
        return list(dict.fromkeys(name.replace("-", "_") for name in names))

    def imported_names(self, imported: Import) -> Iterable[str]:
        if imported.has("mod"):
            return ()
        return [(imported.module or imported.name).partition(".")[0]]


def _range(asked: object) -> str:
    if isinstance(asked, str):
        return asked
    keys = (key for key in ("rev", "tag", "branch", "version") if key in table(asked))
    return str(table(asked).get(next(keys, ""), "*"))


def _lock(document: dict[str, Any]) -> Iterator[Locked]:
    for package in tables(document.get("package")):
        if "source" not in package:  # a crate of this repository
            continue
        commit = str(package["source"]).partition("#")[2][:8]
        version = f"{package.get('version')} at {commit}" if commit else package.get("version")
        needs = [each.partition(" ")[0] for each in strings(package.get("dependencies"))]
        yield Locked(str(package.get("name")), str(version), needs)

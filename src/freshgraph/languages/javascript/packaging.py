"""package.json, and the lock files of npm, pnpm, Yarn and Bun."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from freshgraph.languages.javascript.specifiers import loose_json
from freshgraph.languages.manifests import strings, table
from freshgraph.languages.packaging import Locked, Manifest, Packaging, prefixes
from freshgraph.outline import Import
from freshgraph.paths import base_name

_NEEDS = ("peerDependencies", "optionalDependencies", "dependencies")
_NAME_AND_VERSION = re.compile(r"(@?[^@]+)@([^(]*).*")
_OLD_PNPM_KEY = re.compile(r"/((?:@[^/]+/)?[^/@]+)/(\d[^_]*).*")
_YARN_LINE = re.compile(r'( *)"?([^\s"]+?)"?:?(?:,.*| +"?([^"]*)"?:?)?')
_LOCAL = ("workspace:", "link:", "file:", "portal:")


class JavaScriptPackaging(Packaging):
    def read(self, path: str, text: str) -> Manifest:
        name = base_name(path)
        if name == "package.json":
            return _package(loose_json(text))
        if name == "pnpm-workspace.yaml":
            return Manifest(members=strings(table(_yaml(text)).get("packages")))
        if name == "pnpm-lock.yaml":
            locked = _pnpm_lock(_yaml(text))
        elif name == "yarn.lock":
            locked = _yarn_lock(text)
        elif name == "bun.lock":
            locked = _bun_lock(loose_json(text))
        else:
            locked = _npm_lock(json.loads(text))
        return Manifest(locked=[each for each in locked if not each.version.startswith(_LOCAL)])

    def imported_names(self, imported: Import) -> Iterable[str]:
        return prefixes(imported.module, "/")


def _yaml(text: str) -> object:
    """The last document, with every value as a string."""
    import yaml

    try:
        documents = list(yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.YAMLError as error:
        raise ValueError("not valid YAML") from error
    return documents[-1] if documents else None


def _needs(package: object) -> dict[str, str]:
    return {name: str(asked) for key in _NEEDS for name, asked in table(package, key).items()}


def _package(document: dict[str, Any]) -> Manifest:
    for_development = table(document, "devDependencies")
    requires = {name: str(asked) for name, asked in for_development.items()} | _needs(document)
    workspaces = document.get("workspaces")
    members = strings(workspaces) or strings(table(workspaces).get("packages"))
    published = document.get("private") not in (True, "true")
    return Manifest(str(document.get("name", "")), requires, (), members, published)


def _npm_lock(document: object) -> Iterator[Locked]:
    for place, package in table(document, "packages").items():
        if "node_modules/" in place and "version" in table(package):
            name = place.rpartition("node_modules/")[2]
            yield Locked(name, str(package["version"]), list(_needs(package)))
    if table(document, "packages"):
        return
    holders = [document]  # the first format nests packages as they are installed
    for holder in holders:
        for name, package in table(holder, "dependencies").items():
            yield Locked(name, str(table(package).get("version")), list(table(package, "requires")))
            holders.append(package)


def _pnpm_lock(document: object) -> Iterator[Locked]:
    for key, package in (table(document, "snapshots") or table(document, "packages")).items():
        if match := _OLD_PNPM_KEY.fullmatch(key) or _NAME_AND_VERSION.fullmatch(key.lstrip("/")):
            yield Locked(match[1], match[2], list(_needs(package)))


def _bun_lock(document: object) -> Iterator[Locked]:
    for entry in table(document, "packages").values():
        if match := _NAME_AND_VERSION.fullmatch(next(iter(strings(entry)), "")):
            yield Locked(match[1], match[2], [name for part in entry for name in _needs(part)])


def _yarn_lock(text: str) -> Iterator[Locked]:
    """Yarn 1's own format and the YAML of later versions are indented alike."""
    if "\n<<<<<<< " in text:
        raise ValueError("it has a merge conflict")
    for block in re.split(r"\n(?=\S)", text):
        header, *lines = block.split("\n")
        named = _NAME_AND_VERSION.fullmatch(header.lstrip('"'))
        if not named or header.startswith("#") or named[2].startswith(_LOCAL):
            continue
        version, section, needs = "", "", []
        for match in filter(None, map(_YARN_LINE.fullmatch, lines)):
            indent, key, value = match.groups()
            if len(indent) == 2:
                section = key
                version = value if key == "version" else version
            elif section in _NEEDS:
                needs.append(key)
        yield Locked(named[1], version or "*", needs)

"""The outside packages whose versions a change alters, and the code that runs them."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from freshgraph.impact.model import Upgrade
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import is_lock_file
from freshgraph.index.packages import PackageUse, owner_of
from freshgraph.languages.base import Language
from freshgraph.languages.packaging import Manifest
from freshgraph.paths import ancestors, folder_of, within


class Route(NamedTuple):
    """One way in which our code runs an upgraded package."""

    chain: tuple[str, ...]  # packages, from the one that is imported to the upgraded one
    uses: list[PackageUse]  # in the head, tests included


class Upgraded(NamedTuple):
    row: Upgrade
    line: int  # where its file names it
    folder: str  # of the project that installs it
    routes: list[Route]  # shortest first; none for a tool, a plugin or a driver that nobody imports
    askers: set[str]  # the packages that the project asks for and that are this one or need it


class Upgrades(NamedTuple):
    packages: list[Upgraded]
    read: set[str]  # the changed manifests and lock files that were understood on both sides
    problems: dict[str, str]  # the others, each with its reason


def find_upgrades(base: CodeIndex, head: CodeIndex, paths: Iterable[str]) -> Upgrades:
    """A package that a lock file and a manifest below it both change is given by the lock file."""
    upgrades = Upgrades([], set(), {})
    projects: dict[tuple[str, Language], _Project] = {}
    changed = {path: language for path in paths if (language := owner_of(path))}
    for path in sorted(changed, key=lambda path: not head.packages.read(path).locked):
        before, after = base.packages.read(path), head.packages.read(path)
        if problem := head.packages.problems.get(path) or base.packages.problems.get(path):
            upgrades.problems[path] = problem
            continue
        upgrades.read.add(path)
        differences = _differences(before, after)
        if not differences:
            continue
        key = _project_folder(head, path, changed[path]), changed[path]
        project = projects.setdefault(key, _Project(base, head, *key))
        told = {
            each.row.name
            for each in upgrades.packages
            if not after.locked
            and changed[each.row.path] is changed[path]
            and head.packages.read(each.row.path).locked
            and within(path, each.folder)
        }
        for name, old, new in differences:
            if name not in told and name not in project.own:
                upgrades.packages.append(project.upgraded(name, old, new, path))
    upgrades.packages.sort(key=lambda each: (not each.row.direct, each.row.path, each.row.name))
    return upgrades


def _differences(before: Manifest, after: Manifest) -> list[tuple[str, str | None, str | None]]:
    """Each package with its old and new versions. Those that both sides have are left out."""
    old, new = _versions(before), _versions(after)
    rows = []
    for name in sorted(old.keys() | new.keys()):
        was, now = old.get(name, set()), new.get(name, set())
        if was != now:
            rows.append((name, _listed(was - now or was), _listed(now - was or now)))
    return rows


def _versions(manifest: Manifest) -> dict[str, set[str]]:
    versions: dict[str, set[str]] = {}
    for name, version, _ in manifest.locked:
        versions.setdefault(name, set()).add(version)
    return {name: {asked} for name, asked in manifest.requires.items()} | versions


def _listed(versions: set[str]) -> str | None:
    return ", ".join(sorted(versions)) or None


def _line_naming(text: str, name: str) -> int:
    spelling = re.escape(name).replace(r"\-", "[-_.]")
    match = re.search(rf"(?<![\w-]){spelling}(?![\w-])", text, re.IGNORECASE)
    return text.count("\n", 0, match.start()) + 1 if match else 1


def _project_folder(index: CodeIndex, path: str, language: Language) -> str:
    """The nearest folder with code in it, since a list of requirements may lie apart."""
    if language.is_manifest(path):
        return folder_of(path)
    code = index.languages.get(language, [])
    return next((f for f in ancestors(path) if any(within(each, f) for each in code)), "")


class _Project:
    """A folder that installs packages, with the code in it that no inner lock file governs."""

    def __init__(self, base: CodeIndex, head: CodeIndex, folder: str, language: Language) -> None:
        self._base, self._head, self._folder, self._language = base, head, folder, language

    def upgraded(self, name: str, old: str | None, new: str | None, path: str) -> Upgraded:
        chains = (chain for chain in self._chains(name) if chain[0] in self._uses)
        routes = [Route(chain, self._uses[chain[0]]) for chain in chains]
        importers = sorted({use.user.path for use in self._uses.get(name, ())})
        direct = bool(importers) or name in self._asked_for
        through = [route.chain[0] for route in routes if len(route.chain) > 1]
        row = Upgrade(name, old, new, path, direct, importers, through)
        line = _line_naming(self._head.text(path), name) if routes else 1
        askers = {chain[0] for chain in self._chains(name)} & self._asked_for
        return Upgraded(row, line, self._folder, routes, askers)

    def _chains(self, name: str) -> Iterator[tuple[str, ...]]:
        """For a package and each one that needs it, the shortest chain from there to it."""
        seen = {name}
        pending: list[tuple[str, ...]] = [(name,)]
        for chain in pending:  # it grows
            yield chain
            for dependent in sorted(self._needed_by.get(chain[0], set()) - seen):
                seen.add(dependent)
                pending.append((dependent, *chain))

    @cached_property
    def own(self) -> set[str]:
        packages = (*self._base.packages.own, *self._head.packages.own)
        return {
            each.name
            for each in packages
            if each.language is self._language
            and self._head.kind(each.path) not in ("vendored", "test")
        }

    @cached_property
    def _manifests(self) -> list[Manifest]:
        """Those of both sides that lie in the folder or above it."""
        return [
            side.packages.read(path)
            for side in (self._base, self._head)
            for path, language in side.packages.files.items()
            if language is self._language
            and (self._governs(path) or within(self._folder, folder_of(path)))
        ]

    @cached_property
    def _asked_for(self) -> set[str]:
        return {name for manifest in self._manifests for name in manifest.requires}

    @cached_property
    def _needed_by(self) -> dict[str, set[str]]:
        needed_by: dict[str, set[str]] = {}
        for package in (each for manifest in self._manifests for each in manifest.locked):
            needed_by.setdefault(package.name, set())
            for name in package.requires:
                needed_by.setdefault(name, set()).add(package.name)
        return needed_by

    @cached_property
    def _uses(self) -> dict[str, list[PackageUse]]:
        paths = list(filter(self._governs, self._head.languages.get(self._language, [])))
        return self._head.packages.uses(paths, {*self._asked_for, *self._needed_by} - self.own)

    def _governs(self, path: str) -> bool:
        return within(path, self._folder) and not path.startswith(self._apart)

    @cached_property
    def _apart(self) -> tuple[str, ...]:
        """The folders inside this one that have a lock file of their own."""
        return tuple(
            f"{folder_of(path)}/"
            for path, language in self._head.packages.files.items()
            if language is self._language
            and is_lock_file(path)
            and not within(self._folder, folder_of(path))
        )

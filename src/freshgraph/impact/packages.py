"""Which of a repository's own packages a change edits, and which depend on those."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from freshgraph import engine
from freshgraph.impact.model import Affected, Package
from freshgraph.impact.upgrades import Upgraded
from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.packages import OwnPackage, owner_of
from freshgraph.languages.registry import language_of
from freshgraph.paths import ancestors, folder_of, join, within

_ORDER = ("removed", "added", "changed", "affected")


def find_packages(
    base: CodeIndex,
    head: CodeIndex,
    paths: Sequence[str],
    affected: Iterable[Affected],
    upgrades: Iterable[Upgraded],
) -> list[Package]:
    """Nothing for a repository of one package. `paths` are the changed files."""
    after = _listed(head)
    before = _listed(base) if any(map(owner_of, paths)) else after
    if len({package.folder for package in (*before, *after)}) < 2:
        return []
    reached = _Reached(head, after)
    reached.add_changes(paths, {package.path for package in before})
    reached.add_users(affected)
    reached.add_upgrades(upgrades)
    reached.add_shared_settings(paths)
    reached.add_declared_dependents()
    rows = list(reached.rows.values())
    for package in before:
        if package.path not in head.files:
            rows.append(Package(package.name, package.folder or ".", "removed"))
    return sorted(
        rows, key=lambda row: (_ORDER.index(row.change), row.evidence != "used", row.path)
    )


def every_package(index: CodeIndex) -> list[Package]:
    """For when there is no base to compare with."""
    packages = _listed(index)
    if len({package.folder for package in packages}) < 2:
        return []
    return [Package(package.name, package.folder or ".", "affected") for package in packages]


def _listed(index: CodeIndex) -> list[OwnPackage]:
    """The members of workspaces, and other packages that are no fixture, example or mere root."""
    packages = []
    for package in index.packages.own:
        if not index.ws.settings.in_scope(package.path):
            continue
        if _is_bare_root(index, package):
            continue
        roots = index.packages.workspace_of(package)
        if any(index.kind(path) == "source" for path in (package.path, *roots)):
            packages.append(package)
    return packages


def _is_bare_root(index: CodeIndex, package: OwnPackage) -> bool:
    """Whether a manifest only holds a workspace together, with no sources of its own."""
    language, folder = package.language, package.folder
    names = (*language.manifests, *language.workspace_files)
    if not any(index.packages.read(join(folder, name)).members for name in names):
        return False
    others = (each.folder for each in index.packages.own if not within(folder, each.folder))
    inner = tuple(f"{other}/" for other in others)
    return not any(
        within(path, folder)
        and not path.startswith(inner)
        and not file_kinds.is_script(path)
        and index.is_shipped(path)
        for path in index.languages.get(language, ())
    )


class _Reached:
    def __init__(self, head: CodeIndex, packages: list[OwnPackage]) -> None:
        self._head, self._packages = head, packages
        self._by_folder: dict[str, list[OwnPackage]] = {}
        for package in packages:
            self._by_folder.setdefault(package.folder, []).append(package)
        self.rows: dict[OwnPackage, Package] = {}
        # Those whose dependents can tell the difference, which an edit to a test is not.
        self._contagious: dict[OwnPackage, None] = {}

    def add_changes(self, paths: Iterable[str], old_manifests: set[str]) -> None:
        for path in paths:
            package = self._around(path)
            if package is None or self._is_shared(path, package):
                continue
            row = Package(package.name, package.folder or ".", "changed")
            self.rows[package] = (
                row if package.path in old_manifests else replace(row, change="added")
            )
            if self._head.kind(path) != "test" and not file_kinds.is_inert(path):
                self._contagious[package] = None

    def add_users(self, affected: Iterable[Affected]) -> None:
        for row in affected:
            package = self._around(row.path)
            if package is None or row.relation == "mentions":
                continue
            steps = (self._source_of(step) for step in row.via)
            via = [name for name in dict.fromkeys(steps) if name != package.name]
            self._add(package, via, used=True)

    def add_upgrades(self, upgrades: Iterable[Upgraded]) -> None:
        for upgraded in upgrades:
            name, language = upgraded.row.name, owner_of(upgraded.row.path)
            for package in self._packages:
                if package.language is not language or not within(package.folder, upgraded.folder):
                    continue
                askers = upgraded.askers & self._head.packages.read(package.path).requires.keys()
                if askers:
                    self._add(package, [name] if name in askers else [min(askers), name], False)

    def add_shared_settings(self, paths: Iterable[str]) -> None:
        """The settings at the root of a workspace apply to each of its members."""
        settings = [
            path
            for path in paths
            if (file_kinds.is_configuration(path) or engine.is_resolution_input(path))
            and not file_kinds.is_inert(path)
            and (self._around(path) is None or owner_of(path) is None)
        ]
        for package in self._packages if settings else ():
            roots = set(map(folder_of, self._head.packages.workspace_of(package)))
            for path in settings:
                if folder_of(path) in roots and owner_of(path) in (None, package.language):
                    self._add(package, [path], used=False)

    def add_declared_dependents(self) -> None:
        pending = list(self._contagious)
        for needed in pending:  # it grows
            for package in self._packages:
                asked_for = self._head.packages.read(package.path).requires
                if package.language is needed.language and needed.name in asked_for:
                    is_new = package not in self._contagious
                    self._add(package, [needed.name, *self.rows[needed].via], used=False)
                    if is_new:
                        pending.append(package)

    def _add(self, package: OwnPackage, via: list[str], used: bool) -> None:
        row = Package(package.name, package.folder or ".", "affected", via, "declared")
        self.rows.setdefault(package, replace(row, evidence="used") if used else row)
        self._contagious[package] = None

    def _around(self, path: str) -> OwnPackage | None:
        """The innermost package; of several in one folder, that of the file's language."""
        language = owner_of(path) or language_of(path)
        for folder in ancestors(path):
            if packages := self._by_folder.get(folder):
                alike = (each for each in packages if each.language.platform == language.platform)
                return next(alike, packages[0])
        return None

    def _is_shared(self, path: str, package: OwnPackage) -> bool:
        """Whether a file lies in a package only because that is at the repository's root."""
        if package.folder:
            return False
        return file_kinds.is_inert(path) or file_kinds.is_lock_file(path)

    def _source_of(self, step: str) -> str:
        """The package of a step in a chain: ours, or an upgraded one; otherwise its file."""
        path, _, name = step.partition("::")
        if owner_of(path) and language_of(path).level != "full":
            return name
        package = self._around(path)
        return package.name if package else path

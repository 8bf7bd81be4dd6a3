"""The packages of one tree: its own, from their manifests, and who imports those from outside."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from freshgraph.languages.base import Language
from freshgraph.languages.packaging import Manifest, Packaging
from freshgraph.languages.program import Program
from freshgraph.languages.registry import LANGUAGES, language_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import Import
from freshgraph.paths import ancestors, folder_of, join


class OwnPackage(NamedTuple):
    name: str
    folder: str
    path: str  # of its manifest
    language: Language


class PackageUse(NamedTuple):
    """Code that uses an outside package, or only imports it."""

    user: Symbol
    line: int
    kind: str  # "uses" or "imports"


def owner_of(path: str) -> Language | None:
    """The language whose package managers read this file, if any."""
    return _owner_by_ending("/".join(path.rsplit("/", 2)[-2:]))


@lru_cache(maxsize=65_536)
def _owner_by_ending(ending: str) -> Language | None:
    match = _package_files().search(f"/{ending}")
    return LANGUAGES[int(match.lastgroup[1:])] if match and match.lastgroup else None


@cache
def _package_files() -> re.Pattern[str]:
    numbered = enumerate(language.package_files for language in LANGUAGES)
    options = "|".join(f"(?P<n{number}>{pattern})" for number, pattern in numbered if pattern)
    return re.compile(f"/(?:{options})$")


class Packages:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._packaging: dict[Language, Packaging] = {}
        self._read: dict[str, Manifest] = {}
        self._published: dict[tuple[str, Language], bool] = {}
        self.problems: dict[str, str] = {}  # of the files read so far that are invalid

    def packaging(self, language: Language) -> Packaging:
        if language not in self._packaging:
            self._packaging[language] = language.packaging(self._program)
        return self._packaging[language]

    def read(self, path: str) -> Manifest:
        """What a manifest or lock file says; nothing if it is absent or invalid."""
        if path not in self._read:
            self._read[path] = Manifest()
            language = owner_of(path)
            if language and path in self._program.files:
                try:
                    text = self._program.text(path)
                    self._read[path] = self.packaging(language).read(path, text)
                except (ValueError, RecursionError) as error:
                    self.problems[path] = f"it cannot be read: {error}"
        return self._read[path]

    @cached_property
    def files(self) -> dict[str, Language]:
        """Every manifest and lock file, with its language."""
        candidates = (path for path in self._program.files if "node_modules/" not in path)
        return {path: language for path in candidates if (language := owner_of(path))}

    # Our own packages

    @cached_property
    def own(self) -> list[OwnPackage]:
        """Each manifest that names a package, whatever that is for."""
        paths = [path for path, language in self.files.items() if language.is_manifest(path)]
        self._program.texts(paths)
        named = (path for path in paths if self.read(path).name)
        return [OwnPackage(self.read(p).name, folder_of(p), p, self.files[p]) for p in named]

    def workspace_of(self, package: OwnPackage) -> list[str]:
        """The files that list a package as a member of their workspace."""
        roots = []
        for folder in ancestors(package.folder):
            for name in (*package.language.manifests, *package.language.workspace_files):
                patterns = self.read(join(folder, name)).members
                if _is_member(package.folder, folder, list(patterns)):
                    roots.append(join(folder, name))
        return roots

    def is_published(self, path: str) -> bool:
        """Whether the project around a source file is one that others can depend on."""
        key = folder_of(path), language_of(path)
        if key not in self._published:
            self._published[key] = self._guess_published(path)
        return self._published[key]

    def _guess_published(self, path: str) -> bool:
        language = language_of(path)
        packaging = self.packaging(language)
        for folder in ancestors(path):
            manifests = self._program.manifests_in(folder, *language.manifests)
            verdicts = {self.read(each).published for each in manifests}
            if verdicts - {None}:
                return False not in verdicts
            if verdicts:
                return not packaging.is_application(folder)
        return not packaging.is_application("")

    # Outside packages

    def uses(self, paths: list[str], known: set[str]) -> dict[str, list[PackageUse]]:
        """What these files of one language do with each of the `known` packages."""
        if not paths:
            return {}
        packaging = self.packaging(language_of(paths[0]))
        providers = _providers(packaging, known)
        uses: dict[str, list[PackageUse]] = {}
        self._program.load(paths)
        for path in paths:
            outline = self._program.outline(path)
            for imported in outline.imports:
                names = packaging.imported_names(imported)
                packages = next((providers[name] for name in names if name in providers), [])
                if packages and not self._is_ours(path, imported):
                    found = list(self._through_import(path, imported))
                    for package in packages:
                        uses.setdefault(package, []).extend(found)
            if not packaging.NEEDS_IMPORT:
                for package, use in self._without_import(path, providers):
                    uses.setdefault(package, []).append(use)
        return uses

    def _is_ours(self, path: str, imported: Import) -> bool:
        module = self._program.resolver(path).module(path, imported)
        return module is not None and not module.guessed

    def _through_import(self, path: str, imported: Import) -> Iterator[PackageUse]:
        names = self._program.names(path)
        users = [(each, use) for each, use in names.uses_of(imported.bound) if not use.receiver]
        for definition, use in users:
            yield PackageUse(Symbol(path, definition), use.line, "uses")
        if not users:  # it is imported for its side effects, for all of its names, or to pass on
            holder = next(iter(names.named(imported.scope)), names.outline.module)
            yield PackageUse(Symbol(path, names.outline.holder(holder)), imported.line, "imports")

    def _without_import(
        self, path: str, providers: Mapping[str, list[str]]
    ) -> Iterator[tuple[str, PackageUse]]:
        for definition in self._program.outline(path).code():
            for name in sorted(providers.keys() & definition.names):
                if not self._program.lookup(path, definition, name).found:
                    use = PackageUse(
                        Symbol(path, definition), definition.uses_of(name)[0].line, "uses"
                    )
                    yield from ((package, use) for package in providers[name])


def _is_member(folder: str, root: str, patterns: list[str]) -> bool:
    """The last pattern that fits decides, and one that starts with `!` leaves a folder out."""
    for pattern in reversed(patterns):
        whole = join(root, pattern.lstrip("!"))
        same_depth = "**" in whole or whole.count("/") == folder.count("/")
        if same_depth and fnmatchcase(folder, whole):
            return not pattern.startswith("!")
    return False


def _providers(packaging: Packaging, packages: set[str]) -> dict[str, list[str]]:
    """By the name that code imports, the packages that most likely provide it."""
    ranked: dict[str, dict[int, list[str]]] = {}
    for package in sorted(packages):
        for rank, name in enumerate(packaging.import_names(package)):
            ranked.setdefault(name, {}).setdefault(min(rank, 1), []).append(package)
    return {name: by_rank[min(by_rank)] for name, by_rank in ranked.items()}

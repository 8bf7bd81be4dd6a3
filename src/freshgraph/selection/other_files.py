"""The tests that depend on a file that is not followed as code: data, templates and settings."""

import re
from functools import cached_property
from typing import NamedTuple

from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.packages import owner_of
from freshgraph.languages.base import Language
from freshgraph.languages.registry import LANGUAGES, NO_LANGUAGE
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.paths import ancestors, base_name, folder_of, stem_of, within
from freshgraph.selection.path_mentions import PathMentions
from freshgraph.selection.static import StaticReach, union

_MOST_PEERS = 200  # data files that are searched for the name of another


class Dependents(NamedTuple):
    tests: int  # those that are seen to depend on it
    project: int = 0  # those that only stand near it
    cause: str = "nothing tells which tests depend on it"  # why `project` is selected


class PackageChange(NamedTuple):
    """An outside package that is added, removed or upgraded."""

    name: str
    path: str  # of the manifest or the lock file
    folder: str  # of the project that installs it
    is_new: bool
    importers: set[str]  # the files that import it, or import a package that needs it
    askers: set[str]  # the project's direct dependencies that are this package or need it
    unimported: set[str]  # those of the askers that no file imports


class OtherFiles:
    def __init__(self, static: StaticReach, head: CodeIndex) -> None:
        self._static, self._base, self._head = static, static.index, head
        self._importing: dict[tuple[str, Language], set[str]] = {}
        self.opening: dict[
            str, list[Symbol]
        ] = {}  # for each file, the code that is seen to open it
        self.packages_read: set[str] = set()  # the files whose packages are dealt with one by one

    def dependents(self, path: str) -> Dependents:
        static, language = self._static, self._head.language(path)
        if file_kinds.is_inert(path):
            return Dependents(static.naming(path))
        is_test_data = bool(file_kinds.test_folder_of(path))
        owner = file_kinds.configured_language(path)
        if owner and (not is_test_data or static.inside(folder_of(path))):
            return self._of_settings(path, owner)
        if owning := self._tests_named_like(path):
            return Dependents(owning | static.naming(path))
        mask, are_known = self.readers(path)
        if language.is_code and language.platform in _FOLLOWED_PLATFORMS:
            return Dependents(mask | static.of(path, MODULE))  # who loads it is blind from there on
        if not is_test_data and file_kinds.is_asset(path):
            return Dependents(mask | (static.browsing if file_kinds.is_served(path) else 0))
        if not is_test_data and (language.runs_apart or file_kinds.is_deployment(path)):
            return Dependents(mask | static.from_outside(path))
        if file_kinds.is_environment(path):
            mask |= static.loading_environment
        if are_known and not language.is_code:
            return Dependents(mask | self._unread_tests(path))
        if language.is_code:
            return Dependents(
                mask, self._of_basic_code(path), "its language is not analysed in full"
            )
        return Dependents(mask, self.nearby(path))

    def _of_basic_code(self, path: str) -> int:
        static, language = self._static, self._head.language(path)
        if file_kinds.test_folder_of(path):  # other projects' tests may share this helper
            return self.nearby(path) | static.unread(path) & static.on_platform(language.platform)
        if static.projects.is_of_own_language(path) and not language.is_native:
            return self._of_project_in(static.projects.around(path), language)
        return self.of_project(path)

    def built_on(self, test: str) -> int:
        """The tests that may inherit from a test file in a basic language, or call into it."""
        static, index, files = self._static, self._base, [test]
        language = index.language(test)
        if test not in index.files or not language.is_code:
            return 0
        for file in files:  # it grows
            defined = (each.short for each in index.outline(file).code() if not each.parent)
            users = {
                user for word in (stem_of(file), *defined) for user in index.mentions.using(word)
            }
            near = (user for user in users if index.language(user).platform == language.platform)
            files += sorted(set(filter(index.looks_like_test, near)).difference(files))
        loading = union(static.reach.of(file, MODULE) for file in files) & static.reach.everything
        return loading & ~static.unread_tests | loading & static.unread(test)

    def of_package(self, package: PackageChange) -> Dependents:
        static, language = self._static, file_kinds.configured_language(package.path) or NO_LANGUAGE
        rules = language.selection_rules(self._head)
        unimported = [n for n in package.unimported if not re.fullmatch(rules.OTHER_TOOLS, n)]
        importers, project = package.importers, 0
        is_tool = any(re.fullmatch(rules.TEST_TOOLS, name) for name in package.askers)
        if is_tool or (unimported and rules.LOADS_PACKAGES_BY_NAME and not package.is_new):
            project = self._of_project_in(package.folder, language)
        elif not importers and not package.is_new and (unimported or not package.askers):
            importers = self._importing_packages(package.folder, language)  # any may need it
        mask = union(static.of(path, MODULE) for path in importers)
        return Dependents(mask, project, "tests may use it without an import")

    def _importing_packages(self, folder: str, language: Language) -> set[str]:
        """The files of a project that import any outside package."""
        if (folder, language) not in self._importing:
            index = self._base
            paths = [path for path in index.languages.get(language, ()) if within(path, folder)]
            index.load(paths)
            self._importing[folder, language] = {
                path
                for path in paths
                for each in index.outline(path).imports
                if (name := language.outside_package(each)) and not language.is_standard(name)
                if not index.import_files(path, each)
            }
        return self._importing[folder, language]

    def _of_project_in(self, folder: str, language: Language) -> int:
        static = self._static
        tests = static.of_project(folder)
        if not language.is_native:
            tests &= static.on_platform(language.platform)
        return tests | static.from_outside(f"{folder}/" if folder else "")

    def of_project(self, path: str) -> int:
        static = self._static
        return static.of_project(static.projects.around(path)) | static.from_outside(path)

    def nearby(self, path: str) -> int:
        """The tests that may use a file though nothing names it: those of its folder or project."""
        static = self._static
        if test_folder := file_kinds.test_folder_of(path):
            for folder in ancestors(path):
                if mask := static.inside(folder):
                    return mask
                if folder == folder_of(test_folder):
                    break
        return self.of_project(path)

    def readers(self, path: str) -> tuple[int, bool]:
        """The tests that reach code that opens a file, or opens one that includes it.

        Also whether each of the files at the top of those chains is accounted for.
        """
        static, mask, are_known, files = self._static, 0, True, [path]
        for file in files:
            is_old = file in self._base.files
            readers = (static.paths if is_old else self._new_paths).readers(file)
            linked = self._linked_to(file) if is_old else []
            mask |= static.of_readers(file, [*readers.symbols, *linked])
            self.opening.setdefault(path, []).extend(dict.fromkeys([*linked, *readers.naming]))
            mask |= static.reach.of(file, MODULE) & static.reach.everything
            including = _including(self._base if is_old else self._head, file, self._pages)
            if any(map(_is_settings, including)) or not (including or readers.are_known):
                are_known = False
            files += [
                other for other in including if other not in files and not _is_settings(other)
            ]
        return mask, are_known

    def _linked_to(self, path: str) -> list[Symbol]:
        """The code that imports a file, or has a framework render it."""
        if self._base.language(path).name:
            return []
        whole = Symbol(path, self._base.outline(path).module)
        users = (each.source for each in self._base.references_to(whole, graph=False))
        return [user for user in users if file_kinds.is_code(user.path)]

    @cached_property
    def _new_paths(self) -> PathMentions:
        return PathMentions(self._head)

    @cached_property
    def _pages(self) -> list[str]:
        paths = {*self._base.visible.files, *self._head.visible.files}
        return sorted(p for p in paths if file_kinds.is_template(p) or file_kinds.is_style(p))

    def _tests_named_like(self, path: str) -> int:
        """The tests that own a snapshot or a folder of data, as `a.test/` belongs to `a.test`."""
        if not file_kinds.is_snapshot(path) and not file_kinds.test_folder_of(path):
            return 0
        names = path.split("/") if file_kinds.is_snapshot(path) else path.split("/")[:-1]
        stems = set(map(stem_of, names))
        beside = (test for folder in ancestors(path) for test in self._base.folders.get(folder, ()))
        return self._static.bits(test for test in beside if stem_of(test) in stems)

    def _unread_tests(self, path: str) -> int:
        """The tests near a file whose strings are not known, so that they may name it too."""
        unread = self._static.unread(path)
        return unread & self.nearby(path) if unread else 0

    def _of_settings(self, path: str, language: Language) -> Dependents:
        mask = self._static.naming(path)
        if not self._changes_settings(path, language):
            return Dependents(mask)
        folder = folder_of(path)
        is_manifest = language.is_manifest(path) or file_kinds.marks_project(path)
        if language.is_native or not (is_manifest or self._holds_code(folder, language)):
            folder = self._static.projects.around(path)
        cause = "it sets how code is built or tested"
        if file_kinds.is_build_logic(path):
            folder = ""
        return Dependents(mask, self._of_project_in(folder, language), cause)

    def _changes_settings(self, path: str, language: Language) -> bool:
        """Whether tests can notice a change in the file, beside the versions of its packages."""
        if self._base is self._head or (owner_of(path) and path not in self.packages_read):
            return True
        if file_kinds.is_lock_file(path):
            return path not in self.packages_read
        rules, name = language.selection_rules(self._head), base_name(path)
        old, new = (rules.test_settings(name, side.text(path)) for side in (self._base, self._head))
        return old != new

    def _holds_code(self, folder: str, language: Language) -> bool:
        return any(within(path, folder) for path in self._base.languages.get(language, ()))


_FOLLOWED_PLATFORMS = {language.platform for language in LANGUAGES if language.level == "full"}


def _is_settings(path: str) -> bool:
    return not file_kinds.is_lock_file(path) and bool(file_kinds.configured_language(path))


def _including(index: CodeIndex, path: str, pages: list[str]) -> list[str]:
    """The templates, style sheets, data and settings that name a file."""
    if file_kinds.is_template(path) or file_kinds.is_asset(path):
        others = [page for page in pages if page in index.files]
    else:
        ending = f".{path.rpartition('.')[2]}"
        beside = index.folders.get(folder_of(path), ())
        others = [other for other in beside if other.endswith(ending)][:_MOST_PEERS]
        for folder in ancestors(path):
            others += filter(_is_settings, index.folders.get(folder, ()))
    stem = stem_of(path)
    pattern = rf"(?<![\w.-]){re.escape(base_name(path))}(?![\w.-])"
    if file_kinds.is_template(path):  # some engines include a template without its extension
        pattern += rf"|(?:{{{{>|include|extends)\W+(?:[\w./-]*/)?{re.escape(stem)}(?![\w./-])"
    texts = zip(others, index.texts(others), strict=True)
    return [p for p, text in texts if p != path and stem in text and re.search(pattern, text)]

"""The projects of a tree, and which of them a test in a basic language can get to.

The imports of such a test are not followed. But a project must name another to use it: in its build
files, or by a path in its code. Any such mention counts, so no build tool's syntax has to be known.
"""

import re
from collections.abc import Container
from functools import cached_property

from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import LANGUAGES
from freshgraph.paths import ancestors, base_name, folder_of, within

_MANIFESTS = {name for language in LANGUAGES for name in language.manifests}
_MEMBER_LISTS = {name for language in LANGUAGES for name in language.workspace_files}
_OWN_NAME = re.compile(r"(?i)\b(?:name|app|artifactId|PackageId)\b\W+([\w./-]+)")
_PATH_STEP = re.compile(r"[/\\]([\w.-]+)|(?<![\w.-])([\w.-]+)(?=[/\\])")
# With one of these, a project's tests may drive any program.
_DRIVER = re.compile(
    r"(?i)capybara|cuprite|dusk|panther|playwright|puppeteer|selenium|testcontainers|wallaby|watir"
)


class Projects:
    """A project is a folder with a manifest. The root always counts as one."""

    def __init__(self, index: CodeIndex) -> None:
        self._index = index
        self._named: dict[str, set[str]] = {}
        self._used: dict[str, set[str]] = {}

    def of(self, path: str) -> str:
        return _innermost(self._manifests, path)

    def around(self, path: str) -> str:
        """The project whose tests may use a file unseen. A native library serves the one around."""
        return _innermost(self._not_native, path)

    def is_of_own_language(self, path: str) -> bool:
        """Whether the manifest of a file's project is one for the file's language."""
        manifests = self._manifests.get(self.around(path), ())
        return self._index.language(path) in map(file_kinds.configured_language, manifests)

    def can_reach(self, test: str, path: str) -> bool:
        own = self.of(test)
        # Projects that lie in one another need not name each other.
        if within(path, own) or within(test, self.of(path)) or file_kinds.is_build_logic(path):
            return True
        if self._index.language(test).runs_apart:
            return True
        return any(within(path, project) for project in self._all_used_by(own))

    def _all_used_by(self, project: str) -> set[str]:
        if project not in self._used:
            used = [project]
            for each in used:  # it grows
                used += self._named_by(each).difference(used)
            drives = any(_DRIVER.search(self._build_text(each)) for each in used)
            # Tests with no code to test must be for a program that they call from outside.
            has_code = any(self._has_source(each) for each in used)
            self._used[project] = set(used) if has_code and not drives else {""}
        return self._used[project]

    def _has_source(self, project: str) -> bool:
        index, code = self._index, self._code.get(project, ())
        return any(not (index.looks_like_test(path) or index.is_test(path)) for path in code)

    def _named_by(self, project: str) -> set[str]:
        if project not in self._named:
            build_text = self._build_text(project)
            texts = self._index.texts(self._code.get(project, []))
            steps = {a or b for text in texts for a, b in _PATH_STEP.findall(text)}
            # A build file may also take every project in a folder, as with `packages/*`.
            globbed = set(re.findall(r"([\w.-]+)[/\\]\*", build_text))
            self._named[project] = {
                other
                for other, name in self._names.items()
                if name.search(build_text)
                or base_name(other) in steps
                or globbed.intersection(map(base_name, ancestors(other)))
                or (project and within(other, project))
            }
        return self._named[project]

    def _build_text(self, project: str) -> str:
        """Its own build files, and those that it may inherit."""
        paths = [
            path
            for path in self._build_files
            if within(project, folder_of(path)) or file_kinds.is_build_logic(path)
        ]
        return "\n".join(self._index.texts(paths))

    @cached_property
    def _names(self) -> dict[str, re.Pattern[str]]:
        """What others may call each project: by its folder, its manifest, or the name in that."""
        names = {}
        for project, paths in self._manifests.items():
            stems = (base_name(path).rpartition(".")[0] for path in paths if _has_own_name(path))
            declared = (_OWN_NAME.search(text) for text in self._index.texts(paths))
            spellings = {base_name(project), *stems, *(match[1] for match in declared if match)}
            # Build tools spell one name as `core-data`, `core_data` and `coreData`.
            options = ("[-_]?".join(map(re.escape, re.split("[-_]", each))) for each in spellings)
            names[project] = re.compile(f"(?i:{'|'.join(options)})(?![a-z])")
        names.pop("", None)
        return names

    @cached_property
    def _build_files(self) -> list[str]:
        paths = filter(file_kinds.configured_language, self._index.files)
        return [path for path in paths if base_name(path) not in _MEMBER_LISTS]

    @cached_property
    def _manifests(self) -> dict[str, list[str]]:
        manifests: dict[str, list[str]] = {}
        for path in self._index.files:
            if base_name(path) in _MANIFESTS or file_kinds.marks_project(path):
                manifests.setdefault(folder_of(path), []).append(path)
        return manifests

    @cached_property
    def _not_native(self) -> set[str]:
        return {
            project
            for project, paths in self._manifests.items()
            for language in map(file_kinds.configured_language, paths)
            if not (language and language.is_native)
        }

    @cached_property
    def _code(self) -> dict[str, list[str]]:
        code: dict[str, list[str]] = {}
        for path in filter(file_kinds.is_code, self._index.visible.files):
            if not file_kinds.configured_language(path):
                code.setdefault(self.of(path), []).append(path)
        return code


def _innermost(projects: Container[str], path: str) -> str:
    return next((folder for folder in ancestors(path) if folder in projects), "")


def _has_own_name(manifest: str) -> bool:
    """Whether the file is named after its project, and not by a tool's fixed name."""
    return file_kinds.marks_project(f"_{base_name(manifest)}")

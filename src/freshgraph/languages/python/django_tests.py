"""What Django runs for a test, though the test names none of it.

Every test of a Django project waits for its set-up, which only loads modules. A test that goes on
to use the ORM, a client or a template may run any part of the application.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from freshgraph.languages.nodes import AT_IMPORT, EVERY, CallGraph, Node
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE, Import
from freshgraph.paths import ancestors, base_name, folder_of, nearest, stem_of
from freshgraph.text import word_set

SETUP: Node = ("", "django set-up")
_APPLICATION: Node = ("", "django application")
_COMMANDS: Node = ("", "django commands")

_WORDS = ("django", "rest_framework")
_PACKAGES = re.compile(r"(?:\w*django\w*|rest_framework\w*|channels|ninja|wagtail)\b")
# These parts call no code of the project.
_SELF_CONTAINED = re.compile(
    r"django\.(?:conf(?!\.urls)|core\.(?:exceptions|validators)|utils(?!\.module_loading)"
    r"|core\.checks|test\.runner"
    r"|test\.(?:utils\.)?(?:SimpleTestCase|override_settings|modify_settings|tag))\b"
)
_SETTING = re.compile(r"django\.conf\.settings\.(\w+)")
_LOADED_AT_SETUP = word_set("admin apps models settings templatetags urls")
# The classes and functions that these settings name run before the first test.
_USED_AT_SETUP = word_set("LOGGING LOGGING_CONFIG TEST_RUNNER")
_RUN_COMMANDS = word_set(
    "ManagementUtility call_command execute_from_command_line get_commands load_command_class"
)
# What test cases and pytest-django offer a test without an import.
_ATTRIBUTES = word_set("async_client client django_db")
_FIXTURES = word_set("""
    admin_client admin_user async_client client db django_db_blocker django_db_setup
    django_user_model live_server transactional_db
""")


class DjangoTests:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._bound: dict[str, dict[str, str]] = {}

    @cached_property
    def roots(self) -> set[str]:
        """The folders of the projects that use Django."""
        program = self._program
        projects = program.from_paths(_project_folders)
        is_root: dict[str, bool] = {}
        # The first import settles it, so that edits to other files leave the inputs alone.
        for folder in sorted({f for word in _WORDS for f in program.mentions.folders_using(word)}):
            if projects[folder] in is_root:
                continue
            for path, imported in self._imports_in(program.folders[folder]):
                is_outside = not program.import_files(path, imported)
                if is_outside or imported.module.startswith("django."):
                    is_root[projects[folder]] = is_outside  # not in Django's own repository
                    break
        return set(filter(is_root.get, is_root))

    def add_edges(self, graph: CallGraph) -> None:
        graph.edge(_COMMANDS, _APPLICATION)
        graph.edge(_APPLICATION, SETUP)
        for path in self._modules:
            is_command = "/management/commands/" in f"/{path}"
            graph.edge(_COMMANDS if is_command else _APPLICATION, (path, EVERY))
            if path in self._settings or base_name(path) == "apps.py":
                for definition in self._program.outline(path).code():
                    graph.edge(SETUP, (path, AT_IMPORT + definition.name))
                    if definition.name in _USED_AT_SETUP:
                        graph.edge(SETUP, (path, definition.name))
            elif _LOADED_AT_SETUP.intersection(_last_names(path)):
                graph.edge(SETUP, (path, AT_IMPORT + MODULE))
            for check in self._system_checks(path):
                graph.edge(SETUP, (path, check))

    def _system_checks(self, path: str) -> Iterator[str]:
        """They run before the first test. Django demands that each take any keyword."""
        if not self._program.mentions.uses(path, "checks"):
            return
        outline = self._program.outline(path)
        if any(_full_name(each).startswith("django.core.checks") for each in outline.imports):
            for each in outline.code():
                if each.kind == "function" and any(p.kind == "keywords" for p in each.parameters):
                    yield each.name

    def of_import(self, path: str, imported: Import) -> Iterator[Node]:
        """For an import from outside."""
        if not _PACKAGES.match(imported.module):
            return
        yield SETUP
        # A name that the file does not use is passed on to files that hide where it is from.
        is_used = any(self._program.names(path).uses_of(imported.bound))
        if not is_used and not _SELF_CONTAINED.match(_full_name(imported)):
            yield _APPLICATION

    def of_code(self, symbol: Symbol) -> Iterator[Node]:
        path, definition = symbol
        if _RUN_COMMANDS.intersection([*definition.names, *definition.attributes]):
            yield _COMMANDS
        if self._program.looks_like_test(path) and self.roots.intersection(ancestors(path)):
            asked = [*definition.strings, *(each.name for each in definition.parameters)]
            if _FIXTURES.intersection(asked) or _ATTRIBUTES.intersection(definition.attributes):
                yield _APPLICATION
        for name in self._names_used(symbol):
            if setting := _SETTING.match(name):
                yield from ((other, setting[1]) for other in self._settings)
            elif _PACKAGES.match(name) and not _SELF_CONTAINED.match(name):
                yield _APPLICATION

    def _names_used(self, symbol: Symbol) -> Iterator[str]:
        """The full names of what a definition uses from Django, and of its outside bases."""
        path, definition = symbol
        yield from (self._program.outside_name(symbol, base) for base in definition.bases)
        if path not in self._bound:
            self._bound[path] = {
                each.bound: each.bound if each.has("root") else _full_name(each)
                for each in self._program.outline(path).imports
                if _PACKAGES.match(each.module) and not self._program.import_files(path, each)
            }
        bound = self._bound[path]
        if bound.keys().isdisjoint(definition.names):
            return
        uses = [use for use in definition.uses if use.kind != "type"]
        qualifiers = {(use.receiver, use.line) for use in uses}
        for use in uses:
            root, dot, rest = use.chain.partition(".")
            root = root.removesuffix("()")
            if root in bound and (use.chain, use.line) not in qualifiers:
                yield bound[root] + dot + rest

    def _imports_in(self, paths: Iterable[str]) -> Iterator[tuple[str, Import]]:
        """The imports of Django and of packages built on it, each with its file."""
        program = self._program
        for path in paths:
            is_python = program.language(path).name == "python"
            if is_python and any(program.mentions.uses(path, word) for word in _WORDS):
                imports = program.outline(path).imports
                yield from ((path, each) for each in imports if _PACKAGES.match(each.module))

    @cached_property
    def _modules(self) -> list[str]:
        """What Django may find by itself: the modules of each package that imports it."""
        program = self._program
        imports = self._imports_in(program.mentioning(_WORDS, "manage.py"))
        importers = {path for path, each in imports if not program.import_files(path, each)}
        packages = {folder_of(path) for path in importers} - self.roots
        return [
            path
            for path in program.visible.files
            if path.endswith(".py") and base_name(path) != "manage.py" and not program.is_test(path)
            if path in importers
            or path in self._settings
            or packages.intersection(ancestors(path))
            or stem_of(path) in _LOADED_AT_SETUP
        ]

    @cached_property
    def _settings(self) -> set[str]:
        named = self._program.from_paths(_named_as_settings) & self._program.visible.files.keys()
        named.update(self._program.mentions.defining("INSTALLED_APPS"))
        return {path for path in named if not self._program.is_test(path)}


def _project_folders(paths: Collection[str]) -> dict[str, str]:
    """For each folder that holds a file, the folder of its project."""
    examples = {folder_of(path): path for path in paths}
    marks = ("manage.py", "pyproject.toml", "setup.py")
    return {folder: folder_of(nearest(paths, p, *marks) or "") for folder, p in examples.items()}


def _named_as_settings(paths: Collection[str]) -> set[str]:
    modules = (path for path in paths if path.endswith(".py"))
    return {path for path in modules if any("settings" in name for name in _last_names(path))}


def _full_name(imported: Import) -> str:
    return f"{imported.module}.{imported.name}".rstrip(".")


def _last_names(path: str) -> tuple[str, str]:
    """The names of a module and of its package, since `models.py` may as well be `models/`."""
    return stem_of(path), base_name(folder_of(path))

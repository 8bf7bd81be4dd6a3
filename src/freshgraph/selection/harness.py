"""The files that a test runner loads before a test file: conftest.py, plug-ins, set-up files."""

import re
from collections.abc import Iterator

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.python.pytest_settings import PYTEST_FILES
from freshgraph.languages.registry import family_of
from freshgraph.outline import MODULE
from freshgraph.selection.dynamic_imports import Named, assigned_under
from freshgraph.selection.nodes import EVERY, folders_above
from freshgraph.selection.reachability import Node

_RUNNER_SETTINGS = re.compile(r"(?:vitest|vite|jest)\.(?:config|workspace)\.")
_SETUP = re.compile(r"""(?:setupFiles\w*|globalSetup|testEnvironment)["']?\s*:\s*(\[[^\]]*|.*)""")
_QUOTED = re.compile(r"""["']([\w<>./-]{3,200})["']""")
_PLUGIN = re.compile(r"""(?<![\w-])-p["', ]+([\w.]+)""")


def is_runner_settings(path: str) -> bool:
    return _RUNNER_SETTINGS.match(path.rpartition("/")[2]) is not None


class Harness:
    def __init__(self, project: CodeIndex, named: Named) -> None:
        self._program, self._named = project, named
        self._found: dict[tuple[str | None, str], list[Node]] = {}

    def around(self, test: str) -> Iterator[Node]:
        family = family_of(test)
        for folder in folders_above(test) if family in ("python", "javascript") else ():
            if (family, folder) not in self._found:
                search = self._pytest if family == "python" else self._script
                self._found[family, folder] = list(search(folder))
            yield from self._found[family, folder]

    def _pytest(self, folder: str) -> Iterator[Node]:
        conftest = f"{folder}conftest.py"
        if conftest in self._program.files:
            yield conftest, MODULE
        for name in (*PYTEST_FILES, "setup.py"):
            text = self._program.text(folder + name)
            modules = [*_PLUGIN.findall(text), *assigned_under("pytest11", text)]
            for module in modules if "pytest" in text else ():
                yield from ((path, MODULE) for path in self._named.module(conftest, module))

    def _script(self, folder: str) -> Iterator[Node]:
        for path in self._program.folders[folder[:-1]]:
            settings = is_runner_settings(path)
            if family_of(path) and (settings or path.startswith(f"{folder}setupTests.")):
                yield path, EVERY
            if settings or path == f"{folder}package.json":
                values = _SETUP.findall(self._program.text(path))
                for name in (name for value in values for name in _QUOTED.findall(value)):
                    yield from ((other, EVERY) for other in self._named.files_at(path, name))

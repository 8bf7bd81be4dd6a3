"""pytest, Django's `manage.py test` and unittest."""

import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from freshgraph.languages.program import Program
from freshgraph.languages.python.pytest_settings import PYTEST_FILES, left_out_by, pytest_options
from freshgraph.languages.runner import (
    Command,
    Coverage,
    PlannedRun,
    Runner,
    Suite,
    Tests,
    argument,
    relative,
)
from freshgraph.paths import ancestors, base_name, folder_of, join, nearest, within
from freshgraph.process import find_program

if TYPE_CHECKING:
    from freshgraph.languages.recorder import Recorder

_MANIFESTS = (*PYTEST_FILES, "setup.py", "manage.py", "requirements.txt", "Pipfile")
_VENV_PYTHON = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
# These keep an environment outside the project.
_MANAGERS = {"poetry.lock": "poetry", "Pipfile.lock": "pipenv"}


def runners(program: Program) -> list[Runner]:
    return [Django(program), Unittest(program), Pytest(program)]


class _PythonRunner(Runner):
    ARGUMENTS: ClassVar[Sequence[str]]
    NO_TESTS_CODE = 5
    READS_COVERAGE = True

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._uses_pytest = cache(self._project_uses_pytest)

    def start(self, suite: Suite) -> Command:
        return ["python", *self.ARGUMENTS]

    def start_here(self, suite: Suite, root: Path) -> Command:
        if python := _venv_python(root, suite.folder):
            return [os.path.relpath(python, root / suite.folder), *self.ARGUMENTS]
        lock = nearest(self.program.files, join(suite.folder, "*"), *_MANAGERS)
        if lock and find_program(manager := _MANAGERS[base_name(lock)]):
            return [manager, "run", *self.start(suite)]
        if not find_program("python") and find_program("python3"):
            return ["python3", *self.ARGUMENTS]
        return self.start(suite)

    def environment(self, suite: Suite, root: Path) -> dict[str, str]:
        """As if the environment were activated, since tests start its scripts by name."""
        if not (python := _venv_python(root, suite.folder)):
            return {}
        path = os.pathsep.join([str(python.parent), *os.get_exec_path()])
        return {"PATH": path, "VIRTUAL_ENV": str(python.parents[1])}

    def recorder(self, run: PlannedRun) -> "Recorder":
        from freshgraph.languages.python.recorder import PythonRecorder

        return PythonRecorder(self.program, self.name, run.root, run.scratch)

    def read_coverage(self, file: Path, root: Path) -> tuple[Coverage, set[str]]:
        from freshgraph.languages.python.coverage import read_coverage

        return read_coverage(self.program, file, root)

    def _project(self, path: str) -> str:
        """The nearest folder with a manifest. A package of tests may have requirements too."""
        files = self.program.files
        for folder in ancestors(path):
            is_package = join(folder, "__init__.py") in files
            if not is_package and any(join(folder, name) in files for name in _MANIFESTS):
                return folder
        return ""

    def _project_uses_pytest(self, folder: str) -> bool:
        program = self.program
        if any(within(path, folder) for path in program.called("conftest.py")):
            return True
        if any(within(path, folder) for path in program.mentions.using("pytest")):
            return True
        names = (path for path in program.folders[folder] if "requirements" in base_name(path))
        manifests = [*names, *(join(folder, name) for name in _MANIFESTS)]
        return any(
            "pytest" in path + program.text(path) for path in manifests if path in program.files
        )

    def _has_only_cases(self, path: str) -> bool:
        """Whether unittest finds all of a file's tests, which it does only in its own classes."""
        program = self.program
        tops = program.names(path).members("")
        if any(each.kind == "function" and each.short.startswith("test") for each in tops):
            return False
        classes = [each for each in tops if each.kind == "class"]
        is_plain = (each.short.startswith("Test") and not each.bases for each in classes)
        return any(each.bases for each in classes) and not any(is_plain)

    def _labels(self, suite: Suite, tests: Tests) -> Command:
        """Dotted names, as unittest's loader takes them."""
        labels = []
        for path, ids in tests.items():
            module = relative(path, suite.folder).removesuffix(".py").replace("/", ".")
            inside = (each.removeprefix(path).replace("::", ".") for each in ids)
            labels += [module + name for name in inside] or [module]
        return labels


class Pytest(_PythonRunner):
    name = "pytest"
    ARGUMENTS = ("-m", "pytest")

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._options = cache(lambda folder: pytest_options(program, folder))

    def suite(self, path: str) -> Suite:
        folder = self._project(path)
        # A package of a workspace that has no settings of its own runs under those of the root.
        for above in [folder, *ancestors(folder)]:
            if options := self._options(above):
                reason = left_out_by(options, relative(path, above))
                if above == folder or (not reason and "testpaths" in options):
                    return Suite(above, left_out=reason)
                break
        return Suite(folder, left_out=left_out_by({}, relative(path, folder)))

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        names = (name for path, ids in tests.items() for name in ids or [path])
        return [argument(name, suite.folder) for name in names]


class Django(_PythonRunner):
    name = "django"
    ARGUMENTS = ("manage.py", "test")

    def takes(self, path: str) -> bool:
        script = nearest(self.program.files, path, "manage.py")
        if script is None or "django" not in self.program.text(script).lower():
            return False
        folders = (folder_of(script), self._project(folder_of(script) or path))
        return not any(map(self._uses_pytest, folders)) and not self._has_functions(path)

    def _has_functions(self, path: str) -> bool:
        tops = self.program.names(path).members("")
        return any(each.kind == "function" and each.short.startswith("test_") for each in tops)

    def suite(self, path: str) -> Suite:
        return Suite(folder_of(nearest(self.program.files, path, "manage.py") or ""))

    def is_started_by(self, command: Sequence[str]) -> bool:
        return not {"manage.py", "django-admin", "django"}.isdisjoint(map(base_name, command))

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        return self._labels(suite, tests)


class Unittest(_PythonRunner):
    name = "unittest"
    ARGUMENTS = ("-m", "unittest")

    def takes(self, path: str) -> bool:
        return not self._uses_pytest(self._project(path)) and self._has_only_cases(path)

    def suite(self, path: str) -> Suite:
        return Suite(self._project(path))

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        return self._labels(suite, tests)


def _venv_python(root: Path, folder: str) -> Path | None:
    """The interpreter of the nearest virtual environment in the checkout."""
    for above in [folder, *ancestors(folder)]:
        for name in (".venv", "venv"):
            if (python := root / above / name / _VENV_PYTHON).exists():
                return python
    return None

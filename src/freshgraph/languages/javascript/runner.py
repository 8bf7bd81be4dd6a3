"""Playwright, Vitest, Jest, Mocha and `node --test`."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import ClassVar

from freshgraph.languages.javascript.recorder import JestRecorder, VitestRecorder
from freshgraph.languages.program import Program
from freshgraph.languages.recorder import Recorder
from freshgraph.languages.runner import (
    Command,
    PlannedRun,
    Runner,
    Suite,
    Tests,
    argument,
    relative,
)
from freshgraph.paths import ancestors, folder_of, join, nearest, within
from freshgraph.process import find_program

_ENDINGS = ("js", "cjs", "mjs", "ts", "cts", "mts", "json")
_PROGRAMS = "node_modules/.bin"
_GLOB = re.compile(r"[*?\[\]{}()!]")
_SPECIAL = re.compile(r"[()+*?^$|{}\[\]]")
_TEST_DIR = re.compile(r"""\btestDir\s*:\s*["'`]([^"'`$]+)""")
# What a test file imports to say which runner it is written for.
_MODULES = {
    "@playwright/test": "playwright",
    "playwright/test": "playwright",
    "vitest": "vitest",
    "@jest/globals": "jest",
    "mocha": "mocha",
    "node:test": "node",
    "bun:test": "bun",
    "cypress": "cypress",
}
_OTHER_RUNTIME = re.compile(r"\bbrowser\s*:\s*\{|@cloudflare/vitest")
# They start Jest with settings of their own.
_JEST_WRAPPERS = ("craco", "react-app-rewired", "react-scripts")
_LAUNCHERS = ("jest", "node", "npm", "npx", "pnpm", "vitest", "yarn", *_JEST_WRAPPERS)


def runners(program: Program) -> list[Runner]:
    tools = _Tools(program)
    return [kind(program, tools) for kind in (Playwright, Vitest, Jest, Mocha, NodeTest)]


def _settings(tool: str) -> list[str]:
    return [f"{tool}.config.{ending}" for ending in _ENDINGS]


def _can_record(run: PlannedRun) -> bool:
    """Not if the user wants coverage, nor through a wrapper, which may lead to another machine."""
    is_direct = Path(run.argv[0]).stem in _LAUNCHERS
    return is_direct and not any(each.startswith("--coverage") for each in run.argv)


class _Tools:
    """Tells the runner of a test file: by its imports, or else by the nearest `package.json`."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.of = cache(self._of)
        self._of_folder = cache(self._named_in)

    def _of(self, path: str) -> str:
        if tool := self._imported_by(path):
            return tool
        if self._program.mentions.uses(path, "Deno"):
            return "deno"
        named = next(filter(None, map(self._of_folder, ancestors(path))), "")
        if settings := nearest(self._program.files, path, *_settings("playwright")):
            folders = _TEST_DIR.findall(self._program.text(settings))
            is_inside = any(within(path, join(folder_of(settings), each)) for each in folders)
            if not named or (is_inside and self._imports_fixtures(path)):
                return "playwright"
        return named or "node"

    def _imported_by(self, path: str) -> str:
        imports = (each for each in self._program.outline(path).imports if not each.type_only)
        # Tests of any runner may take `expect` from another.
        modules = (each.module for each in imports if each.name not in ("expect", "assert"))
        return next(filter(None, map(_MODULES.get, modules)), "")

    def _imports_fixtures(self, path: str) -> bool:
        """Playwright has no globals, so a file that does not import `test` is not its own."""
        return any(each.bound == "test" for each in self._program.outline(path).imports)

    def _named_in(self, folder: str) -> str:
        files, text = self._program.files, self._program.text(join(folder, "package.json"))
        script = re.search(r'"test"\s*:\s*("[^\n]*)', text)
        for place in (script[1] if script else "", text):
            if re.search(r"\b(?:node|tsx)\b[^\"&]* --test\b", place) and place is not text:
                return "node"
            for tool in ("vitest", "jest", *_JEST_WRAPPERS, "mocha"):
                # A dependency, or a command of a script: `CI=1 jest`, `tsc && jest`.
                if re.search(rf'(?:"|[&=][^\s"]{{0,99}} ){tool}[ "]', place):
                    return "jest" if tool in _JEST_WRAPPERS else tool
        tools = ("vitest", "jest")
        return next((t for t in tools if any(join(folder, s) in files for s in _settings(t))), "")


class _NodeRunner(Runner):
    SUBCOMMAND: ClassVar[Sequence[str]] = ()

    def __init__(self, program: Program, tools: _Tools) -> None:
        super().__init__(program)
        self._tools = tools

    def takes(self, path: str) -> bool:
        return self._tools.of(path) == self.name

    def suite(self, path: str) -> Suite:
        return Suite(folder_of(nearest(self.program.files, path, "package.json") or ""))

    def start(self, suite: Suite) -> Command:
        # Without the flag, npx would download a runner that is not installed.
        return ["npx", "--no-install", self.name, *self.SUBCOMMAND]

    def start_here(self, suite: Suite, root: Path) -> Command:
        """Without npx, which is slow to start and asks the registry for its own updates."""
        command = self.start(suite)
        if command[0] != "npx":
            return command
        _, _, name, *rest = command
        for folder in ancestors(join(suite.folder, "package.json")):
            if program := find_program(name, [root / folder / _PROGRAMS]):
                return [os.path.relpath(program, root / suite.folder), *rest]
            if (root / folder / ".pnp.cjs").exists():  # Plug'n'Play has no `node_modules`
                return ["yarn", "run", name, *rest]
        return command

    def environment(self, suite: Suite, root: Path) -> dict[str, str]:
        """As under `npm test`, the programs of the project's packages are on PATH."""
        folders = ancestors(join(suite.folder, "package.json"))
        paths = (str(root / folder / _PROGRAMS) for folder in folders)
        return {"PATH": os.pathsep.join([*paths, *os.get_exec_path()])}

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        return [argument(path, suite.folder) for path in tests]

    def _configured_folder(self, path: str, settings: Sequence[str]) -> str:
        """The folder of the nearest settings, if the file's own package does not say otherwise."""
        for folder in ancestors(path):
            if any(join(folder, name) in self.program.files for name in settings):
                return folder
            manifest = self.program.text(join(folder, "package.json"))
            if re.search(rf'"(?:{self.name}"\s*:\s*\{{|test"\s*:[^\n]*\b{self.name}\b)', manifest):
                return folder
        return folder_of(nearest(self.program.files, path, "package.json") or "")


class Playwright(_NodeRunner):
    name = "playwright"
    SUBCOMMAND = ("test",)

    def suite(self, path: str) -> Suite:
        return Suite(self._configured_folder(path, _settings(self.name)))

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        """It reads each as a regular expression."""
        patterns = (_SPECIAL.sub(r"\\\g<0>", relative(path, suite.folder)) for path in tests)
        return [re.sub("^-", "[-]", pattern) for pattern in patterns]


class Vitest(_NodeRunner):
    name = "vitest"
    SUBCOMMAND = ("run",)

    def suite(self, path: str) -> Suite:
        # Settings that lie in a folder of tests are those of one of the package's projects.
        package = super().suite(path).folder
        settings = [*_settings("vitest"), *_settings("vite"), "vitest.workspace.ts"]
        folder = self._configured_folder(join(package, "package.json"), settings)
        # A browser or another runtime cannot load our recorder, so its tests run apart.
        files = (join(above, name) for above in ancestors(path) for name in settings)
        is_foreign = any(_OTHER_RUNTIME.search(self.program.text(each)) for each in files)
        return Suite(folder, "foreign" if is_foreign else "")

    def recorder(self, run: PlannedRun) -> Recorder | None:
        is_free = _can_record(run) and not run.suite.variant
        return VitestRecorder(self.program, run) if is_free else None


class Jest(_NodeRunner):
    name = "jest"

    def suite(self, path: str) -> Suite:
        """The variant is the program that starts Jest, if one does."""
        package = super().suite(path).folder
        manifest = self.program.text(join(package, "package.json"))
        for wrapper in _JEST_WRAPPERS:
            if f"{wrapper} test" in manifest:
                return Suite(package, wrapper)
        return Suite(self._configured_folder(path, _settings(self.name)))

    def start(self, suite: Suite) -> Command:
        if suite.variant:
            return ["npx", "--no-install", suite.variant, "test", "--watchAll=false"]
        return super().start(suite)

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        return ["--runTestsByPath", *super().arguments(suite, tests)]

    def recorder(self, run: PlannedRun) -> Recorder | None:
        is_free = _can_record(run) and not any(each.startswith("--reporters") for each in run.argv)
        return JestRecorder(self.program, run) if is_free else None


class Mocha(_NodeRunner):
    name = "mocha"

    def suite(self, path: str) -> Suite:
        endings = (*_ENDINGS, "jsonc", "yaml", "yml")
        return Suite(self._configured_folder(path, [f".mocharc.{ending}" for ending in endings]))


class NodeTest(_NodeRunner):
    """From version 21 on, Node reads the arguments of `--test` as globs, and earlier ones would
    not read an escape. A file whose name looks like a glob is therefore run as a program."""

    name = "node"

    def suite(self, path: str) -> Suite:
        folder = super().suite(path).folder
        return Suite(folder, path if _GLOB.search(argument(path, folder)) else "")

    def start(self, suite: Suite) -> Command:
        return ["node"] if suite.variant else ["node", "--test"]

    def is_started_by(self, command: Sequence[str]) -> bool:
        return "--test" in command

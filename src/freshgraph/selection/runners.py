"""Commands that run a set of test files, from the root of the repository."""

import re
from collections.abc import Callable, Sequence

from freshgraph.git.tree import Tree
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.python.pytest_settings import PYTEST_FILES
from freshgraph.languages.registry import family_of
from freshgraph.paths import base_name, folder_of, nearest
from freshgraph.selection.nodes import folders_above

Command = list[str]

_PYTHON_PROJECT = (*PYTEST_FILES, "setup.py")
_GRADLE = ("build.gradle", "build.gradle.kts")
_ENDINGS = ("js", "cjs", "mjs", "ts", "mts", "json")
_SCRIPT_RUNNERS = {
    "vitest": ["npx", "vitest", "run"],
    "jest": ["npx", "jest", "--runTestsByPath"],
    "mocha": ["npx", "mocha"],
}


def commands(project: CodeIndex, paths: Sequence[str]) -> list[Command]:
    """One for each project that holds some of the files. Unknown runners get none."""
    groups: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        family = family_of(path) or ""
        if family in _RUNNERS:
            manifest = nearest(project.files, path, *_RUNNERS[family][0]) or ""
            groups.setdefault((family, manifest), []).append(path)
    return [
        _RUNNERS[family][1](project, manifest, files)
        for (family, manifest), files in groups.items()
    ]


def _python(project: CodeIndex, manifest: str, files: list[str]) -> Command:
    uses = project.mentions.uses
    configured = b"pytest" in (project.tree.blob(manifest) or b"")
    plain = all(uses(path, "unittest") for path in files)
    if plain and not configured and not project.mentions.using("pytest"):
        return ["python", "-m", "unittest", *map(_argument, files)]
    return ["python", "-m", "pytest", *map(_argument, files)]


def _script(project: CodeIndex, manifest: str, files: list[str]) -> Command:
    folder = folder_of(manifest)
    runner = _script_runner(project, manifest, files)
    if runner is None:
        return ["node", "--test", *map(_argument, files)]
    if not folder:
        return [*_SCRIPT_RUNNERS[runner], *map(_argument, files)]
    if runner == "vitest":
        inside = (_argument(path[len(folder) + 1 :]) for path in files)
        return [*_SCRIPT_RUNNERS[runner], "--root", _argument(folder), *inside]
    where = ["--projects", _argument(folder)] if runner == "jest" else []
    return [*_SCRIPT_RUNNERS[runner], *map(_argument, files), *where]


def _script_runner(project: CodeIndex, manifest: str, files: list[str]) -> str | None:
    for runner in _SCRIPT_RUNNERS:
        if any(project.mentions.uses(path, runner) for path in files) and runner != "jest":
            return runner
    for folder in folders_above(manifest):
        text = project.tree.blob(f"{folder}package.json") or b""
        for runner in _SCRIPT_RUNNERS:
            # A dependency, or a command of a script: `CI=1 jest`, `tsc && jest`.
            named = re.search(rb'(?:"|[&=][^\s"]{0,99} )%b[ "]' % runner.encode(), text)
            if named or any(
                f"{folder}{runner}.config.{end}" in project.tree.files for end in _ENDINGS
            ):
                return runner
    return None


def _go(project: CodeIndex, manifest: str, files: list[str]) -> Command:
    folder = folder_of(manifest)
    inside = (folder_of(path)[len(folder) :].lstrip("/") for path in files)
    packages = dict.fromkeys(f"./{package}" if package else "." for package in inside)
    return ["go", *(["-C", _argument(folder)] if folder else []), "test", *packages]


def _rust(project: CodeIndex, manifest: str, files: list[str]) -> Command:
    return ["cargo", "test", *(["--manifest-path", _argument(manifest)] if "/" in manifest else [])]


def _java(project: CodeIndex, manifest: str, files: list[str]) -> Command:
    classes = [_java_class(project, path) for path in files]
    tree, folder = project.tree, folder_of(manifest)
    if manifest.endswith(_GRADLE):
        where = ["-p", _argument(folder)] if folder else []
        chosen = (word for name in classes for word in ("--tests", name))
        return [_wrapper(tree, "gradlew", "gradle"), *where, "test", *chosen]
    command = [_wrapper(tree, "mvnw", "mvn"), "test", f"-Dtest={','.join(classes)}"]
    if folder and "pom.xml" in tree.files:
        # The modules that it needs are built too, and hold none of these tests.
        return [
            *command,
            "-pl",
            _argument(folder),
            "-am",
            "-Dsurefire.failIfNoSpecifiedTests=false",
        ]
    return [*command, "-f", _argument(manifest)] if folder else command


def _java_class(project: CodeIndex, path: str) -> str:
    name = base_name(path).removesuffix(".java")
    package = project.outline(path).package
    return f"{package}.{name}" if package else name


def _wrapper(tree: Tree, script: str, program: str) -> str:
    return f"./{script}" if script in tree.files else program


def _argument(path: str) -> str:
    """A path that no program takes for an option or a file of options."""
    return f"./{path}" if path.startswith(("-", "@")) else path


_RUNNERS: dict[str, tuple[tuple[str, ...], Callable[[CodeIndex, str, list[str]], Command]]] = {
    "python": (_PYTHON_PROJECT, _python),
    "javascript": (("package.json",), _script),
    "go": (("go.mod",), _go),
    "rust": (("Cargo.toml",), _rust),
    "java": (("pom.xml", *_GRADLE), _java),
}

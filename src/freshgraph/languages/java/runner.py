"""Maven and Gradle."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from freshgraph.languages.runner import Command, Runner, Suite, Tests, argument, relative
from freshgraph.paths import ancestors, base_name, folder_of, join, nearest, stem_of

_GRADLE = ("build.gradle", "build.gradle.kts")
_GRADLE_ROOT = ("settings.gradle", "settings.gradle.kts")
_TEST_ENDINGS = ("Spec", "Test", "Tests")
_SOURCE_SET = re.compile(r"src/(\w+Test)/")


class _BuildTool(Runner):
    """A command starts at the top of the build, where the wrapper script lies."""

    WRAPPER: str
    PROGRAM: str
    WINDOWS_ENDING: str

    def is_started_by(self, command: Sequence[str]) -> bool:
        return not {self.WRAPPER, self.PROGRAM}.isdisjoint(map(stem_of, command))

    def _program(self, suite: Suite) -> str:
        is_wrapped = join(suite.folder, self.WRAPPER) in self.program.files
        return f"./{self.WRAPPER}" if is_wrapped else self.PROGRAM

    def start_here(self, suite: Suite, root: Path) -> Command:
        program, *rest = self.start(suite)
        if sys.platform == "win32" and program != self.PROGRAM:
            program += self.WINDOWS_ENDING
        return [program, *rest]

    def classes(self, path: str) -> list[str]:
        """The full names of a file's test classes."""
        outline = self.program.outline(path)
        holders = [each.name.partition(".")[0] for each in outline.definitions if each.test]
        # A class may inherit its tests, or register them in its constructor.
        top = self.program.names(path).members("")
        holders += (each.name for each in top if each.bases and each.short.endswith(_TEST_ENDINGS))
        names = dict.fromkeys(holders) or [base_name(path).rpartition(".")[0]]
        return [f"{outline.package}.{name}".lstrip(".") for name in names]


class MavenRunner(_BuildTool):
    name = "maven"
    WRAPPER, PROGRAM, WINDOWS_ENDING = "mvnw", "mvn", ".cmd"

    def suite(self, path: str) -> Suite:
        """The variant is the module."""
        files = self.program.files
        top = module = folder_of(nearest(files, path, "pom.xml") or "")
        for folder in ancestors(module):
            listed = rf"<module>\s*(?:\./)?{re.escape(relative(top, folder))}/?\s*</module>"
            if re.search(listed, self.program.text(join(folder, "pom.xml"))):
                top = folder
        return Suite(top, argument(module, top) if module != top else "")

    def start(self, suite: Suite) -> Command:
        return [self._program(suite), "test"]

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        # The star takes in nested classes, which Surefire would leave out.
        names = (
            f"{name}*" if self._has_nested_tests(path) else name
            for path in tests
            for name in self.classes(path)
        )
        arguments = [f"-Dtest={','.join(names)}"]
        if suite.variant:  # the modules that it needs are built too, and hold none of these tests
            arguments += ["-pl", suite.variant, "-am", "-Dsurefire.failIfNoSpecifiedTests=false"]
        return arguments

    def _has_nested_tests(self, path: str) -> bool:
        definitions = self.program.outline(path).definitions
        return any(each.test and "." in each.parent for each in definitions)


class GradleRunner(_BuildTool):
    name = "gradle"
    WRAPPER, PROGRAM, WINDOWS_ENDING = "gradlew", "gradle", ".bat"

    def takes(self, path: str) -> bool:
        manifest = nearest(self.program.files, path, "pom.xml", *_GRADLE, *_GRADLE_ROOT) or ""
        return manifest.endswith((*_GRADLE, *_GRADLE_ROOT))

    def suite(self, path: str) -> Suite:
        """The variant is the project's folder and the task, with a colon between."""
        files = self.program.files
        module = folder_of(nearest(files, path, *_GRADLE, *_GRADLE_ROOT) or "")
        settings = nearest(files, path, *_GRADLE_ROOT, self.WRAPPER)
        top = module if settings is None else folder_of(settings)
        below, is_deeper, _ = f"/{relative(path, module)}".partition("/src/")
        if is_deeper:  # a subproject needs no build file of its own
            module = join(module, below.lstrip("/"))
        source_set = _SOURCE_SET.match(relative(path, module))
        inside = argument(module, top) if module != top else ""
        task = source_set[1] if source_set else "test"
        # What the targets of a multiplatform project share has no task of its own.
        return Suite(top, f"{inside}:{'jvmTest' if task == 'commonTest' else task}")

    def start(self, suite: Suite) -> Command:
        return [self._program(suite)]

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        folder, _, task = suite.variant.rpartition(":")
        # Without the colon, the root's task would also run in each subproject and find nothing.
        where = ["-p", folder, task] if folder else [f":{task}"]
        names = (name for path in tests for name in self.classes(path))
        return [*where, *(word for name in names for word in ("--tests", name))]

"""Maven and Gradle."""

from freshgraph.languages.runner import Command, Runner, argument
from freshgraph.paths import base_name, folder_of

_GRADLE = ("build.gradle", "build.gradle.kts")


class JavaRunner(Runner):
    MANIFESTS = ("pom.xml", *_GRADLE)

    def command(self, manifest: str, files: list[str]) -> Command:
        classes, folder = [self._class_of(path) for path in files], folder_of(manifest)
        if manifest.endswith(_GRADLE):
            where = ["-p", argument(folder)] if folder else []
            chosen = (word for name in classes for word in ("--tests", name))
            return [self._wrapper("gradlew", "gradle"), *where, "test", *chosen]
        command = [self._wrapper("mvnw", "mvn"), "test", f"-Dtest={','.join(classes)}"]
        if folder and "pom.xml" in self.program.files:
            # The modules that it needs are built too, and hold none of these tests.
            command += ["-pl", argument(folder), "-am", "-Dsurefire.failIfNoSpecifiedTests=false"]
        elif folder:
            command += ["-f", argument(manifest)]
        return command

    def _class_of(self, path: str) -> str:
        name = base_name(path).removesuffix(".java")
        package = self.program.outline(path).package
        return f"{package}.{name}" if package else name

    def _wrapper(self, script: str, program: str) -> str:
        return f"./{script}" if script in self.program.files else program

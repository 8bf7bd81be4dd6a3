"""pytest and unittest."""

from pathlib import Path

from freshgraph.languages.python.pytest_settings import PYTEST_FILES
from freshgraph.languages.runner import Command, Coverage, Runner, argument


class PythonRunner(Runner):
    MANIFESTS = (*PYTEST_FILES, "setup.py")
    READS_COVERAGE = True

    def command(self, manifest: str, files: list[str]) -> Command:
        mentions = self.program.mentions
        uses_pytest = "pytest" in self.program.text(manifest) or mentions.using("pytest")
        if not uses_pytest and all(mentions.uses(path, "unittest") for path in files):
            return ["python", "-m", "unittest", *map(argument, files)]
        return ["python", "-m", "pytest", *map(argument, files)]

    def read_coverage(self, file: Path, root: Path) -> tuple[Coverage, set[str]]:
        from freshgraph.languages.python.coverage import read_coverage

        return read_coverage(self.program, file, root)

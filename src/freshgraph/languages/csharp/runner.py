"""`dotnet test`."""

from freshgraph.languages.csharp.projects import PROJECT_FILE
from freshgraph.languages.csharp.test_classes import running_classes
from freshgraph.languages.runner import Command, Runner, Suite, Tests, argument
from freshgraph.paths import folder_of

_LONGEST_FILTER = 8000  # characters; past that, the whole project runs


class DotnetTest(Runner):
    name = "dotnet"

    def suite(self, path: str) -> Suite:
        """The variant is the project's file."""
        manifest = self.program.nearest(path, PROJECT_FILE) or ""
        return Suite(folder_of(manifest), manifest)

    def start(self, suite: Suite) -> Command:
        return ["dotnet", "test"]

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        # Alone in its folder, the project is found unnamed, which every test platform accepts.
        beside = self.program.manifests_in(suite.folder, "*proj", "*.sln", "*.slnx")
        project = [argument(suite.variant, suite.folder)] if suite.variant and beside[1:] else []
        classes = (name for path in tests for name in running_classes(self.program, path))
        chosen = "|".join(f"FullyQualifiedName~{name}" for name in dict.fromkeys(classes))
        return [*project, "--filter", chosen] if 0 < len(chosen) <= _LONGEST_FILTER else project

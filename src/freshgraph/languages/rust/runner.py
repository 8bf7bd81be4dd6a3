"""`cargo test`."""

from freshgraph.languages.manifests import read_toml, table
from freshgraph.languages.runner import Command, Runner, Suite, Tests
from freshgraph.paths import folder_of, join, nearest, stem_of


class CargoRunner(Runner):
    name = "cargo"

    def suite(self, path: str) -> Suite:
        return Suite(folder_of(nearest(self.program.files, path, "Cargo.toml") or ""))

    def start(self, suite: Suite) -> Command:
        return ["cargo", "test"]

    def arguments(self, suite: Suite, tests: Tests) -> Command:
        manifest = read_toml(self.program.text(join(suite.folder, "Cargo.toml")))
        package, arguments = table(manifest, "package"), []
        if "workspace" in manifest and "name" in package:  # `default-members` may leave it out
            arguments.append(f"--package={package['name']}")
        # Each file directly in `tests/` is a target of its own, unless the manifest says otherwise.
        are_targets = "test" not in manifest and package.get("autotests") is not False
        if are_targets and all(folder_of(path) == join(suite.folder, "tests") for path in tests):
            arguments += (f"--test={stem_of(path)}" for path in tests)
        return arguments

"""`cargo test`."""

from freshgraph.languages.runner import Command, Runner, argument


class RustRunner(Runner):
    MANIFESTS = ("Cargo.toml",)

    def command(self, manifest: str, files: list[str]) -> Command:
        if "/" in manifest:
            return ["cargo", "test", "--manifest-path", argument(manifest)]
        return ["cargo", "test"]

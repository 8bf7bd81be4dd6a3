"""`go test`."""

from freshgraph.languages.runner import Command, Runner, argument
from freshgraph.paths import folder_of


class GoRunner(Runner):
    MANIFESTS = ("go.mod",)

    def command(self, manifest: str, files: list[str]) -> Command:
        folder = folder_of(manifest)
        inside = (folder_of(path)[len(folder) :].lstrip("/") for path in files)
        packages = dict.fromkeys(f"./{package}" if package else "." for package in inside)
        where = ["-C", argument(folder)] if folder else []
        return ["go", *where, "test", *packages]

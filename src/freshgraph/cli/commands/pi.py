from dataclasses import dataclass

import click

from freshgraph.cli.base import directory, with_options
from freshgraph.operations.base import Result
from freshgraph.pi import install as installer
from freshgraph.pi import install_paths


@dataclass(frozen=True)
class Installation(Result):
    outcome: str  # installed, updated, unchanged, removed or absent
    path: str
    copies: list[str]  # that Pi loads from elsewhere

    def text(self) -> str:
        sentence = {
            "installed": f"Installed the Pi extension in {self.path}. Start Pi, or run /reload.",
            "updated": f"Updated the Pi extension in {self.path}. Run /reload in an open Pi.",
            "unchanged": f"The Pi extension in {self.path} is up to date.",
            "removed": f"Removed the Pi extension from {self.path}.",
            "absent": f"There is no Pi extension in {self.path}.",
        }[self.outcome]
        return "\n".join([sentence, *(f"Pi still loads the copy in {c}." for c in self.copies)])


@click.group("pi")
def command() -> None:
    """Install or remove the extension for the Pi coding agent.

    \b
    Example:
      freshgraph pi install
    """


@command.command()
@with_options
def install() -> Result:
    """Copy the extension into Pi's folder, or bring that copy up to date.

    \b
    Example:
      freshgraph pi install
    """
    return Installation(installer.install(directory()), str(install_paths.target()), [])


@command.command()
@with_options
def uninstall() -> Result:
    """Remove what `pi install` wrote.

    \b
    Example:
      freshgraph pi uninstall
    """
    outcome = "removed" if installer.uninstall() else "absent"
    copies = [str(copy.path) for copy in install_paths.other_copies(directory())]
    return Installation(outcome, str(install_paths.target()), copies)

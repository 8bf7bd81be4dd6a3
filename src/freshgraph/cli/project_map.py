"""The `project-map` command: `freshgraph hints` under another name."""

import click

from freshgraph import __version__
from freshgraph.cli.base import directory_option, launch
from freshgraph.cli.commands import hints


@click.group(
    "project-map",
    commands=dict(hints.command.commands),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
@directory_option
def cli() -> None:
    """Write and check the Markdown hint files. The same as `freshgraph hints`.

    \b
    Example:
      project-map init
      project-map context "session cookies"
    """


def main() -> None:
    launch(cli)

import click

from freshgraph.cli.base import with_options
from freshgraph.operations.base import Result
from freshgraph.operations.graphify import version


@click.command("version")
@click.option("--check", is_flag=True, help="Ask pip's index for a newer Graphify.")
@with_options
def command(check: bool) -> Result:
    """Show versions, and what your own Graphify can do.

    \b
    Example:
      freshgraph version --check
    """
    return version(None, check)

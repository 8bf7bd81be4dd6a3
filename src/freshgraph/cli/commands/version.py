import click

from freshgraph.cli.base import help_from, with_options
from freshgraph.operations.base import Result
from freshgraph.operations.graphify import version


@help_from(version)
@click.command("version")
@click.option("--check", is_flag=True)
@with_options
def command(check: bool) -> Result:
    """Show versions, and what your own Graphify can do.

    \b
    Example:
      freshgraph version --check
    """
    return version(None, check)

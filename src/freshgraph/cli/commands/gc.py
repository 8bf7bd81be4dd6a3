import click

from freshgraph.cli.base import help_from, with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.core import gc
from freshgraph.workspace import Workspace


@help_from(gc)
@click.command("gc")
@click.option("--keep", type=click.IntRange(0), default=3, show_default=True)
@click.option("--all", "everything", is_flag=True)
@with_workspace
def command(ws: Workspace, keep: int, everything: bool) -> Result:
    """Remove old snapshots. The semantic layer always stays.

    \b
    Example:
      freshgraph gc --keep 10
    """
    return gc(ws, keep, everything)

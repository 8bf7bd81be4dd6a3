import click

from freshgraph.cli.base import help_from, with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.graphify import add
from freshgraph.workspace import Workspace


@help_from(add)
@click.command("add")
@click.argument("source", metavar="URL|FILE")
@click.option("--author", metavar="NAME")
@click.option("--contributor", metavar="NAME")
@with_workspace
def command(ws: Workspace, source: str, author: str | None, contributor: str | None) -> Result:
    """Put a web page or a file in the graph.

    \b
    Example:
      freshgraph add https://example.com/design-notes
    """
    return add(ws, source, author, contributor)

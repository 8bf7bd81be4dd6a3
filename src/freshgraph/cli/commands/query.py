from typing import TYPE_CHECKING

import click

from freshgraph.cli.base import help_from, with_workspace
from freshgraph.cli.commands._reading import rev_option, source_option, wait_option
from freshgraph.operations.base import Result
from freshgraph.operations.query import query
from freshgraph.workspace import Workspace

if TYPE_CHECKING:
    from freshgraph.operations.graphify import Outcome


@help_from(query)
@click.command("query")
@click.argument("text", nargs=-1, required=True)
@click.option("--budget", default=2000, show_default=True, metavar="N")
@click.option("--within", metavar="PATH")
@source_option
@rev_option
@wait_option
@click.option(
    "--save",
    type=click.Choice(["useful", "dead_end", "corrected"]),
    help="Keep the result for `reflect`, with how it turned out.",
)
@click.option("--correction", metavar="TEXT", help="The right answer, for --save corrected.")
@with_workspace
def command(
    ws: Workspace,
    text: tuple[str, ...],
    budget: int,
    within: str | None,
    rev: str | None,
    wait: bool,
    source: bool,
    save: "Outcome | None",
    correction: str | None,
) -> Result:
    """Find the code that a question is about.

    \b
    Example:
      freshgraph query "where is the session cookie signed?"
    """
    if correction and not save:
        raise click.UsageError("--correction goes with --save corrected.")
    question = " ".join(text)
    found = query(ws, question, budget, within, rev, wait, source)
    if save:
        from freshgraph.operations.graphify import save_found

        click.echo(save_found(ws, question, found, save, correction).text(), err=True)
    return found

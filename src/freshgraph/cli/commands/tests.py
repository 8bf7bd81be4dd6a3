from typing import Any

import click

from freshgraph.cli.base import directory, help_from, wants_json, with_options
from freshgraph.cli.change import change_options
from freshgraph.cli.progress import progress
from freshgraph.errors import FreshgraphError
from freshgraph.operations.base import Result
from freshgraph.operations.impact import tests
from freshgraph.text import one_line, printable
from freshgraph.workspace import Workspace

_STDERR = 2


class _PassingArguments(click.Command):
    """With `--run`, what follows `--` is for the runner. Without it, those are targets."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        if "--run" in args[:end]:
            args, ctx.meta["extra"] = args[:end], args[end + 1 :]
        return super().parse_args(ctx, args)


@help_from(tests)
@click.command("tests", cls=_PassingArguments)
@change_options
@click.option("--likely", is_flag=True)
@click.option("--all", is_flag=True)
@click.option("--runner", metavar="NAME")
@click.option("--run", is_flag=True, help="Run the tests. Arguments after -- go to the runner.")
@click.option("--no-record", is_flag=True, help="With --run, do not record what each test runs.")
@click.option("--command", "as_commands", is_flag=True, help="Print the commands of --run.")
@with_options
def command(run: bool, no_record: bool, as_commands: bool, **change: Any) -> Result | None:
    """Print the test files that a change can reach, one a line, likeliest first, or run them.

    \b
    Examples:
      freshgraph tests --run
      freshgraph tests --run --runner pytest -- -x -q
      freshgraph tests --likely --command
    """
    extra = click.get_current_context().meta.get("extra", ())
    if run and change["head"]:
        raise FreshgraphError("Tests run on the working tree.", "Check the revision out instead.")
    with Workspace.open(directory()) as ws:
        with progress() as ws.progress:  # its spinner must end before a runner writes
            found = tests(ws, **change)
        if not wants_json():
            for remark in found.remarks():
                _say(remark)
        if run and not as_commands:
            from freshgraph.operations.running import run_tests

            return run_tests(ws, found, extra, _say, _STDERR if wants_json() else None)
    if wants_json():
        return found
    if not found.tests:
        _say(found.text())
    elif text := found.shell(extra) if as_commands else found.text():
        click.echo(printable(text))
    return None


def _say(message: str) -> None:
    click.echo(one_line(message), err=True)

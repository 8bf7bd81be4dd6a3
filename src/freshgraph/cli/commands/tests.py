import json
from typing import IO, Any

import click

from freshgraph.cli.base import directory, help_from, wants_json, with_options
from freshgraph.cli.change import change_options
from freshgraph.cli.progress import progress
from freshgraph.errors import FreshgraphError
from freshgraph.operations.base import Result
from freshgraph.operations.impact import select, tests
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
@click.option(
    "--only",
    type=click.File(encoding="utf-8"),
    help="Select the files and ids of this JSON array, as a shard has them. - is stdin.",
)
@click.option("--run", is_flag=True, help="Run the tests. Arguments after -- go to the runner.")
@click.option("--no-record", is_flag=True, help="With --run, do not record what each test runs.")
@click.option("--command", "as_commands", is_flag=True, help="Print the commands of --run.")
@with_options
def command(
    run: bool, no_record: bool, as_commands: bool, only: IO[str] | None, **change: Any
) -> Result | None:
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
            found, selector = select(ws, **change, only=_names(only) if only else None)
        if not wants_json():
            for remark in found.notes if change["all"] else found.remarks():
                _say(remark)
        if run and not as_commands:
            from freshgraph.operations.running import run_tests
            from freshgraph.selection.running import RunOptions

            options = RunOptions(extra, not no_record, _say, _STDERR if wants_json() else None)
            return run_tests(ws, found, selector, options)
    if wants_json():
        return found
    if not found.tests:
        _say(found.text())
    elif text := found.shell(extra) if as_commands else found.text():
        click.echo(printable(text))
    return None


def _names(file: IO[str]) -> list[str]:
    try:
        names = json.load(file)
    except (ValueError, RecursionError):
        names = None
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise FreshgraphError(
            "--only was given no JSON array of strings.", 'Write ["a/test", ...].'
        )
    return names


def _say(message: str) -> None:
    click.echo(one_line(message), err=True)

"""The `freshgraph` command."""

import os
from importlib import import_module
from pathlib import Path

import click

from freshgraph import __version__
from freshgraph.cli import commands
from freshgraph.cli.base import directory_option, launch


class LazyGroup(click.Group):
    """Imports only the command that runs, which keeps start-up quick."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        files = os.listdir(Path(commands.__file__).parent)
        modules = (name[:-3] for name in files if name.endswith(".py") and name[0] != "_")
        return sorted(module.replace("_", "-") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            near = "".join(f" Did you mean {n!r}?" for n in get_close_matches(args[0], names, n=1))
            ctx.fail(f"No such command {args[0]!r}.{near}")
        return super().resolve_command(ctx, args)


@click.group("freshgraph", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
@directory_option
def cli() -> None:
    """Keep a repository's code graph current, and see what a change affects.

    \b
    Example:
      freshgraph init        # the first build, and git hooks
      freshgraph affected    # what this branch touches
    """


def main() -> None:
    launch(cli)

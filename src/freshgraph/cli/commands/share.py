import click

from freshgraph.cli.base import directory_option, help_from, with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.share import share_pull, share_push
from freshgraph.workspace import Workspace

_remote = click.option("--remote", metavar="NAME")


@click.group("share")
@directory_option
def command() -> None:
    """Exchange snapshots through a git remote.

    \b
    Example:
      freshgraph share push    # in CI, on the default branch
      freshgraph share pull    # in a fresh clone
    """


@help_from(share_push)
@command.command()
@click.option("--rev", metavar="R", default="HEAD", show_default=True)
@_remote
@with_workspace
def push(ws: Workspace, rev: str, remote: str | None) -> Result:
    """Push the snapshot of a commit that the remote already has.

    \b
    Example:
      freshgraph share push --rev origin/main
    """
    return share_push(ws, rev, remote)


@help_from(share_pull)
@command.command()
@click.option("--rev", metavar="R")
@_remote
@with_workspace
def pull(ws: Workspace, rev: str | None, remote: str | None) -> Result:
    """Import snapshots, so that questions need no build.

    \b
    Example:
      freshgraph share pull
    """
    return share_pull(ws, rev, remote)

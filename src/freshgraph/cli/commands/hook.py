import sys

import click

from freshgraph.cli.base import with_workspace
from freshgraph.errors import FreshgraphError
from freshgraph.operations.base import Result
from freshgraph.operations.commit_hooks import check_broken, request_refresh, update_tracked
from freshgraph.text import printable
from freshgraph.workspace import Workspace

_STOP = 10  # the only code at which hooks/run.sh stops a commit
_LFS_WARNING = (
    "freshgraph: the hooks of an earlier version keep Git LFS from uploading. "
    "Run `freshgraph init` before you push."
)


@click.group("hook")
def command() -> None:
    """The steps that pre-commit and other hook managers run.

    \b
    Example:
      freshgraph hook broken
    """


@command.command("sync")
@with_workspace
def sync(ws: Workspace) -> Result:
    """Refresh the graph of HEAD in the background.

    \b
    Example:
      freshgraph hook sync
    """
    return request_refresh(ws)


@command.command("broken")
@with_workspace
def broken(ws: Workspace) -> Result:
    """Exit 1 if the staged change leaves a certain break.

    \b
    Example:
      freshgraph hook broken
    """
    return check_broken(ws, block=True)


@command.command("tracked")
@with_workspace
def tracked(ws: Workspace) -> Result:
    """Rewrite a committed graph.json and hints from the index; exit 1 until they are staged.

    \b
    Example:
      freshgraph hook tracked
    """
    return update_tracked(ws)


@command.command("pre-commit", hidden=True)
@click.argument("stage", default="pre-commit")
@with_workspace
def pre_commit(ws: Workspace, stage: str) -> None:
    """What our own pre-commit and pre-merge-commit hooks run."""
    from freshgraph.hooks.health import pre_commit_runs
    from freshgraph.hooks.migration import relay_blocks_lfs

    if relay_blocks_lfs(ws.repo):
        click.echo(_LFS_WARNING, err=True)
    if pre_commit_runs(ws.repo, "freshgraph-broken", stage):
        return  # it reports the same
    try:
        result = check_broken(ws, block=ws.settings.block_broken)
    except FreshgraphError as error:
        cause = f"not checked for breaks. {error.cause}"
        raise FreshgraphError(cause, error.mend) from error
    if result.lines:
        click.echo(printable(result.text()), err=True)
    sys.exit(_STOP if result.stops else 0)

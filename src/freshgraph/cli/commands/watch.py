import signal
import sys
import threading
from contextlib import suppress

import click

from freshgraph import process
from freshgraph.cli.base import directory, show, with_options
from freshgraph.errors import Cancelled
from freshgraph.git.repo import Repo
from freshgraph.operations.watching import Refresher
from freshgraph.refresh.watch import end_with, watch
from freshgraph.text import one_line


def _tell(message: str) -> None:
    if message.startswith("warning: "):
        click.echo(f"freshgraph: {one_line(message)}", err=True)


@click.command("watch")
@click.option(
    "--debounce",
    type=click.IntRange(10, 60_000),
    default=300,
    show_default=True,
    metavar="MS",
    help="Refresh once the files have been still for this long.",
)
@click.option("--parent", type=click.IntRange(1, 2**31 - 1), metavar="PID", help="End with PID.")
@with_options
def command(debounce: int, parent: int | None) -> None:
    """Publish the graph of the working tree whenever it changes, until Ctrl-C.

    With --json, each refresh is one line.

    \b
    Example:
      freshgraph watch
    """
    repo = Repo.discover(directory())
    refresher, stop = Refresher(repo, _tell), threading.Event()

    def refresh() -> None:
        if event := refresher.refresh():
            show(event)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    process.cancellation.set(stop)
    if parent:
        end_with(parent, stop)
    if sys.stderr.isatty():
        click.echo(f"Watching {one_line(str(repo.root))}. Ctrl-C stops.", err=True)
    with suppress(KeyboardInterrupt, Cancelled):
        watch(repo, refresh, stop=stop, quiet_ms=debounce, progress=_tell)

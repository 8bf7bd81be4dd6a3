"""What every command shares: -C, --json, output and the one error boundary.

@click.command("check")
@click.option("--rev", default="HEAD")
@with_workspace
def command(ws: Workspace, rev: str) -> Result:
    return check(ws, rev)
"""

import atexit
import functools
import gc
import io
import json
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from freshgraph import __version__
from freshgraph.cli import collect_rarely
from freshgraph.cli.progress import progress
from freshgraph.errors import explained
from freshgraph.files import user_cache, write_atomic
from freshgraph.text import printable

if TYPE_CHECKING:
    from freshgraph.operations.base import Result

_Handler = Callable[..., "Result | None"]


def _remember(ctx: click.Context, option: click.Parameter, value: Any) -> None:
    if value and option.name == "directory":
        ctx.meta["directory"] = ctx.meta.get("directory", Path()) / value
    elif value:
        ctx.meta["json"] = True


directory_option = click.option(
    "-C",
    "directory",
    type=click.Path(readable=False),
    metavar="DIR",
    expose_value=False,
    callback=_remember,
    help="Run as if started in DIR.",
)
_json_option = click.option(
    "--json", is_flag=True, expose_value=False, callback=_remember, help="Print JSON."
)


def help_from(operation: Callable[..., Any]) -> Callable[[click.Command], click.Command]:
    """Give each option without help the description of the operation's parameter of that name."""

    def describe(command: click.Command) -> click.Command:
        for option in command.params:
            if isinstance(option, click.Option) and not option.help:
                option.help = f"{get_args(operation.__annotations__[str(option.name)])[1]}."
        return command

    return describe


def directory() -> Path:
    """The folder that -C named."""
    folder: Path = click.get_current_context().meta.get("directory", Path())
    return folder


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def with_options(handler: _Handler) -> Callable[..., None]:
    """For a command that needs no repository. Prints the Result, if the handler returns one."""

    @directory_option
    @_json_option
    @functools.wraps(handler)
    def run(**options: Any) -> None:
        with boundary(as_json=wants_json()):
            if (result := handler(**options)) is not None:
                show(result)
                sys.exit(result.exit_code)

    return run


def with_workspace(handler: _Handler) -> Callable[..., None]:
    """Like `with_options`, and passes the Workspace first."""

    @functools.wraps(handler)
    def run(**options: Any) -> "Result | None":
        from freshgraph.workspace import Workspace

        with progress() as report, Workspace.open(directory(), report) as ws:
            return handler(ws, **options)

    return with_options(run)


def show(result: "Result") -> None:
    if wants_json():
        click.echo(json.dumps(result.json()))
    elif text := result.text():
        click.echo(printable(text.rstrip("\n")))


@contextmanager
def boundary(*, as_json: bool = False) -> Iterator[None]:
    """An expected failure becomes a sentence and an exit code; a bug goes to a log."""
    try:
        yield
    except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
        raise
    except Exception as fault:  # noqa: BLE001
        error = explained(fault, log_bug)
        if as_json:
            click.echo(json.dumps(error.json()))
        click.echo(f"freshgraph: {printable(str(error))}", err=True)
        sys.exit(error.exit_code)


def log_bug() -> str:
    """Keep the traceback of the exception in flight, and say where it is."""
    import traceback

    text = f"freshgraph {__version__}, Python {sys.version}\n\n{traceback.format_exc()}"
    with suppress(OSError):
        log = user_cache() / "bug.log"
        write_atomic(log, text.encode(errors="backslashreplace"))
        return f"the traceback in {log}"
    return f"this:\n{text}"


def launch(command: click.Command) -> None:
    """Run a console script."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if not stream.isatty():  # Windows would write its ANSI code page and CRLF to a pipe
                stream.reconfigure(encoding="utf-8", newline="\n")
            stream.reconfigure(errors="backslashreplace")
    # Unwinding ends our children, which a bare signal would leave running.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    collect_rarely()
    atexit.register(gc.freeze)  # at a command's end nothing needs collecting
    command(prog_name=command.name)

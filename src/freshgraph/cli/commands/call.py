import json
import sys

import click

from freshgraph import limits
from freshgraph.cli.base import boundary, directory, directory_option, log_bug
from freshgraph.errors import FreshgraphError
from freshgraph.text import decode


@click.command("call", hidden=True)
@click.argument("name")
@click.argument("arguments", metavar="[JSON]", default="-")
@directory_option
def command(name: str, arguments: str) -> None:
    """Call one MCP tool with no server, and print its reply as JSON.

    Without JSON, or with `-`, the arguments are read from stdin.

    \b
    Example:
      freshgraph call explain '{"target": "Session.save"}'
    """
    with boundary():
        from freshgraph.mcp.calls import Caller, failure
        from freshgraph.mcp.tools import tools

        caller = Caller(directory(), tools(everything=True), log_bug)
        try:
            values = _parse(_stdin() if arguments == "-" else arguments)
        except FreshgraphError as error:
            reply = failure(error, [])
        else:
            reply = caller.call(name, values, lambda message: click.echo(message, err=True))
        click.echo(json.dumps(reply))
        sys.exit(reply["_meta"]["freshgraph/exit"])


def _stdin() -> str:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(limits.EVENT_BYTES + 1)
    if len(data) > limits.EVENT_BYTES:
        most = limits.EVENT_BYTES // limits.MIB
        raise FreshgraphError(f"The arguments are larger than {most} MiB.", "Send less.")
    return decode(data)


def _parse(text: str) -> object:
    try:
        return json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise FreshgraphError(
            f"The arguments are not JSON ({error}).", "Give one JSON object."
        ) from error

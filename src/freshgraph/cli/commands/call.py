import json
import sys

import click

from freshgraph.cli import json_input
from freshgraph.cli.base import boundary, directory, directory_option, log_bug
from freshgraph.cli.commands.mcp import full_json_option
from freshgraph.errors import FreshgraphError


@click.command("call", hidden=True)
@click.argument("name")
@click.argument("arguments", metavar="[JSON]", default="-")
@full_json_option
@directory_option
def command(name: str, arguments: str, full_json: bool) -> None:
    """Call one MCP tool with no server, and print its reply as JSON.

    Without JSON, or with `-`, the arguments are read from stdin.

    \b
    Example:
      freshgraph call explain '{"target": "Session.save"}'
    """
    with boundary():
        from freshgraph.mcp.calls import Caller, failure
        from freshgraph.mcp.tools import tools

        caller = Caller(directory(), tools(everything=True), log_bug, full_json)
        try:
            values = json_input.parse(json_input.read() if arguments == "-" else arguments)
        except FreshgraphError as error:
            reply = failure(error, [])
        else:
            reply = caller.call(name, values, lambda message: click.echo(message, err=True))
        click.echo(json.dumps(reply))
        sys.exit(reply["_meta"]["freshgraph/exit"])

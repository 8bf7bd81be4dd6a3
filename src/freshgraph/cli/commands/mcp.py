import click

from freshgraph.cli.base import boundary, directory, directory_option, log_bug

full_json_option = click.option(
    "--full-json", is_flag=True, help="For programs: do not cut structured results to fit a model."
)


@click.command("mcp")
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Also offer tools that set up, push or call a paid model.",
)
@full_json_option
@directory_option
def command(everything: bool, full_json: bool) -> None:
    """Serve the graph to an MCP client on stdin and stdout.

    \b
    Example:
      claude mcp add freshgraph -- freshgraph mcp
    """
    with boundary():
        from freshgraph.mcp.calls import Caller
        from freshgraph.mcp.server import serve
        from freshgraph.mcp.tools import tools

        serve(Caller(directory().absolute(), tools(everything=everything), log_bug, full_json))

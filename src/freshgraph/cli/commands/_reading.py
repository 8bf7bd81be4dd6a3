"""The options that query, path and explain share."""

import click

rev_option = click.option("--rev", metavar="R")
source_option = click.option("--source", is_flag=True)
wait_option = click.option(
    "--no-wait",
    "wait",
    flag_value=False,
    default=True,
    help="Never build: answer at once, and name the files not yet seen.",
)

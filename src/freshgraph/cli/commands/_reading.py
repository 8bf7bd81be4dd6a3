"""The options that query, path and explain share."""

import click

rev_option = click.option("--rev", metavar="R")
wait_option = click.option(
    "--no-wait",
    "wait",
    flag_value=False,
    default=True,
    help="Never build: answer at once, and name the files not yet seen.",
)

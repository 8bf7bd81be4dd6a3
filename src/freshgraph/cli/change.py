"""The arguments that say which change is meant, shared by `affected` and `tests`."""

from collections.abc import Callable

import click

_Command = Callable[..., None]
_OPTIONS: tuple[Callable[[_Command], _Command], ...] = (
    click.argument("targets", nargs=-1, metavar="[TARGET]..."),
    click.option("--base", metavar="R"),
    click.option("--head", metavar="R"),
    click.option("--staged", is_flag=True),
)


def change_options(command: _Command) -> _Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command

"""Finding the companions. Only the user's environment says where, never the repository."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from freshgraph import process
from freshgraph.errors import FreshgraphError
from freshgraph.git.repo import clean_environment


class Missing(FreshgraphError):
    """The program is not installed."""


def gitnexus() -> Path:
    if found := _find("gitnexus", "GITNEXUS_PATH", _from_login_shell):
        return found
    raise Missing(
        "GitNexus was not found.",
        "Install it with `npm install -g gitnexus`, or set GITNEXUS_PATH."
        " Its licence, PolyForm Noncommercial, forbids commercial use.",
    )


def agy() -> Path:
    if found := _find("agy", "AGY_BIN", lambda: Path.home() / ".local/bin/agy"):
        return found
    raise Missing("The Antigravity CLI (agy) was not found.", "Install it, or set AGY_BIN.")


def optional(find: Callable[[], Path]) -> Path | None:
    with suppress(FreshgraphError):
        return find()
    return None


def environment(program: Path) -> dict[str, str]:
    """A script finds its interpreter beside it, even when a hook gave us a bare PATH."""
    env = {k: v for k, v in clean_environment().items() if k not in ("PWD", "OLDPWD")}
    folders = env.get("PATH", os.defpath).split(os.pathsep)
    if str(program.parent) not in folders:
        env["PATH"] = os.pathsep.join([str(program.parent), *folders])
    return env


def _find(name: str, variable: str, last_resort: Callable[[], Path | None]) -> Path | None:
    if named := os.environ.get(variable):
        if _runnable(path := Path(named).expanduser().absolute()):
            return path
        cause = f"{variable} is {named}, which is no program."
        raise FreshgraphError(cause, "Correct or unset it.")
    if on_path := process.find_program(name):
        return on_path
    guess = last_resort()
    return guess if guess and _runnable(guess) else None


def _runnable(path: Path) -> bool:
    return path.is_absolute() and path.is_file() and os.access(path, os.X_OK)


def _from_login_shell() -> Path | None:
    """Node's version managers add to PATH in the user's profile, which editors often skip."""
    if shell := os.environ.get("SHELL"):
        with suppress(FreshgraphError):
            done = process.run(
                [shell, "-l", "-c", "command -v gitnexus"], timeout=5, cwd=Path.home()
            )
            return Path(done.stdout.strip().rpartition("\n")[2])
    return None

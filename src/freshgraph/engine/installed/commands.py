"""Running a Graphify command: with the user's own Graphify where it can, or else with ours."""

import hashlib
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from freshgraph import process
from freshgraph.engine.installed.locate import install_command
from freshgraph.engine.installed.probe import Installed, environment, probe
from freshgraph.engine.versions import VERSION
from freshgraph.errors import FreshgraphError
from freshgraph.files import user_cache, write_atomic

_BUNDLED = (sys.executable, "-P", "-m", "graphify")
_MISSING_EXTRA = re.compile(r"graphifyy\[([\w,-]+)\]")


class Ran(NamedTuple):
    stdout: str
    stderr: str
    version: str  # of the Graphify that ran


def run(
    command: str,
    arguments: Sequence[str | Path],
    *,
    cwd: Path,
    timeout: float,
    progress: Callable[[str], None],
    on_line: Callable[[str], None] | None = None,
) -> Ran:
    theirs = probe()
    own = Path(theirs.path) if theirs.path else None
    usable = own is not None and command in theirs.features
    if not usable:
        _say_once(theirs, progress)
    argv = [*([str(own)] if usable else _BUNDLED), command, *arguments]
    done = process.run(argv, timeout=timeout, cwd=cwd, env=environment(), on_line=on_line)
    if not done.code:
        return Ran(done.stdout, done.stderr, (theirs.version or "unknown") if usable else VERSION)
    if extra := _MISSING_EXTRA.search(done.stderr):
        raise FreshgraphError(
            f"This needs Graphify's `{extra[1]}` extra.",
            f"Run `{install_command(own, VERSION, extra[1])}`.",
        )
    raise FreshgraphError(
        f"`graphify {command}` failed: {_complaint(done)}",
        "Correct that and try again; `freshgraph version` shows which Graphify ran.",
    )


def _complaint(done: process.Finished) -> str:
    """The first failure is the cause; the last line often only sums up."""
    first = re.search(r"(?:^error|\bfailed): (.+)", done.stderr, re.MULTILINE)
    return (first[1][:500] if first else done.last_words).rstrip(". ") + "."


def _say_once(theirs: Installed, progress: Callable[[str], None]) -> None:
    said = user_cache() / "said" / hashlib.sha256(ascii(theirs).encode()).hexdigest()[:16]
    if said.exists():
        return
    mend = f" For one of your own, run `{theirs.mend}`." if theirs.mend else ""
    progress(f"warning: {theirs.problem} The bundled {VERSION} is used instead.{mend}")
    with suppress(OSError):
        write_atomic(said, b"")

"""Runs the plain path on real files, in a real repository, with only a time limit added."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from freshgraph.engine import wire
from freshgraph.engine.child.pipeline import Pipeline
from freshgraph.git.checkout import Checkout
from freshgraph.graph import Build


def build(
    request: wire.Request, checkout: Checkout, folder: Path, progress: Callable[[str], None]
) -> Build:
    root = folder / wire.PADDING / os.environ[wire.ROOT_NAME]
    refused = checkout.write_to(root)
    # Graphify asks git which files are tracked, and which the user ignores everywhere.
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    os.environ.update(XDG_CONFIG_HOME=str(folder))
    checkout.track_in(root)
    os.chdir(root)
    _note_reads(root, folder / wire.LAST_READ)
    pipeline = Pipeline(checkout, root, folder, progress)
    pipeline.limit_time_per_file(request.patience)
    result = pipeline.build(request)
    result.left_out |= dict.fromkeys(refused, "this file system cannot hold its name")
    return result


def _note_reads(root: Path, marker: Path) -> None:
    """Keep the name of the file last opened, which is the suspect if this process dies."""
    file = marker.open("wb", buffering=0)
    inside = os.path.join(root, "")

    def note(event: str, args: tuple[object, ...]) -> None:
        if event == "open" and (path := str(args[0])).startswith(inside):
            file.seek(0)
            file.write(f"{path.removeprefix(inside).replace(os.sep, '/')}\0".encode())

    sys.addaudithook(note)

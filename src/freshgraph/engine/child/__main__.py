"""Builds the graph that the request in the given folder asks for."""

import json
import os
import shutil
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from freshgraph.engine import wire
from freshgraph.engine.child.mount import Mount, Unreadable
from freshgraph.engine.child.pipeline import Pipeline
from freshgraph.errors import FreshgraphError, from_os_error
from freshgraph.git.checkout import Blobs, Checkout


def main(folder: Path) -> None:
    request = wire.Request.read(folder)
    _end_with_parent(request.parent, folder)
    sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115 (Graphify's chatter)
    mount = Mount(Checkout(request.files, Blobs()), _note_reads(folder))
    mount.install(folder)
    try:
        build = Pipeline(mount, folder, _progress).build(set(request.skip))
        wire.write_build(folder, build)
    except Unreadable as error:
        _refuse(error.args[0])
    except OSError as error:
        if isinstance(error, FileNotFoundError):
            raise
        _refuse(from_os_error(error))
    finally:
        mount.checkout.blobs.close()


def _progress(text: str) -> None:
    os.write(1, f"{wire.PROGRESS}{text}\n".encode())


def _refuse(error: FreshgraphError) -> None:
    os.write(1, f"{wire.REFUSAL}{json.dumps([error.cause, error.mend])}\n".encode())


def _note_reads(folder: Path) -> Callable[[str], None]:
    marker = (folder / wire.LAST_READ).open("wb", buffering=0)

    def note(path: str) -> None:
        marker.seek(0)
        marker.write(f"{path}\0".encode())

    return note


def _end_with_parent(parent: int, folder: Path) -> None:
    """A killed parent can neither end this process nor remove its folder."""
    if sys.platform == "win32":
        return  # the next line of progress fails instead

    def check(*_: object) -> None:
        if os.getppid() != parent:
            shutil.rmtree(folder, ignore_errors=True)
            os.killpg(0, signal.SIGKILL)

    signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, 0.25, 0.25)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, 0)

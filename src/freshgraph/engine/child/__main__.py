"""Builds the graph that the request in the given folder asks for."""

import errno
import json
import os
import sys
from pathlib import Path

from freshgraph.engine import wire
from freshgraph.engine.child import plain
from freshgraph.engine.child.lifetime import tied_to
from freshgraph.engine.child.patches import pipeline
from freshgraph.engine.child.patches.virtual_fs import Unreadable
from freshgraph.errors import FreshgraphError, from_os_error
from freshgraph.git.checkout import Blobs, Checkout


def main(folder: Path) -> None:
    request = wire.Request.read(folder)
    sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115 (Graphify's chatter)
    build = pipeline.build if request.memo else plain.build
    checkout = Checkout(request.files, Blobs())
    try:
        with tied_to(request.parent, folder):
            wire.write_result(folder, build(request, checkout, folder, _progress))
    except Unreadable as error:
        _refuse(error.args[0])
    except FreshgraphError as error:
        _refuse(error)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        _refuse(from_os_error(error))
    finally:
        checkout.blobs.close()


def _progress(text: str) -> None:
    os.write(1, f"{wire.PROGRESS}{text}\n".encode())


def _refuse(error: FreshgraphError) -> None:
    os.write(1, f"{wire.REFUSAL}{json.dumps([error.cause, error.mend])}\n".encode())


def _reserve_stack() -> None:
    """Give `main` a frame so large that all of Graphify's recursion fits in the block behind it.

    CPython keeps frames in blocks of 16 KiB, and maps and unmaps one each time that a call crosses
    the end of a block. Graphify's walks have large frames, so that took a sixth of their time.
    """
    main.__code__ = main.__code__.replace(co_stacksize=1 << 18)


if __name__ == "__main__":
    _reserve_stack()
    main(Path(sys.argv[1]))
    if "coverage" not in sys.modules:  # which saves its data at exit
        os._exit(0)  # freeing the graph object by object takes a tenth of a build

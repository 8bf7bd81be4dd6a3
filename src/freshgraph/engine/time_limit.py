"""Ending the engine's child when Graphify takes too long over one file, and naming that file.

Graphify may be stuck in a grammar or a regular expression, where no Python signal handler runs.
So the process is killed, and `faulthandler` first adds a traceback to a marker that holds the
file's name. A marker with something after the name belongs to a file that ran out of time.
"""

import faulthandler
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_MARKER = "extracting-"  # then a process id, as each worker has its own


@contextmanager
def time_limit(folder: Path, path: str, seconds: float) -> Iterator[None]:
    """In the child: end this process if the block takes more than `seconds` of processor time."""
    with (folder / f"{_MARKER}{os.getpid()}").open("wb", buffering=0) as marker:
        marker.write(path.encode() + b"\0")
        if sys.platform == "win32":  # which has no timer for processor time
            faulthandler.dump_traceback_later(seconds, file=marker, exit=True)
        else:
            faulthandler.register(signal.SIGPROF, marker, all_threads=False, chain=True)
            signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            yield
        finally:
            if sys.platform == "win32":
                faulthandler.cancel_dump_traceback_later()
            else:
                signal.setitimer(signal.ITIMER_PROF, 0)
                faulthandler.unregister(signal.SIGPROF)


def timed_out_file(folder: Path) -> str | None:
    """In the parent, once the child has died: return the file that ran out of time, if one did."""
    for marker in sorted(folder.glob(f"{_MARKER}*")):
        path, _, traceback = marker.read_bytes().partition(b"\0")
        if traceback:
            return path.decode()
    return None

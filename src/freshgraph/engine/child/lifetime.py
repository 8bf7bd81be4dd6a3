"""The child has a session of its own, but should still end with its parent and be as polite."""

import os
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def tied_to(parent: int, folder: Path) -> Iterator[None]:
    """A killed parent can neither end this process and its workers nor remove their folder."""
    if sys.platform == "win32":
        yield  # the next line of progress fails instead
        return
    own = os.getpid()

    def check(*_: object) -> None:
        if os.getppid() != (parent if os.getpid() == own else own):
            shutil.rmtree(folder, ignore_errors=True)
            os.killpg(own, signal.SIGKILL)

    def watch(seconds: float = 0.25) -> None:
        signal.setitimer(signal.ITIMER_REAL, seconds, seconds)

    if os.getsid(0) == own and (niceness := os.nice(0)) > 0:
        with suppress(OSError):  # Linux shares the processor between sessions first
            Path("/proc/self/autogroup").write_text(str(niceness))
    signal.signal(signal.SIGALRM, check)
    os.register_at_fork(after_in_child=watch)
    watch()
    try:
        yield
    finally:
        watch(0)

"""The lock that Graphify holds while it rewrites its output folder."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_WINDOWS_OFFSET = 4096  # Graphify locks this byte, so that the process id stays readable


@contextmanager
def rebuild_lock(out_dir: Path) -> Iterator[None]:
    """Wait for `.rebuild.lock` and hold it. The system frees the lock of a dead process."""
    path = out_dir / ".rebuild.lock"
    fd = _acquire(path)
    try:
        with suppress(OSError):  # a courtesy, not worth failing for on a full disk
            os.ftruncate(fd, 0)
            os.write(fd, f"{os.getpid()}\n".encode())
        yield
    finally:
        _release(fd, path)


def _acquire(path: Path) -> int:
    while True:
        path.parent.mkdir(parents=True, exist_ok=True)
        fd = os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
        held = False
        try:
            _lock(fd)
            # A holder unlinks the file as it leaves; a lock on that file excludes nobody.
            with suppress(FileNotFoundError):
                held = os.path.samestat(os.fstat(fd), os.stat(path))
        finally:
            if not held:
                os.close(fd)
        if held:
            return fd


if sys.platform == "win32":
    import msvcrt

    def _lock(fd: int) -> None:
        os.lseek(fd, _WINDOWS_OFFSET, os.SEEK_SET)
        while True:
            try:
                msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)
                break
            except OSError as error:
                if error.errno not in (errno.EACCES, errno.EDEADLOCK):
                    raise
                time.sleep(0.05)
        os.lseek(fd, 0, os.SEEK_SET)

    def _release(fd: int, path: Path) -> None:
        os.close(fd)  # an open file cannot be removed
        with suppress(OSError):
            path.unlink()

else:
    import fcntl

    def _lock(fd: int) -> None:
        fcntl.flock(fd, fcntl.LOCK_EX)

    def _release(fd: int, path: Path) -> None:
        with suppress(OSError):
            path.unlink()
        os.close(fd)

"""Files that stay whole, and locks that clear themselves, when a process is killed."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)


def write_atomic(path: Path, data: bytes | Iterable[bytes], *, durable: bool = False) -> None:
    """Replace `path` in one step. `durable` is for what cannot be rebuilt after a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        retry_while_open(lambda: temporary.replace(path))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def retry_while_open(change: Callable[[], object]) -> None:
    """Replace or delete a file, trying again for three seconds if permission is denied.

    Windows refuses both while any program has the file open, such as a reader or a virus scanner.
    """
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            change()
            return
        time.sleep(seconds)
    change()


def remove(path: Path) -> None:
    """Delete a file, if it exists."""
    retry_while_open(lambda: path.unlink(missing_ok=True))


@contextmanager
def removed_unless_failed(paths: Iterable[Path]) -> Iterator[None]:
    """Delete small files before the block, and put them back if it raises an OSError."""
    removed = {}
    try:
        for path in filter(Path.exists, paths):
            content = path.read_bytes()
            remove(path)
            removed[path] = content
        yield
    except OSError:
        for path, content in removed.items():
            with suppress(OSError):  # the first error is the one to report
                write_atomic(path, content)
        raise


def remove_leftovers(path: Path) -> None:
    """Delete what killed writers of `path` left. Hold the lock that its writers hold."""
    for leftover in path.parent.glob(f".{path.name}.*.tmp"):
        remove(leftover)


def write_json(path: Path, value: object, *, durable: bool = False) -> None:
    write_atomic(path, json.dumps(value, indent=1).encode() + b"\n", durable=durable)


def read_json(path: Path) -> dict[str, Any]:
    """The object in a file that can be rebuilt: empty when it is missing or damaged."""
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def signature(path: Path) -> str:
    """A cheap value that changes when the file does; empty when there is none."""
    try:
        stat = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_ino}"


def user_cache() -> Path:
    """This user's folder for the bug log and the limit on background builds."""
    import platformdirs

    return platformdirs.user_cache_path("freshgraph", appauthor=False)


def system_temp() -> Path:
    """The temporary folder that all users share."""
    if sys.platform == "win32":
        return Path(os.environ["SYSTEMROOT"], "Temp")
    return Path("/tmp")


@contextmanager
def lock(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """Hold an exclusive lock, which ends with its process. Yields whether it was taken."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        while not (taken := _try_lock(descriptor)) and wait:
            time.sleep(0.02)
        yield taken
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True

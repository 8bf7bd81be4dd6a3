"""The one bounded way to run a program other than git.

No shell, no stdin, a time-out, capped output, and the whole process group ends with the call.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from queue import Empty, Queue
from typing import IO, Any, NamedTuple

from freshgraph import limits
from freshgraph.errors import Cancelled, FreshgraphError

# A server sets this for each request; setting the event ends that request's child.
cancellation: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)


class Finished(NamedTuple):
    code: int
    stdout: str
    stderr: str

    @property
    def last_words(self) -> str:
        """The last line that the program wrote, which usually says what went wrong."""
        lines = (self.stderr.strip() or self.stdout.strip()).splitlines()
        return lines[-1].strip()[:500] if lines else f"exit code {self.code}"


def find_program(name: str, folders: Iterable[str | Path] | None = None) -> Path | None:
    """Return the program of this name in the first folder that has one; by default, on PATH.

    The current folder and relative folders are not searched, because a repository could supply the
    program there. On Windows, `subprocess` and `shutil.which` look in the current folder first.
    """
    names = [f"{name}.exe", f"{name}.cmd"] if sys.platform == "win32" else [name]
    for folder in filter(os.path.isabs, os.get_exec_path() if folders is None else folders):
        for path in (os.path.join(folder, each) for each in names):
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return Path(path)
    return None


def search_environment() -> dict[str, str]:
    """Return the variables that make a child search for programs as `find_program` does."""
    path = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    return {"PATH": path, "NoDefaultCurrentDirectoryInExePath": "1"}


def run(
    argv: Sequence[str | Path],
    *,
    timeout: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    on_line: Callable[[str], None] | None = None,
) -> Finished:
    """Run a program to its end. `on_line` sees each line of either stream as it comes."""
    name = Path(argv[0]).name
    try:
        child = start(argv, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    except OSError as error:
        raise FreshgraphError(
            f"Could not start {argv[0]}: {error.strerror}.", "Check that it is installed."
        ) from error
    output = _Output(name, on_line)
    for number, stream in enumerate((child.stdout, child.stderr)):
        threading.Thread(target=output.pump, args=(stream, number), daemon=True).start()
    deadline = time.monotonic() + timeout
    try:
        while output.open_streams:
            check_patience(name, deadline, timeout)
            if child.poll() is not None:
                end_group(child)  # a grandchild may still hold the pipes
            with suppress(Empty):
                output.take(timeout=0.05)
        while child.poll() is None:
            check_patience(name, deadline, timeout)
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.05)
    finally:
        end_group(child)
    return Finished(child.returncode, *(data.decode(errors="replace") for data in output.data))


def run_in_foreground(
    argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str], stdout: int | None
) -> int:
    """Run a program that the user asked for, on their terminal and for as long as it takes."""
    with subprocess.Popen(argv, cwd=cwd, env=env, stdout=stdout) as child:
        try:
            return child.wait()
        except KeyboardInterrupt:
            child.wait()  # the terminal has interrupted it too, and it may have a summary to print
            raise
        finally:
            child.terminate()


def start(argv: Sequence[str | Path], **options: Any) -> "subprocess.Popen[bytes]":
    """Start a program in a process group of its own, with every stream closed by default."""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    else:
        options["start_new_session"] = True
    return subprocess.Popen(argv, **{**streams, **options})


def detach(argv: Sequence[str | Path], **options: Any) -> None:
    """Start a program that outlives this one."""
    child = start(argv, **options)
    threading.Thread(target=child.wait, daemon=True).start()


def end_group(child: "subprocess.Popen[bytes]") -> None:
    """End a child of `start` and all that it started."""
    if sys.platform == "win32":
        if child.poll() is None:
            taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            start([taskkill, "/T", "/F", "/PID", str(child.pid)]).wait()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def check_output(name: str, size: int, most: int) -> None:
    if size > most:
        raise FreshgraphError(
            f"{name} wrote more than {most / limits.MIB:g} MiB and was stopped.",
            "Run it yourself to see what it prints.",
        )


def check_patience(name: str, deadline: float, timeout: float) -> None:
    """Raise if the caller has cancelled or the time is up."""
    event = cancellation.get()
    if event is not None and event.is_set():
        raise Cancelled(f"{name} was cancelled.")
    if time.monotonic() > deadline:
        limit = f"{timeout / 60:g} minutes" if timeout >= 600 else f"{timeout:g} s"
        raise FreshgraphError(
            f"{name} did not finish in {limit} and was stopped.", "Try again with less input."
        )


class _Output:
    def __init__(self, name: str, on_line: Callable[[str], None] | None) -> None:
        self.name, self.on_line = name, on_line
        # `SimpleQueue.get` can lose its time-out when a signal interrupts it, and wait for ever.
        self.chunks: Queue[tuple[int, bytes]] = Queue()
        self.data = (bytearray(), bytearray())
        self.read, self.reported = [0, 0], [0, 0]
        self.open_streams = 2

    def pump(self, stream: IO[bytes], number: int) -> None:
        """Counts what it reads, since a child can write far faster than `on_line` takes it."""
        with stream:
            while sum(self.read) <= limits.CHILD_OUTPUT_BYTES and (
                chunk := os.read(stream.fileno(), 65536)
            ):
                self.read[number] += len(chunk)
                self.chunks.put((number, chunk))
        self.chunks.put((number, b""))

    def take(self, timeout: float) -> None:
        number, chunk = self.chunks.get(timeout=timeout)
        check_output(self.name, sum(self.read), limits.CHILD_OUTPUT_BYTES)
        data = self.data[number]
        data += chunk
        self.open_streams -= not chunk
        if self.on_line:
            begin = self.reported[number]
            end = max(begin, data.rfind(b"\n", begin) + 1) if chunk else len(data)
            for line in data[begin:end].decode(errors="replace").splitlines():
                self.on_line(line)
            self.reported[number] = end

"""The private checkout: a tree's files and folders, with contents read from git on demand.

Nothing is written to disk, so no filter or export attribute applies, names that differ only in
case stay apart, and a file that nobody opens costs nothing.
"""

import subprocess
from collections.abc import Mapping
from contextlib import suppress

from freshgraph import limits
from freshgraph.errors import FreshgraphError

_HEAD_BYTES = 4096


class Blobs:
    """Reads blobs one by one, in a process that was given `environment()`."""

    def __init__(self) -> None:
        self._git: subprocess.Popen[bytes] | None = None

    def read(self, blob: str) -> tuple[int, bytes]:
        """A blob's size and content. Of one over the size limit, only the start is read."""
        git = self._git = self._git or self._start()
        assert git.stdin and git.stdout
        with suppress(BrokenPipeError):  # the empty reply below reports it
            git.stdin.write(f"{blob}\n".encode())
            git.stdin.flush()
        header = git.stdout.readline().split()
        if header[1:2] != [b"blob"]:
            raise self._unreadable(blob)
        size = int(header[2])
        if size > limits.PARSED_FILE_BYTES:
            head = git.stdout.read(_HEAD_BYTES)
            self.close()  # cheaper than reading to the end of it
            return size, head
        data = git.stdout.read(size)
        if git.stdout.read(1) != b"\n":
            raise self._unreadable(blob)
        return size, data

    def close(self) -> None:
        if git := self._git:
            self._git = None
            git.kill()
            with suppress(BrokenPipeError), git:
                pass

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            ["git", "-c", "core.fsmonitor=", "cat-file", "--batch"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def _unreadable(self, blob: str) -> FreshgraphError:
        self.close()
        return FreshgraphError(
            f"Git cannot read the object {blob}.",
            "Run `git fsck`; in a partial clone, check that the remote can be reached.",
        )


class Checkout:
    """Paths are relative, with forward slashes; the root folder is ""."""

    def __init__(self, files: Mapping[str, str], blobs: Blobs) -> None:
        self.files = files
        self.blobs = blobs
        self.folders: dict[str, list[str]] = {"": []}
        for path in sorted(files):
            self._enter(path)

    def read(self, path: str) -> tuple[int, bytes]:
        return self.blobs.read(self.files[path])

    def _enter(self, path: str) -> None:
        while True:
            path, _, name = path.rpartition("/")
            if path in self.folders:
                self.folders[path].append(name)
                return
            self.folders[path] = [name]

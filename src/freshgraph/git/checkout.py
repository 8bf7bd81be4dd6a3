"""The private checkout: a tree's files and folders, with contents read from git on demand.

No filter or export attribute applies. Until `write_to`, nothing is on disk, so names that differ
only in case stay apart and a file that nobody opens costs nothing.
"""

import errno
import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from freshgraph.errors import FreshgraphError
from freshgraph.git.blobs import quoted
from freshgraph.git.partial_clone import fetch_absent
from freshgraph.git.repo import git_command
from freshgraph.git.tree import Tree
from freshgraph.limits import PARSED_FILE_BYTES
from freshgraph.process import search_environment

_HEAD_BYTES = 4096
_ANY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_BAD_NAME = (errno.EEXIST, errno.EILSEQ, errno.EINVAL, errno.ENAMETOOLONG, errno.ENOTDIR)
_WINDOWS_LONG_PATH = 248  # the limit for a folder, unless long paths are turned on


def environment(tree: Tree) -> dict[str, str]:
    """The environment in which git finds a tree's blobs, from any folder."""
    private = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted(str(tree.objects))}
    # Graphify starts `git` and `cpp` by name while it stands among the tree's files.
    return tree.repo.environment(private if tree.objects else None) | search_environment()


def prefetch(tree: Tree) -> None:
    """In a partial clone, get the absent blobs through one connection rather than one each."""
    fetch_absent(tree.repo, tree.files.values(), environment(tree))


class Blobs:
    """Reads blobs one by one, from the repository that this process's GIT_DIR names."""

    def __init__(self) -> None:
        self.env = dict(os.environ)
        # Looked up now, because the engine's virtual file system will hide the program.
        self.cat_file = git_command("cat-file")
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
            self.close()
            raise _unreadable(blob)
        size = int(header[2])
        if size > PARSED_FILE_BYTES:
            head = git.stdout.read(_HEAD_BYTES)
            self.close()  # cheaper than reading to the end of it
            return size, head
        data = git.stdout.read(size)
        if git.stdout.read(1) != b"\n":
            self.close()
            raise _unreadable(blob)
        return size, data

    def close(self) -> None:
        if git := self._git:
            self._git = None
            git.kill()
            with suppress(BrokenPipeError), git:
                pass

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [*self.cat_file, "--batch"],
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )


def _unreadable(blob: str) -> FreshgraphError:
    return FreshgraphError(
        f"git could not read the object {blob}.",
        "A partial clone has to reach its remote; otherwise run `git fsck` and `freshgraph gc`.",
    )


def _is_bad_name(path: Path, error: OSError) -> bool:
    if error.errno == errno.ENOENT:  # what Windows reports for a path that is too long
        return len(str(path).encode("utf-16-le")) // 2 >= _WINDOWS_LONG_PATH
    return error.errno in _BAD_NAME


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

    def too_large(self, paths: list[str]) -> set[str]:
        """Those that are over the size limit. One that git cannot find fails when it is read."""
        request = "".join(f"{self.files[path]}\n" for path in paths).encode()
        command = [*self.blobs.cat_file, "--batch-check=%(objectsize)", "--buffer"]
        done = subprocess.run(command, input=request, env=self.blobs.env, capture_output=True)
        sizes = done.stdout.splitlines()
        if len(sizes) != len(paths):
            raise _unreadable(self.files[paths[len(sizes)]])
        pairs = zip(paths, sizes, strict=True)
        return {path for path, size in pairs if size.isdigit() and int(size) > PARSED_FILE_BYTES}

    def write_to(self, root: Path) -> list[str]:
        """Write every file below `root`. Returns those whose names the file system refuses."""
        root.mkdir(parents=True)
        refused = []
        for path in sorted(self.files):
            target = root / path
            try:
                if not target.is_relative_to(root):  # a drive letter
                    raise OSError(errno.EINVAL, path)
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("xb") as file:
                    file.write(self.read(path)[1])
            except OSError as error:
                if not _is_bad_name(target, error):
                    raise
                refused.append(path)
        self.blobs.close()
        return refused

    def track_in(self, root: Path) -> None:
        """Make `root` a repository in which every file is tracked, as it is in a clone."""
        entries = "".join(f"100644 {_ANY_BLOB}\t{path}\0" for path in self.files).encode()
        git = partial(subprocess.run, cwd=root, check=True, capture_output=True)
        git(git_command("init", "--quiet", "--template="))
        git(git_command("update-index", "-z", "--index-info"), input=entries)

    def _enter(self, path: str) -> None:
        while True:
            path, _, name = path.rpartition("/")
            if path in self.folders:
                self.folders[path].append(name)
                return
            self.folders[path] = [name]

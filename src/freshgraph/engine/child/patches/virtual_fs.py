"""Shows Graphify the private checkout as the only files on the machine.

Graphify looks above its root for `tsconfig.json` and `go.mod`, reads the user's git settings, and
lets the root's own path into ids and tie-breaks. Here the root is the same imaginary folder
everywhere, with nothing above or beside it. Only the standard library is patched.
"""

import builtins
import errno
import io
import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from freshgraph.engine.wire import MOUNT, PADDING, ROOT_NAME
from freshgraph.errors import FreshgraphError
from freshgraph.git.checkout import Checkout

ROOT = Path(MOUNT, PADDING, os.environ.get(ROOT_NAME, "work-tree"))
_ROOT = str(ROOT)
_INSIDE = _ROOT + "/"
_ABOVE = {str(parent) for parent in ROOT.parents}
# What Graphify wants to see before it believes that a folder is a clone.
_GIT = {".git": stat.S_IFDIR, ".git/objects": stat.S_IFDIR, ".git/refs": stat.S_IFDIR}
_GIT[".git/HEAD"] = stat.S_IFREG


class Unreadable(BaseException):
    """Git failed. Not an `Exception`, which Graphify would swallow and build a wrong graph."""


class _Stat:
    """Stands for `os.stat_result`; the size is read only when asked for."""

    st_mtime = st_mtime_ns = st_ctime = st_ctime_ns = st_dev = 0

    def __init__(self, mode: int, size: Callable[[], int]) -> None:
        self.st_mode = mode
        self._size = size

    @property
    def st_size(self) -> int:
        return self._size()

    @property
    def st_ino(self) -> int:
        return id(self)


class _Entry:
    """Stands for `os.DirEntry`."""

    def __init__(self, folder: str, name: str) -> None:
        self.name = name
        self.path = os.path.join(folder, name)

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path)

    def is_symlink(self) -> bool:
        return False

    is_junction = is_symlink


class _Listing:
    """Stands for the result of `os.scandir`."""

    def __init__(self, entries: Iterable[_Entry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Iterator[_Entry]:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> "_Listing":
        return self

    def __exit__(self, *_: object) -> None:
        pass


class Mount:
    """`kind`, `names`, `content` and `tracked` are all that Graphify learns about the tree."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._read = lru_cache(maxsize=16)(checkout.read)
        self._real: tuple[str, ...] = ()
        self._cpp: str | None = None
        self._undo = ExitStack()

    def kind(self, path: str) -> int:
        """`S_IFREG`, `S_IFDIR`, or 0 for a path that does not exist."""
        if path in self.checkout.files:
            return stat.S_IFREG
        return stat.S_IFDIR if path in self.checkout.folders else _GIT.get(path, 0)

    def names(self, path: str) -> list[str] | None:
        return self.checkout.folders.get(path)

    def content(self, path: str) -> tuple[int, bytes] | None:
        if path not in self.checkout.files:
            return None
        try:
            return self._read(path)
        except FreshgraphError as error:
            raise Unreadable(error) from error

    def tracked(self) -> Iterable[str]:
        return self.checkout.files

    def which(self, program: str) -> str | None:
        """Graphify runs one program: the C preprocessor, for Fortran, if the machine has it."""
        return self._cpp if program == "cpp" else None

    @contextmanager
    def mounted(self, scratch: Path) -> Iterator[None]:
        """In this block only the checkout, Python's own modules and `scratch` exist."""
        with self._undo:
            self._install(scratch)
            self._check()
            yield

    def _install(self, scratch: Path) -> None:
        real = [os.path.abspath(folder) for folder in (*sys.path, str(scratch))]
        self._real = tuple(os.path.join(folder, "") for folder in real if folder not in _ABOVE)
        self._cpp = shutil.which("cpp")
        self._patch(shutil, "which", self.which)
        self._divert(os, "stat", self._stat)
        self._divert(os, "lstat", self._stat)
        self._divert(os, "listdir", self._listdir)
        self._divert(os, "scandir", self._scandir)
        self._divert(io, "open", self._open)
        self._divert(builtins, "open", self._open)
        # From Python 3.12 on, some of these bypass `os.stat`.
        for name in ("exists", "lexists"):
            self._divert(os.path, name, lambda path: self._mode(path) != 0)
        self._divert(os.path, "isfile", lambda path: self._mode(path) == stat.S_IFREG)
        self._divert(os.path, "isdir", lambda path: self._mode(path) == stat.S_IFDIR)
        self._divert(os.path, "islink", lambda path: False)
        self._divert(os.path, "realpath", lambda path, **_: _absolute(path))
        self._patch(os.path, "abspath", lambda path: _absolute(os.fspath(path)))
        self._patch(os, "getcwd", lambda: _ROOT)
        self._patch(subprocess, "run", self._answer_git(subprocess.run))
        _rebind_glob()

    def _check(self) -> None:
        """A Python that reaches the disk some other way must fail, not see an empty tree."""
        head = ROOT / ".git" / "HEAD"
        top = sorted(self.checkout.folders[""])
        seen = [
            head.exists() and head.is_file() and head.parent.is_dir() and not head.is_symlink(),
            Path(".git", "HEAD").resolve() == head and head.relative_to(Path.cwd()),
            sorted(path.name for path in ROOT.iterdir()) == top,
            sorted(path.name for path in ROOT.glob("*")) == top,
            sorted(name for names in next(os.walk(ROOT))[1:] for name in names) == top,
        ]
        if not all(seen):
            raise RuntimeError(f"the mount does not work on this Python: {seen}")

    def _patch(self, module: object, name: str, value: object) -> None:
        self._undo.callback(setattr, module, name, getattr(module, name))
        setattr(module, name, value)

    def _divert(self, module: object, name: str, virtual: Callable[..., Any]) -> None:
        original, real = getattr(module, name), self._real

        def diverted(path: Any = ".", *args: Any, **kwargs: Any) -> Any:
            if not isinstance(path, int):
                text = path if type(path) is str else os.fsdecode(path)
                if text.startswith(_ROOT) or not (_absolute(text) + "/").startswith(real):
                    return virtual(text, *args, **kwargs)
            return original(path, *args, **kwargs)

        self._patch(module, name, diverted)

    def _locate(self, path: str) -> str | None:
        """The path inside the checkout, or None."""
        if "\0" in path:
            raise ValueError("embedded null byte")
        # The system resolves `a/..` only if `a` is a folder.
        before, climbs, _ = (path + "/").rpartition("/../")
        if climbs and before and self._mode(before) != stat.S_IFDIR:
            return None
        return _relative(path)

    def _mode(self, path: str) -> int:
        inside = self._locate(path)
        if inside is None:
            return stat.S_IFDIR if _absolute(path) in _ABOVE else 0
        return self.kind(inside)

    def _stat(self, path: str, **_: object) -> _Stat:
        mode = self._mode(path)
        if not mode:
            raise _missing(path)
        return _Stat(mode, lambda: (self.content(_relative(path) or "") or (0,))[0])

    def _listdir(self, path: str) -> list[str]:
        inside = self._locate(path)
        names = None if inside is None else self.names(inside)
        if names is None and self._mode(path) != stat.S_IFDIR:
            raise _missing(path)
        return list(names or ())

    def _scandir(self, path: str) -> _Listing:
        return _Listing([_Entry(path, name) for name in self._listdir(path)])

    def _open(
        self,
        path: str,
        mode: str = "r",
        buffering: int = -1,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
    ) -> IO[Any]:
        if mode.strip("rbt"):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), path)
        inside = self._locate(path)
        found = None if inside is None else self.content(inside)
        if found is None:
            raise _missing(path)
        data = io.BytesIO(found[1])
        return data if "b" in mode else io.TextIOWrapper(data, encoding, errors, newline)

    def _answer_git(self, run: Callable[..., Any]) -> Callable[..., Any]:
        """To Graphify's two questions: every file is tracked, and git has no settings."""

        def answering(args: list[str], **kwargs: Any) -> Any:
            if args[:3] != ["git", "-C", _ROOT]:
                return run(args, **kwargs)
            if "ls-files" not in args:
                return subprocess.CompletedProcess(args, 1, b"")
            return subprocess.CompletedProcess(args, 0, os.fsencode("\0".join(self.tracked())))

        return answering


def relative(path: Path) -> str:
    return str(path)[len(_INSIDE) :]


def _absolute(path: str) -> str:
    return os.path.normpath(path if path.startswith(_ROOT) else os.path.join(_ROOT, path))


def _relative(path: str) -> str | None:
    path = _absolute(path)
    if path.startswith(_INSIDE):
        return path[len(_INSIDE) :]
    return "" if path == _ROOT else None


def _missing(path: str) -> OSError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)


def _rebind_glob() -> None:
    """Python 3.13's `Path.glob` keeps the functions that it saw when it was imported."""
    import glob

    for globber in (getattr(glob, name, None) for name in ("_Globber", "_StringGlobber")):
        for name, module in (("scandir", os), ("lstat", os), ("lexists", os.path)):
            bound = getattr(globber, name, None)
            if isinstance(bound, type(len)) or getattr(bound, "__module__", "").endswith("path"):
                setattr(globber, name, staticmethod(getattr(module, name)))

"""Seeing files and child processes, through Python's audit events."""

import os
import sys
from collections.abc import Callable, Mapping
from types import CodeType, FrameType
from typing import Any

from .calls import Calls
from .journal import FOLDER, LISTED, OPENED, OPENED_BY_LIBRARY, SPAWNED, UNWATCHED, Journal

# With these, a Python process further down does not get our variables, or ignores them.
_HIDING = {"-E", "-I", "-S", "bazel", "docker", "docker-compose", "env", "nox", "podman", "ssh"}
_HIDING |= {"sudo", "tox"}
_HOME = os.path.dirname(os.path.dirname(__file__))


def audit_hook(journal: Journal, calls: Calls) -> Callable[[str, tuple[Any, ...]], None]:
    def path_of(target: Any) -> str | None:
        if isinstance(target, int):
            return None
        name = os.fsdecode("." if target is None else target)
        if name.endswith((".py", ".pyc")) or name.startswith(_HOME):
            return None
        return journal.inside(os.path.abspath(name.removeprefix("file:").partition("?")[0]))

    def opened(args: tuple[Any, ...]) -> None:
        if path := path_of(args[0]):
            is_template = any(not scope.name for scope in journal.holders)
            by_library = not is_template and _is_in_library(journal, sys._getframe(2))
            journal.note(f"{OPENED_BY_LIBRARY if by_library else OPENED}:{path}")

    def listed(args: tuple[Any, ...]) -> None:
        is_import = "importlib" in sys._getframe(2).f_code.co_filename
        if not is_import and (path := path_of(args[0])) is not None:
            journal.note(f"{LISTED}:{path}")

    def loading(args: tuple[Any, ...]) -> None:
        if isinstance(args[-1], CodeType):
            calls.watch(args[-1])

    def spawned(argv: Any, env: Mapping[Any, Any] | None) -> None:
        parts = [argv] if isinstance(argv, str | bytes | os.PathLike) else list(argv)
        words = " ".join(map(os.fsdecode, parts)).split()
        env = os.environ if env is None else env
        is_passed_on = env.get(FOLDER) and _HOME in str(env.get("PYTHONPATH"))
        if not is_passed_on or _HIDING.intersection(map(os.path.basename, words)):
            journal.note(UNWATCHED)
        if words[:1] != [sys.executable]:
            journal.note(SPAWNED)

    handlers: dict[str, Callable[[tuple[Any, ...]], None]] = {
        **dict.fromkeys(("open", "sqlite3.connect"), opened),
        **dict.fromkeys(("os.listdir", "os.scandir"), listed),
        # The last is for `function.__code__ = ...`.
        **dict.fromkeys(("exec", "function.__new__", "object.__setattr__"), loading),
        "subprocess.Popen": lambda args: spawned(args[1], args[3]),
        "os.posix_spawn": lambda args: spawned(args[1], args[2]),
        "os.exec": lambda args: spawned(args[1], args[2]),
        "os.spawn": lambda args: spawned(args[2], args[3]),
        "os.system": lambda args: spawned(args[0], None),
    }

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in handlers:
            # An error here would fail the test's own call, which may have a mock for an argument.
            try:
                handlers[event](args)
            except Exception:  # noqa: BLE001
                return

    return hook


def _is_in_library(journal: Journal, frame: FrameType | None) -> bool:
    """Whether an installed package stands between a call and the repository's code."""
    while frame:
        file = frame.f_code.co_filename
        if "-packages" in file or file.endswith("gettext.py"):
            return True
        if os.path.isabs(file) and journal.inside(file):
            return False
        frame = frame.f_back
    return False

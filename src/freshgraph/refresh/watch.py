"""Noticing that the working tree may have changed."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from freshgraph.errors import Cancelled, FreshgraphError
from freshgraph.files import signature
from freshgraph.git.ignored import ignored_folders, untracked_installations
from freshgraph.git.repo import Repo
from freshgraph.git.tree import OUTPUT_FOLDER, is_generated

_TICK_MS = 250
_POLL_SECONDS = 2
_MOST_QUIET_PERIODS = 10  # files that never come to rest still get a refresh this often
# Linux spends a watch on every folder, so there we name those that count and no `node_modules`.
_ONE_WATCH_COVERS_ALL = sys.platform != "linux"


def watch(
    repo: Repo,
    refresh: Callable[[], None],
    *,
    stop: threading.Event,
    quiet_ms: int,
    progress: Callable[[str], None],
) -> None:
    """Call `refresh` once we are listening, and after each burst of changes, until `stop`.

    It is also called when nothing has changed, and has to be cheap then.
    """
    listen = _Watcher(repo, refresh, stop, quiet_ms).listen

    def poll() -> None:
        refresh()
        stop.wait(max(_POLL_SECONDS, quiet_ms / 1000))

    turn: Callable[[], None] = listen
    while not stop.is_set():
        if not repo.git_dir.is_dir():
            raise FreshgraphError(f"The repository at {repo.root} is gone.", "Watch another.")
        try:
            turn()
        except (BrokenPipeError, Cancelled):
            raise
        except (FileNotFoundError, FreshgraphError):
            # A folder went before it was watched, or git cannot list them just now.
            poll()
        except (OSError, RuntimeError, UnicodeError) as error:  # out of watches, or an odd name
            if turn is poll:
                raise
            progress(f"warning: cannot be told of changes ({error}); looking every two seconds")
            turn = poll


class _Watcher:
    def __init__(
        self, repo: Repo, refresh: Callable[[], None], stop: threading.Event, quiet_ms: int
    ) -> None:
        self.repo, self.refresh, self.stop, self.quiet_ms = repo, refresh, stop, quiet_ms

    def listen(self) -> None:
        """Returns when other folders have to be watched."""
        import watchfiles

        folders, seen = self._folders(), None
        bursts = watchfiles.watch(
            *([self.repo.root] if _ONE_WATCH_COVERS_ALL else folders),
            recursive=_ONE_WATCH_COVERS_ALL,
            watch_filter=None,
            step=self.quiet_ms,
            debounce=self.quiet_ms * _MOST_QUIET_PERIODS,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=self.stop,
            ignore_permission_denied=True,
        )
        with closing(bursts):
            for burst in bursts:
                paths = {path for _, path in burst if self._counts(path, folders)}
                marks = self._marks()
                if not paths and marks == seen:
                    continue
                reshaped = marks != seen or any(map(_may_reshape, paths))
                # A folder that was removed and made again has lost its watch.
                if paths & folders or (reshaped and self._folders() != folders):
                    return
                seen = marks
                self.refresh()

    def _folders(self) -> set[str]:
        root, found = self.repo.root, set()
        names = ignored_folders(self.repo) | untracked_installations(self.repo)
        ignored = {str(root / name) for name in names}
        for folder, inner, _ in os.walk(root):
            found.add(folder)
            inner[:] = [name for name in inner if _may_hold_code(folder, name, ignored)]
        return found

    def _counts(self, path: str, folders: set[str]) -> bool:
        parent, name = os.path.split(path)
        return parent in folders and not (name == ".git" or is_generated(name))

    def _marks(self) -> list[str]:
        """What changes the tree or the published graph, with no event in a watched folder."""
        repo = self.repo
        files = (repo.git_dir / "index", repo.common_dir / "info" / "exclude")
        return [signature(file) for file in (*files, repo.root / OUTPUT_FOLDER / "graph.json")]


def _may_hold_code(parent: str, name: str, ignored: set[str]) -> bool:
    path = os.path.join(parent, name)
    ours_or_gits = name in (".git", OUTPUT_FOLDER)
    return not (ours_or_gits or path in ignored or os.path.lexists(os.path.join(path, ".git")))


def _may_reshape(path: str) -> bool:
    return os.path.isdir(path) or Path(path).name == ".gitignore"


def end_with(pid: int, stop: threading.Event) -> None:
    """Set `stop` when another process ends."""

    def wait() -> None:
        while _is_alive(pid) and not stop.wait(0.5):
            pass
        stop.set()

    threading.Thread(target=wait, daemon=True).start()


def _is_alive(pid: int) -> bool:
    if sys.platform == "win32":  # there, os.kill ends the process whatever the signal
        import _winapi

        with suppress(OSError):
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
            running = _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
            _winapi.CloseHandle(handle)
            return running
        return False
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True

"""The shell shims, and the copy of them that a repository runs."""

import os
import shutil
import sys
from functools import cache
from itertools import count
from pathlib import Path

import freshgraph
from freshgraph.files import retry_while_open, write_atomic
from freshgraph.git.repo import Repo

CHECK_HOOKS = ("pre-commit", "pre-merge-commit")
REFRESH_HOOKS = ("post-commit", "post-checkout", "post-merge", "post-rewrite", "post-applypatch")
HOOKS = (*CHECK_HOOKS, *REFRESH_HOOKS)

MARK = b" # added by freshgraph\n"  # ends each line that we add to a script
HEADER = b"# Made by `freshgraph init`"  # is in each script that we make

_COPIED = ("run.sh", "entry.sh")
_HEAD_BYTES = 1024 * 1024


@cache
def shim(name: str) -> bytes:
    shipped = Path(__file__).with_name("shims")
    folder = shipped if shipped.is_dir() else Path(__file__).parents[3] / "hooks"  # a checkout
    return (folder / name).read_bytes()


def our_line() -> bytes:
    """The line that calls us from any shell script, and does nothing where we are not installed."""
    return shim("entry.sh").splitlines(keepends=True)[-1]


def home(repo: Repo) -> Path:
    return repo.common_dir / "freshgraph" / "hooks"


def kept_folder(repo: Repo) -> Path:
    """For the user's hooks that had to move. It lies as deep as `hooks`, so `../..` still holds."""
    return repo.common_dir / "hooks.before-freshgraph"


def content(path: Path) -> bytes:
    """Enough of a hook to tell whose it is; empty when there is none to read."""
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES)
    except OSError:
        return b""


def write(path: Path, data: bytes, mode: int = 0o755) -> None:
    """Replace a script in one step, since git may be running it."""
    if content(path) != data or not os.access(path, os.X_OK):
        staging = path.with_name(f".{path.name}.new")
        write_atomic(staging, data)
        staging.chmod(mode)
        retry_while_open(lambda: staging.replace(path))


def set_aside(repo: Repo, path: Path) -> str:
    """Move a file that is in the way to where it is safe, and say so."""
    kept_folder(repo).mkdir(exist_ok=True)
    places = (kept_folder(repo) / f"{path.name}.{number}" for number in count(1))
    place = next(place for place in places if not os.path.lexists(place))
    path.rename(place)
    return f"{path} could not stay and does not run; it is now {place}."


def install(repo: Repo) -> None:
    for name in _COPIED:
        write(home(repo) / name, shim(name))
    # Paths are data that `run.sh` reads, so that none is ever quoted into a script.
    folders = map(Path, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    needed = [str(f) for f in folders if f.is_absolute() and not f.is_relative_to(repo.root)]
    paths = (Path(sys.executable).as_posix(), Path(freshgraph.__file__).as_posix())
    lines = "".join(f"{line}\n" for line in (*paths, os.pathsep.join(needed)))
    write_atomic(home(repo) / "environment", os.fsencode(lines))


def remove(repo: Repo) -> None:
    if home(repo).exists():
        shutil.rmtree(home(repo))


def are_current(repo: Repo) -> bool:
    return all(content(home(repo) / name) == shim(name) for name in _COPIED)


def lost_environment(repo: Repo) -> str | None:
    """The Python that the hooks run, if it or our package in it is gone."""
    python, package, *_ = f"{os.fsdecode(content(home(repo) / 'environment'))}\n".split("\n")
    return None if os.access(python, os.X_OK) and os.path.isfile(package) else python

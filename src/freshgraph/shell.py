"""Commands that start in a folder, as argument lists and as lines for a shell."""

import shlex
from collections.abc import Sequence

# No portable program changes the folder. The script is constant: names reach it as arguments.
_IN_FOLDER = ["sh", "-c", 'cd "$0" && exec "$@"']


def from_folder(folder: str, argv: Sequence[str]) -> list[str]:
    """A command for the root that runs `argv` in a folder."""
    return [*_IN_FOLDER, f"./{folder}", *argv] if folder else list(argv)


def shell_line(argv: Sequence[str]) -> str:
    """A command as a person would type it."""
    start = len(_IN_FOLDER)
    if list(argv[:start]) != _IN_FOLDER:
        return shlex.join(argv)
    return f"(cd {shlex.quote(argv[start])} && {shlex.join(argv[start + 1 :])})"

"""Hint files in a working tree. Only our own are touched, and never through a symlink."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from freshgraph.files import write_atomic
from freshgraph.hints import markers
from freshgraph.limits import SETTINGS_BYTES
from freshgraph.paths import ancestors, folder_of
from freshgraph.text import decode

NOT_A_FILE = "\0"  # stands for the text of a symlink or folder that has a hint's name


class Disk:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._real = {"": True}

    def has_folder(self, folder: str) -> bool:
        """Whether it is there, with no symlink on the way."""
        if folder not in self._real:
            path = self.root / folder
            self._real[folder] = (
                folder.rpartition("/")[2] not in ("", ".", "..")
                and self.has_folder(folder_of(folder))
                and os.path.isdir(path)
                and path.resolve() == self.root / folder  # a Windows junction is a link too
            )
        return self._real[folder]

    def read(self, path: str) -> str | None:
        """Whatever has that name, with LF line ends; None when nothing does."""
        if not self.has_folder(folder_of(path)):
            return None
        try:
            if not stat.S_ISREG((self.root / path).lstat().st_mode):
                return NOT_A_FILE
            with (self.root / path).open("rb") as file:
                return decode(file.read(SETTINGS_BYTES))
        except FileNotFoundError:
            return None

    def ours(self, path: str) -> str | None:
        text = self.read(path)
        return text if text and markers.is_ours(text) else None

    def write(self, path: str, text: str) -> None:
        write_atomic(self.root / path, text.encode())

    def delete(self, path: str) -> None:
        """Git leaves a deleted folder behind while our files are in it, so it goes with them."""
        (self.root / path).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in ancestors(path)[:-1]:
                (self.root / folder).rmdir()

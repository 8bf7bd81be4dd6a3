"""The interface to a language's package managers: their manifests and lock files."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from freshgraph.languages.program import Program
from freshgraph.outline import Import


class Locked(NamedTuple):
    """One version of a package from outside the repository."""

    name: str
    version: str
    requires: Sequence[str] = ()


class Manifest(NamedTuple):
    """What a manifest or a lock file says. Names are in the form that the registry compares."""

    name: str = ""  # of the package in its folder; "" if it defines none
    requires: Mapping[str, str] = {}  # what it asks for, each with its range of versions
    locked: Sequence[Locked] = ()  # what gets installed, whoever asks for it
    members: Sequence[str] = ()  # of its workspace, as patterns for folders below its own
    published: bool | None = None  # whether others can depend on it; None if it does not tell


class Packaging:
    """Its defaults describe a language with no package manager."""

    NEEDS_IMPORT = True  # False if code can use a package by its name alone

    def __init__(self, program: Program) -> None:
        self.program = program

    def read(self, path: str, text: str) -> Manifest:
        """Read a file that `Language.package_files` matches. Raises ValueError if it is invalid."""
        return Manifest()

    def import_names(self, package: str) -> Sequence[str]:
        """What code may call a package when it imports it, likeliest first."""
        return [package]

    def imported_names(self, imported: Import) -> Iterable[str]:
        """The values of `import_names` that would provide an import, longest first."""
        return ()

    def is_application(self, folder: str) -> bool:
        """Whether a project whose manifest does not tell is deployed, and not depended on."""
        return False


def prefixes(name: str, separator: str) -> list[str]:
    """For "a.b.c" and a dot: "a.b.c", "a.b" and "a"."""
    parts = name.split(separator)
    return [separator.join(parts[:end]) for end in range(len(parts), 0, -1)]

"""What the index holds of our own output."""

from typing import NamedTuple

from freshgraph.git.repo import Repo, decode_path


class Staged(NamedTuple):
    mode: str
    blob: str
    stage: int  # above 0 in a conflict
    path: str


def staged_under(repo: Repo, path: str) -> list[Staged]:
    """The index entries of a file or folder."""
    listing = repo.git("ls-files", "-z", "--stage", "--", f":(literal){path}")
    entries = []
    for row in decode_path(listing).split("\0")[:-1]:
        about, _, name = row.partition("\t")
        mode, blob, stage = about.split()
        entries.append(Staged(mode, blob, int(stage), name))
    return entries


def whole_blob(repo: Repo, blob: str) -> bytes:
    """A blob of any size: a graph is larger than the limit on source files."""
    return repo.git("cat-file", "blob", blob)

"""Writing and reading a commit with no parent, which carries files from one clone to another."""

from collections.abc import Mapping
from typing import NamedTuple

from freshgraph.git.repo import Repo, decode_path

# A fixed author, because CI has none configured and the data is generated.
_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "freshgraph"), ("EMAIL", "freshgraph@example.invalid"))
}


class Blob(NamedTuple):
    id: str
    size: int


def write_blob(repo: Repo, data: bytes) -> Blob:
    blob_id = repo.git("hash-object", "-w", "--no-filters", "--stdin", input=data)
    return Blob(blob_id.decode().strip(), len(data))


def read_blob(repo: Repo, blob: Blob) -> bytes:
    return repo.git("cat-file", "blob", blob.id)


def create(repo: Repo, files: Mapping[str, Blob], message: str) -> str:
    listing = "".join(f"100644 blob {blob.id}\t{name}\0" for name, blob in files.items())
    tree = repo.git("mktree", "-z", input=listing.encode()).decode().strip()
    commit = repo.git("commit-tree", "--no-gpg-sign", "-m", message, tree, env=_IDENTITY)
    return commit.decode().strip()


def list_files(repo: Repo, commit: str) -> dict[str, Blob]:
    """Return the files in the commit's root folder, by name."""
    files = {}
    listing = repo.git("ls-tree", "-z", "--long", "--full-tree", commit)
    for row in decode_path(listing).split("\0")[:-1]:
        about, _, name = row.partition("\t")
        _, kind, blob_id, size = about.split()
        if kind == "blob" and size.isdecimal():
            files[name] = Blob(blob_id, int(size))
    return files

"""A commit with no parent that only carries files from one clone to another."""

from collections.abc import Mapping
from typing import NamedTuple

from freshgraph.git.repo import Repo, decode_path

# CI has no identity, and a person's does not belong on generated data.
_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "freshgraph"), ("EMAIL", "freshgraph@example.invalid"))
}


class Item(NamedTuple):
    blob: str
    size: int


def add(repo: Repo, data: bytes) -> Item:
    blob = repo.git("hash-object", "-w", "--no-filters", "--stdin", input=data)
    return Item(blob.decode().strip(), len(data))


def read(repo: Repo, item: Item) -> bytes:
    return repo.git("cat-file", "blob", item.blob)


def pack(repo: Repo, items: Mapping[str, Item], message: str) -> str:
    listing = "".join(f"100644 blob {item.blob}\t{name}\0" for name, item in items.items())
    tree = repo.git("mktree", "-z", input=listing.encode()).decode().strip()
    commit = repo.git("commit-tree", "--no-gpg-sign", "-m", message, tree, env=_IDENTITY)
    return commit.decode().strip()


def unpack(repo: Repo, commit: str) -> dict[str, Item]:
    """The files at the top of a commit."""
    items = {}
    listing = repo.git("ls-tree", "-z", "--long", "--full-tree", commit)
    for row in decode_path(listing).split("\0")[:-1]:
        about, _, name = row.partition("\t")
        _, kind, blob, size = about.split()
        if kind == "blob" and size.isdecimal():
            items[name] = Item(blob, int(size))
    return items

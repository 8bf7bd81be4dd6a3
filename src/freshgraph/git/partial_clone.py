"""Which files a partial clone would have to fetch."""

from freshgraph.git.tree import Tree


def absent_files(tree: Tree) -> set[str]:
    """Return the paths whose blobs this clone lacks, without fetching any."""
    repo = tree.repo
    if not any(repo.common_dir.glob("objects/pack/*.promisor")):
        return set()
    listing = ("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
    present = set(repo.git(*listing).decode().split())
    return {path for path, blob in tree.files.items() if blob not in present}

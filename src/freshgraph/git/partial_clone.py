"""The blobs that a partial clone lacks: listing them, and fetching many at once."""

from collections.abc import Iterable, Mapping

from freshgraph.git.repo import Repo


def absent_blobs(repo: Repo, ids: Iterable[str], env: Mapping[str, str] | None = None) -> set[str]:
    """Return those of the blobs that git would have to fetch, without fetching any."""
    if not any(repo.common_dir.glob("objects/pack/*.promisor")):
        return set()
    unseen = set(ids) - repo.objects_seen
    if unseen:
        listing = ("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        repo.objects_seen.update(repo.git(*listing, env=env).decode().split())
    return unseen - repo.objects_seen


def fetch_absent(repo: Repo, ids: Iterable[str], env: Mapping[str, str]) -> None:
    """Fetch the absent blobs through one connection; git itself would open one for each."""
    absent = absent_blobs(repo, ids, env)
    if absent and (promisors := repo.config(r"\.promisor$")):
        remote = next(iter(promisors)).removeprefix("remote.").removesuffix(".promisor")
        options = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no")
        request = "".join(f"{blob}\n" for blob in sorted(absent)).encode()
        fetch = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--filter=blob:none")
        repo.run(*fetch, *options, "--stdin", "--", remote, input=request)

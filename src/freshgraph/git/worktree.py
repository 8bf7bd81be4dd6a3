"""The working tree as a Tree, read without touching the user's index or object store."""

import hashlib
import os
import stat
from pathlib import Path

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.git.blobs import quoted, read_blobs
from freshgraph.git.ignored import INSTALLED_FOLDERS, is_environment
from freshgraph.git.repo import Repo, decode_path, encode_path
from freshgraph.git.tree import Entries, Tree, check_size, from_entries, is_generated
from freshgraph.paths import ancestors

TOO_LARGE = f"larger than {limits.PARSED_FILE_BYTES // limits.MIB} MiB"
_LFS_POINTER = b"version https://git-lfs"
_ATTEMPTS = 3


def of_worktree(repo: Repo) -> Tree:
    """Tracked files, and untracked ones that are neither ignored nor installed packages."""
    for _ in range(_ATTEMPTS - 1):
        try:
            return _read(repo)
        except (FreshgraphError, FileNotFoundError):
            continue  # an editor or git removed a file between the listing and the hashing
    return _read(repo)


def _read(repo: Repo) -> Tree:
    entries, dirty = _list(repo)
    check_size(len(entries.keys() | dirty))
    dirty -= _unchanged_lfs_files(repo, entries, dirty)
    to_hash = []
    for path in sorted(dirty):
        known = entries.pop(path, None)
        if odd := _oddity(repo.root / path, known):
            entries[path] = odd
        elif os.path.isfile(repo.root / path):
            to_hash.append(path)
    for path, blob in zip(to_hash, _hash(repo, to_hash), strict=True):
        entries[path] = "100644", blob
    return from_entries(repo, "worktree", entries, repo.private_objects if to_hash else None)


def _list(repo: Repo) -> tuple[Entries, set[str]]:
    kinds = ("--stage", "--cached", "--modified", "--others", "--exclude-standard")
    installed = (f"--exclude={name}" for name in INSTALLED_FOLDERS)
    listing = repo.git("ls-files", "-z", "-v", *kinds, *installed, env=repo.filters_off)
    entries, dirty, untracked = {}, set(), set()
    for row in decode_path(listing).split("\0")[:-1]:
        tag = row[0]
        if tag == "?":
            untracked.add(row[2:])
            continue
        about, _, path = row.partition("\t")
        entries[path] = about[2:8], about[9:-2]
        # H is clean and S lies outside a sparse checkout. Lower case means that git was told to
        # assume the file unchanged, which we do not.
        if tag not in "HSs":
            dirty.add(path)
    dirty |= _outside_environments(repo, untracked, entries)
    return entries, {path for path in dirty if not is_generated(path)}


def _outside_environments(repo: Repo, untracked: set[str], tracked: Entries) -> set[str]:
    """Return the untracked files that are no part of a virtual environment."""
    folders = {folder for path in untracked for folder in ancestors(path) if folder}
    environments = [f"{folder}/" for folder in folders if is_environment(repo.root / folder)]
    # A folder that also holds tracked files is a project, in which new files do count.
    prefixes = tuple(e for e in environments if not any(path.startswith(e) for path in tracked))
    return {path for path in untracked if not path.startswith(prefixes)}


def _oddity(file: Path, known: tuple[str, str] | None) -> tuple[str, str] | None:
    """The entry of a path that is there but cannot be hashed as a file."""
    try:
        about = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    version = f"{about.st_size}:{about.st_mtime_ns}"
    if stat.S_ISLNK(about.st_mode):
        return "120000", version
    if known and known[0] in ("120000", "160000"):
        # Without symlink support, git checks a link out as a plain file.
        return known if stat.S_ISDIR(about.st_mode) == (known[0] == "160000") else None
    if not stat.S_ISREG(about.st_mode):
        return None
    if about.st_size > limits.PARSED_FILE_BYTES:
        return TOO_LARGE, version
    return None if os.access(file, os.R_OK) else ("not readable", version)


def _hash(repo: Repo, paths: list[str]) -> list[str]:
    if not paths:
        return []
    objects = repo.private_objects
    env = {**repo.filters_off, "GIT_OBJECT_DIRECTORY": str(objects)}
    names = encode_path("".join(f"{quoted(path)}\n" for path in paths))
    options = ("-c", "core.safecrlf=false", "-c", "core.looseCompression=0")
    done = repo.run(*options, "hash-object", "-w", "--stdin-paths", input=names, env=env)
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise FreshgraphError(
            f"Could not record the uncommitted files in {objects}: {complaint}.",
            "Free some space there, or set TMPDIR to another folder.",
        )
    return done.stdout.decode().split()


def _unchanged_lfs_files(repo: Repo, entries: Entries, dirty: set[str]) -> set[str]:
    """With filters off, a touched LFS file looks edited. Its pointer tells whether it is."""
    if "filter.lfs.clean" not in repo.filters_off.values():
        return set()
    paths = [p for p in dirty if entries.get(p, ("",))[0].startswith("100")]
    unchanged = set()
    for path, blob in zip(paths, read_blobs(repo, [entries[p][1] for p in paths]), strict=True):
        if blob and blob.startswith(_LFS_POINTER) and os.path.isfile(repo.root / path):
            with (repo.root / path).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest().encode() in blob:
                    unchanged.add(path)
    return unchanged

"""One state of the code: a commit, the index or the working tree, as paths and blob ids."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.git.blobs import read_blobs
from freshgraph.git.repo import Repo, decode_path, encode_path

OUTPUT_FOLDER = "graphify-out"
HINT_FILES = (".pi-map.md", ".pi-map.index.md")

Entries = dict[str, tuple[str, str]]  # path: (mode, object id)

_FILE_MODES = ("100644", "100755")
_KINDS = {"120000": "a symbolic link", "160000": "a submodule"}
_NOT_UTF8 = re.compile("[\ud800-\udfff]")
_UNSAFE = re.compile(r"(^|[/\\])(\.\.?|\.git)([/\\]|$)|^/", re.IGNORECASE)
_ENTRY = re.compile(r"([^ ]+) [^ ]+ ([^\t]+)\t([^\0]+)\0")  # twice as quick as with `\w`


@dataclass(frozen=True, eq=False)
class Tree:
    repo: Repo
    label: str  # a commit id, "staged", "worktree" or "empty"
    files: Mapping[str, str]  # path: blob id, in the order of the paths
    left_out: Mapping[str, str] = field(default_factory=dict)  # path: reason
    links: Mapping[str, str] = field(default_factory=dict)  # the object id of each left-out path
    objects: Path | None = None  # the private folder that holds uncommitted blobs

    @cached_property
    def id(self) -> str:
        """Equal for equal files, whichever of the three states they come from."""
        listing = "\0".join(f"{path}\0{self.files[path]}" for path in sorted(self.files))
        return hashlib.sha256(encode_path(listing)).hexdigest()[:40]

    @property
    def commit(self) -> str | None:
        return None if self.label in ("staged", "worktree", "empty") else self.label

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        """Each file's bytes, in order; None for a file over the size limit."""
        wanted = list(paths)
        blobs = read_blobs(self.repo, [self.files[path] for path in wanted], self.objects)
        return zip(wanted, blobs, strict=True)

    def blob(self, path: str) -> bytes | None:
        """One file's bytes; None when it is absent or over the size limit."""
        return dict(self.read([path]))[path] if path in self.files else None

    def only(self, paths: Iterable[str]) -> "Tree":
        return replace(self, files={path: self.files[path] for path in sorted(paths)})


def differences(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """The keys that were added, removed or changed."""
    return sorted({path for path, _ in old.items() ^ new.items()})


def is_generated(path: str) -> bool:
    """Whether freshgraph or Graphify wrote it. Our output must never trigger a build."""
    return f"/{OUTPUT_FOLDER}/" in f"/{path}/" or path.rpartition("/")[2] in HINT_FILES


def of_commit(repo: Repo, rev: str) -> Tree:
    commit = repo.commit(rev)
    return _of_listing(repo, commit)


def of_head(repo: Repo) -> Tree:
    """HEAD, or an empty tree before the first commit."""
    commit = repo.resolve("HEAD")
    return _of_listing(repo, commit) if commit else from_entries(repo, "empty", {})


def of_index(repo: Repo) -> Tree:
    """What `git commit` would record now."""
    return completed(*of_staged_change(repo))[1]


def of_staged_change(repo: Repo, parent: str = "HEAD") -> tuple[Tree, Tree]:
    """A commit and the index, with only the files that differ. Its cost is that of the change."""
    head = repo.resolve(parent)
    # Going through a diff leaves out `git add -N` entries, as a commit does.
    base = head or repo.git("hash-object", "-t", "tree", "--stdin").decode().strip()
    options = ("--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--ita-invisible-in-index")
    fields = decode_path(repo.git("diff-index", *options, base)).split("\0")
    before, after = {}, {}
    for change, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, mode, old_blob, blob, status = change.removeprefix(":").split()
        if status == "U" and not is_generated(path):
            raise FreshgraphError(
                f"{path} has an unresolved conflict, so the index is not one state.",
                "Resolve it and `git add` it, or leave out --staged.",
            )
        if status != "A":
            before[path] = old_mode, old_blob
        if status not in "DU":
            after[path] = mode, blob
    return from_entries(repo, head or "empty", before), from_entries(repo, "staged", after)


def completed(before: Tree, after: Tree) -> tuple[Tree, Tree]:
    """Both sides of a change to a commit, with the files that it leaves alone."""
    whole = _of_listing(before.repo, before.commit) if before.commit else before
    files = _patched(whole.files, before.files, after.files)
    left_out = _patched(whole.left_out, before.left_out, after.left_out)
    links = _patched(whole.links, before.links, after.links)
    check_size(len(files) + len(left_out))
    return whole, replace(after, files=files, left_out=left_out, links=links)


def _patched(
    whole: Mapping[str, str], old: Mapping[str, str], new: Mapping[str, str]
) -> dict[str, str]:
    patched = {**whole, **new}
    for path in old.keys() - new.keys():
        patched.pop(path, None)
    return patched if new.keys() <= whole.keys() else dict(sorted(patched.items()))


def from_entries(repo: Repo, label: str, entries: Entries, objects: Path | None = None) -> Tree:
    rows = [(mode, blob, path) for path, (mode, blob) in sorted(entries.items())]
    return _from_rows(repo, label, rows, objects)


def _from_rows(
    repo: Repo, label: str, rows: list[tuple[str, str, str]], objects: Path | None = None
) -> Tree:
    check_size(len(rows))
    files = {path: blob for _, blob, path in rows}
    # Looking closely at every path would be most of a commit check's time in a large tree.
    unusual = {
        path: mode
        for mode, _, path in rows
        if mode not in _FILE_MODES
        or path[0] in "./"
        or "/." in path
        or "\\" in path
        or OUTPUT_FOLDER in path
        or not path.isascii()
    }
    left_out, links = {}, {}
    for path, mode in unusual.items():
        if is_generated(path):
            del files[path]
        elif reason := _KINDS.get(mode) or _objection(path, mode):
            left_out[path], links[path] = reason, files.pop(path)
    return Tree(repo, label, files, left_out, links, objects)


def check_size(files: int) -> None:
    if files > limits.TREE_FILES:
        raise FreshgraphError(
            f"The tree has more than {limits.TREE_FILES:,} files.",
            "Put generated and vendored folders in .gitignore.",
        )


def _objection(path: str, mode: str) -> str:
    if not mode.isdecimal():
        return mode  # the working tree puts its own reason here
    if not path.isascii() and _NOT_UTF8.search(path):
        return "its name is not UTF-8"
    suspect = path[0] in "./" or "/." in path or "\\" in path
    return "git would refuse to check it out" if suspect and _UNSAFE.search(path) else ""


def _of_listing(repo: Repo, commit: str) -> Tree:
    return _from_rows(repo, commit, _ENTRY.findall(decode_path(_listing(repo, commit))))


def _listing(repo: Repo, commit: str) -> bytes:
    """Counted as it comes: a few objects that repeat each other can list billions of files."""
    command = ("ls-tree", "-r", "-z", "--full-tree", commit)
    chunks, files = [], 0
    with repo.stream(*command) as git:
        assert git.stdout
        while chunk := git.stdout.read(limits.MIB):
            chunks.append(chunk)
            check_size(files := files + chunk.count(0))
    # After a failure, asking again gives git's own words.
    return repo.git(*command) if git.returncode else b"".join(chunks)

"""What `init` did, as far as the files themselves cannot tell."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from freshgraph.files import read_json, write_json
from freshgraph.git.repo import Repo
from freshgraph.hooks import scripts

FORMAT = 2  # format 1 kept no record


@dataclass
class Record:
    # Whether there are hook files, which some git that works here needs.
    hook_files: bool = False
    # Each folder that we wrote in, from its worktree's root, so that it is found again after
    # core.hooksPath has changed or the repository has moved.
    folders: list[str] = field(default_factory=list)
    # The folders that we had to create, in the same form.
    created: list[str] = field(default_factory=list)
    # Our files that info/exclude keeps out of `git status`, in the same form.
    ignored: list[str] = field(default_factory=list)


def load(repo: Repo) -> Record | None:
    """None where this format of hooks has not been installed."""
    stored = read_json(_path(repo))
    try:
        return Record(**{each.name: stored[each.name] for each in fields(Record)})
    except KeyError:
        return None


def save(repo: Repo, record: Record) -> None:
    write_json(_path(repo), {"version": FORMAT, **asdict(record)})


def _path(repo: Repo) -> Path:
    return scripts.home(repo) / "installed.json"

"""Whether git will call us. `status` asks, so this costs one git call and a few small reads."""

import re
from pathlib import Path
from typing import NamedTuple

from freshgraph.git.hooks import hooks_paths
from freshgraph.git.repo import Repo
from freshgraph.hooks import chain, relay, scripts
from freshgraph.text import decode

_STAGES = ("post-commit", "post-checkout", "post-merge", "post-rewrite")
_INIT = "freshgraph init"


class Layout(NamedTuple):
    theirs: Path  # where git would look for hooks without us
    private: bool  # that is git's own folder, which nobody shares or tracks
    relayed: bool  # git looks in our folder now


class Health(NamedTuple):
    installed: bool
    text: str
    mend: str = ""  # a command; empty when all is well


def layout(repo: Repo) -> Layout:
    values = hooks_paths(repo)
    named = [value for value in values if not relay.is_ours(value)]
    theirs = repo.root / named[-1] if named else chain.folder(repo)
    private = theirs.resolve() == repo.common_dir.resolve() / "hooks"
    return Layout(theirs, private, bool(values) and relay.is_ours(values[-1]))


def describe(repo: Repo) -> str:
    found = health(repo)
    return f"{found.text}; run `{found.mend}`" if found.mend else found.text


def health(repo: Repo) -> Health:
    where = layout(repo)
    if not (scripts.home(repo) / "run.sh").exists():
        return _through_pre_commit(repo, where)
    if (python := scripts.lost_environment(repo)) is not None:
        return Health(True, f"dead: freshgraph is no longer installed at {python}", _INIT)
    if not where.private and not where.relayed:
        return Health(True, f"not run: git looks for hooks in {where.theirs}", _INIT)
    if missing := relay.missing(repo, where.theirs) if where.relayed else chain.missing(repo):
        return Health(True, f"missing: {', '.join(missing)}", _INIT)
    if not scripts.are_current(repo):
        return Health(True, "from another version of freshgraph", _INIT)
    return Health(True, f"installed, ahead of {where.theirs}" if where.relayed else "installed")


def pre_commit_runs(repo: Repo, hook_id: str) -> bool:
    """Whether the repository's pre-commit settings list one of our hooks."""
    settings = decode(scripts.content(repo.root / ".pre-commit-config.yaml"))
    return bool(re.search(rf"^[^#\n]*\bid[\"']?: *[\"']?{hook_id}\b", settings, re.MULTILINE))


def _through_pre_commit(repo: Repo, where: Layout) -> Health:
    if not pre_commit_runs(repo, "freshgraph-sync") or not where.private:
        return Health(False, "not installed", _INIT)
    if missing := [name for name in _STAGES if not chain.is_pre_commits(where.theirs / name)]:
        mend = " ".join(["pre-commit install", *(f"-t {name}" for name in missing)])
        return Health(True, f"missing from pre-commit: {', '.join(missing)}", mend)
    return Health(True, "installed through pre-commit")

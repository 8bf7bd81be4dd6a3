"""Which two commits an event is about, and fetching those that the checkout lacks."""

from dataclasses import dataclass

from freshgraph.errors import FreshgraphError
from freshgraph.git.remote import Remote, parents
from freshgraph.github.event import Job, PullRequest


@dataclass(frozen=True)
class CommitRange:
    base: str | None
    head: str
    doubt: str = ""  # why the true base is not known; every test is then selected
    lost: bool = False  # the event has a base, but it could not be fetched or found


def find(remote: Remote, job: Job) -> CommitRange:
    checkout, event = remote.repo.commit("HEAD"), job.event
    try:
        if event.pull_request:
            return _of_pull_request(remote, event.pull_request, checkout)
        if group := event.merge_group:
            remote.fetch(group.base_sha, group.head_sha)
            return CommitRange(group.base_sha, group.head_sha)
        if job.name == "push":
            return _of_push(remote, job, checkout)
    except FreshgraphError as error:
        doubt = f"the base could not be fetched ({error.cause.rstrip('.')})"
        return CommitRange(None, checkout, doubt, lost=True)
    return CommitRange(None, checkout, f"a `{job.name}` event has no base")


def _of_pull_request(remote: Remote, pull: PullRequest, checkout: str) -> CommitRange:
    head = pull.head.sha
    match parents(remote.repo, checkout):
        case [base, merged] if merged == head:
            # GitHub's merge commit differs from its first parent by just the pull request.
            remote.fetch(base)
            return CommitRange(base, checkout)
    # The payload's base can lag behind the branch, whose newer commits may be merged in here.
    tip = _tip(remote, pull.base.ref) or pull.base.sha
    fork = remote.merge_base(tip, head)
    if fork == head and tip != pull.base.sha:  # merged since the event
        fork = remote.merge_base(pull.base.sha, head)
    if fork is None:
        doubt = "the pull request has no merge base to compare with"
        return CommitRange(None, head, doubt, lost=True)
    if fork == head:
        return CommitRange(None, head, "the base branch already holds the pull request's commit")
    return CommitRange(fork, head)


def _of_push(remote: Remote, job: Job, checkout: str) -> CommitRange:
    event = job.event
    if not (after := _unless_zeros(event.after)):
        return CommitRange(None, checkout, "the push names no new commit")
    remote.fetch(after)
    head = remote.repo.commit(after)  # a pushed tag may be an object of its own
    before = _unless_zeros(event.before)
    if before and (job.on_default_branch or not event.forced):
        remote.fetch(before)
        doubt = "this is a force push, so the commit that it replaced stands in"
        return CommitRange(remote.repo.commit(before), head, doubt if event.forced else "")
    cause = "this is a force push" if before else "the push created this branch or tag"
    if not job.on_default_branch and (tip := _tip(remote, event.repository.default_branch)):
        fork = remote.merge_base(tip, head)
        if fork is not None and fork != head:
            doubt = f"{cause}, so the merge base with the default branch stands in"
            return CommitRange(fork, head, doubt)
    return CommitRange(None, head, f"{cause}, so there is no base")


def _tip(remote: Remote, branch: str) -> str | None:
    """Return a branch's newest commit. The remote is asked only if the checkout lacks history."""
    ref = f"refs/heads/{branch}"
    known = remote.repo.resolve(f"refs/remotes/{remote.name}/{branch}")
    if known and not (remote.repo.common_dir / "shallow").exists():
        return known
    return remote.refs(ref).get(ref)


def _unless_zeros(commit: str | None) -> str | None:
    """Return None for the zeros that GitHub sends when a push creates or deletes a ref."""
    return commit if commit and commit.strip("0") else None

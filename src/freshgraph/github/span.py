"""Which two commits an event is about, and fetching those that the checkout lacks."""

from dataclasses import dataclass

from freshgraph.errors import FreshgraphError
from freshgraph.git.remote import Remote, parents
from freshgraph.github.event import Event, Job, PullRequest


@dataclass(frozen=True)
class Span:
    base: str | None
    head: str
    doubt: str = ""  # why the true base is not known; every test is then selected
    lost: bool = False  # there is a change to judge, and no base to judge it by


def find(remote: Remote, job: Job) -> Span:
    checkout, event = remote.repo.commit("HEAD"), job.event
    try:
        if event.pull_request:
            return _of_pull_request(remote, event.pull_request, checkout)
        if group := event.merge_group:
            remote.fetch(group.base_sha, group.head_sha)
            return Span(group.base_sha, group.head_sha)
        if job.name == "push":
            return _of_push(remote, job, checkout)
    except FreshgraphError as error:
        doubt = f"the base could not be fetched ({error.cause.rstrip('.')})"
        return Span(None, checkout, doubt, lost=True)
    return Span(None, checkout, f"a `{job.name}` event has no base")


def _of_pull_request(remote: Remote, pull: PullRequest, checkout: str) -> Span:
    head = pull.head.sha
    match parents(remote.repo, checkout):
        case [base, merged] if merged == head:
            # GitHub's merge commit differs from its first parent by just the pull request.
            remote.fetch(base)
            return Span(base, checkout)
    # The payload's base can lag behind the branch, whose newer commits may be merged in here.
    tip = _tip(remote, pull.base.ref) or pull.base.sha
    fork = remote.merge_base(tip, head)
    if fork == head and tip != pull.base.sha:  # merged since the event
        fork = remote.merge_base(pull.base.sha, head)
    if fork is None:
        return Span(None, head, "the pull request has no merge base to compare with", lost=True)
    if fork == head:
        return Span(None, head, "the base branch already holds the pull request's commit")
    return Span(fork, head)


def _of_push(remote: Remote, job: Job, checkout: str) -> Span:
    event = job.event
    if not (after := _real(event.after)):
        return Span(None, checkout, "the push names no new commit")
    remote.fetch(after)
    head = remote.repo.commit(after)  # a pushed tag may be an object of its own
    if (before := _real(event.before)) and not event.forced:
        remote.fetch(before)
        return Span(remote.repo.commit(before), head)
    if before and job.on_default_branch:
        remote.fetch(before)
        doubt = "this is a force push, so the commit that it replaced stands in"
        return Span(remote.repo.commit(before), head, doubt)
    doubt = "this is a force push" if before else "the push created this branch or tag"
    fork = None if job.on_default_branch else _fork_point(remote, event, head)
    if fork is None or fork == head:
        return Span(None, head, f"{doubt}, so there is no base")
    return Span(fork, head, f"{doubt}, so the merge base with the default branch stands in")


def _fork_point(remote: Remote, event: Event, head: str) -> str | None:
    tip = _tip(remote, event.repository.default_branch)
    return tip and remote.merge_base(tip, head)


def _tip(remote: Remote, branch: str) -> str | None:
    """Where a branch stands. A checkout with `fetch-depth: 0` knows without asking."""
    ref = f"refs/heads/{branch}"
    known = remote.repo.resolve(f"refs/remotes/{remote.name}/{branch}")
    whole = not (remote.repo.common_dir / "shallow").exists()
    return known if known and whole else remote.refs(ref).get(ref)


def _real(commit: str | None) -> str | None:
    """GitHub writes zeros for the side of a push that does not exist."""
    return commit if commit and commit.strip("0") else None

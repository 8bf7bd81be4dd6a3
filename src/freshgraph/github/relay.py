"""Posting, from `workflow_run`, the report that a fork's own run could not post.

The fork wrote the files. Only the event and GitHub's API say which pull request they are for.
"""

from pathlib import Path

from pydantic import ValidationError

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.github.ci import Finished
from freshgraph.github.client import Client, retrying
from freshgraph.github.delivery import CONTEXT_FILE, REPORT_FILE, Delivery
from freshgraph.github.event import Job, PullRequest, WorkflowRun
from freshgraph.github.line_mapping import Context
from freshgraph.github.runner import Runner
from freshgraph.report.load import load_report

_NOT_POSTED = "Nothing was posted; look at the run that uploaded it."


def relay(job: Job, run: WorkflowRun, runner: Runner, folder: Path, name: str) -> Finished:
    if run.event != "pull_request":
        runner.say(f"A {run.event} event started that run, so there is no pull request.")
        return Finished("off", [], {})
    if (data := _read(folder / REPORT_FILE)) is None:
        runner.annotate("notice", "That run uploaded no report, or this job may not read it.")
        return Finished("off", [], {})
    report, context = load_report(data), _context(folder / CONTEXT_FILE)
    if report.head not in (run.head_sha, context.merge):
        raise FreshgraphError("The report is not about that run's commit.", _NOT_POSTED)
    with Client(job) as client:
        pulls = retrying(lambda: _pull_requests(client, run))
    if not pulls:
        return Finished("superseded", [], {})
    # One branch may be proposed to several bases; the fork can only choose among its own.
    chosen = [pull for pull in pulls if context.pull_request in (None, pull.number)]
    if len(chosen) != 1:
        raise FreshgraphError("The report names no open pull request of that run.", _NOT_POSTED)
    return Finished(Delivery(job, runner, report, context, name).comment(chosen[0]), [], {})


def _pull_requests(client: Client, run: WorkflowRun) -> list[PullRequest]:
    """Those that stand at the run's commit. The event lists none for a fork."""
    source = run.head_repository
    if not (source and source.owner and run.head_branch):
        return []
    head = f"{source.owner.login}:{run.head_branch}"
    return [
        pull
        for pull in client.each(f"{client.repository}/pulls", PullRequest, state="open", head=head)
        if (pull.head.sha, pull.head.ref) == (run.head_sha, run.head_branch)
        and pull.head.repo
        and pull.head.repo.id == source.id
    ]


def _context(path: Path) -> Context:
    try:
        return Context.model_validate_json(_read(path) or b"{}", strict=True)
    except ValidationError as error:
        raise FreshgraphError(f"{path.name} is not one of ours.", _NOT_POSTED) from error


def _read(path: Path) -> bytes | None:
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise FreshgraphError(f"{path.name} is not a plain file.", _NOT_POSTED)
    if not path.exists():
        return None
    with path.open("rb") as file:
        return file.read(limits.EVENT_BYTES + 1)

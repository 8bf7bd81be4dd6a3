"""Where `freshgraph ci` starts: it picks the mode, and keeps all that is said harmless."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

from freshgraph.errors import FreshgraphError, from_os_error
from freshgraph.git.remote import configured, sends_authorization
from freshgraph.git.repo import Repo
from freshgraph.github import ci
from freshgraph.github.event import Job
from freshgraph.github.runner import Runner, inert
from freshgraph.workspace import Workspace


def start(
    folder: Path, choices: ci.Choices, log: TextIO, progress: Callable[[str], None]
) -> ci.Finished:
    job = Job.read(os.environ)
    runner = Runner(log, job.redact)

    def safe(text: str) -> str:
        return inert(job.redact(text))

    try:
        if run := job.event.workflow_run:
            from freshgraph.github.relay import relay

            return relay(job, run, runner, choices.reports, choices.name)
        with _open(folder, lambda message: progress(safe(message))) as ws, _signed_in(ws, job):
            return ci.run(ws, job, runner, choices)
    except (FreshgraphError, OSError) as fault:
        error = from_os_error(fault) if isinstance(fault, OSError) else fault
        runner.annotate("error", str(error))
        raise FreshgraphError(safe(error.cause), safe(error.mend)) from None


def _signed_in(ws: Workspace, job: Job) -> AbstractContextManager[None]:
    """Git gets the job's token, unless the checkout left its own: a second would be refused."""
    if sends_authorization(ws.repo, f"{job.server_url}/"):
        return nullcontext()
    return configured(job.git_credentials())


def _open(folder: Path, progress: Callable[[str], None]) -> Workspace:
    try:
        repo = Repo.discover(folder, trusted_root=_checkout_root(folder))
    except FreshgraphError as error:
        mend = (
            "Run actions/checkout first, with git 2.31 or newer installed; "
            "`working-directory` names the folder that it made."
        )
        raise FreshgraphError(error.cause, mend) from error
    return Workspace(repo, folder.resolve(), progress)


def _checkout_root(folder: Path) -> Path | None:
    """Return the root of the checkout that the workflow named, looking no higher than the job's.

    In a container job another user owns it, and actions/checkout trusts it for its own step only.
    """
    folder = folder.resolve()
    workspace = Path(os.environ.get("GITHUB_WORKSPACE") or folder).resolve()
    above = [parent for parent in folder.parents if parent.is_relative_to(workspace)]
    return next((root for root in (folder, *above) if (root / ".git").exists()), None)

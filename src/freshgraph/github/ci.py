"""One CI run on a checkout: compare, report, judge."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from freshgraph.errors import FreshgraphError
from freshgraph.git.remote import Remote
from freshgraph.git.tree import Tree
from freshgraph.github import commit_range, outputs
from freshgraph.github.delivery import PAGE_FILE, REPORT_FILE, Delivery
from freshgraph.github.event import Job
from freshgraph.github.line_mapping import Context, map_to_head
from freshgraph.github.runner import Runner
from freshgraph.impact.analysis import analyse, everything, warm
from freshgraph.impact.model import Report
from freshgraph.operations import core
from freshgraph.operations.base import Result, recovering
from freshgraph.report.gates import judge
from freshgraph.selection import observed
from freshgraph.share import record
from freshgraph.text import count, one_line
from freshgraph.workspace import Workspace

CHECKS = ("graph", "hints")

_CACHED_SNAPSHOTS = 20  # enough for the bases of pull requests that lag behind
_MOST_PROBLEMS = 20


@dataclass(frozen=True)
class Choices:
    reports: Path
    gates: Sequence[str] = ()
    checks: Sequence[str] = ()
    comment: bool = True
    shards: int = 1
    share: bool = False
    name: str = ""  # tells the comments of several uses apart


@dataclass(frozen=True)
class Finished(Result):
    comment: str  # created, updated, unchanged, quiet, superseded, failed or off
    failed: list[str]  # gates and checks
    outputs: dict[str, Any]
    unjudged: Sequence[str] = ()  # gates whose base could not be had

    @property
    def exit_code(self) -> int:
        return 1 if self.failed else FreshgraphError.exit_code if self.unjudged else 0

    def text(self) -> str:
        return {
            "created": "Commented on the pull request.",
            "updated": "Updated the comment.",
            "unchanged": "The comment already says this.",
            "quiet": "There is nothing to comment on.",
            "superseded": "The pull request has moved on, so the comment is left to a newer run.",
        }.get(self.comment, "")


def run(ws: Workspace, job: Job, runner: Runner, choices: Choices) -> Finished:
    remote = Remote(ws.repo, "origin")
    commits = commit_range.find(remote, job)
    head = ws.tree(commits.head)
    if job.on_default_branch:
        record.to_cache(ws, head)
    record.from_cache(ws)
    report = _analyse(ws, commits, head, seed=job.on_default_branch)
    if commits.doubt:
        runner.annotate("notice", f"Every test is selected: {commits.doubt}.")
    report, context = _map_lines(ws, remote, job, report, head)
    delivery = Delivery(job, runner, report, context, choices.name)

    delivery.write_files(choices.reports)
    recorded = observed.load(ws, [])
    values = outputs.of_report(report, choices.shards, recorded.seconds() if recorded else {}) | {
        "report-json": str(choices.reports / REPORT_FILE),
        "report-html": str(choices.reports / PAGE_FILE),
        "seeded": job.on_default_branch,
    }
    runner.set_outputs(outputs.as_text(values))
    if notice := outputs.overflow_notice(values):
        runner.annotate("warning", notice)
    delivery.summarise()
    failed = _gates(ws, delivery, choices.gates)
    if choices.gates and commits.base is None:
        _no_verdict(delivery, commits)
    pull = job.event.pull_request
    commented = delivery.try_to_comment(pull) if pull and choices.comment else "off"
    failed += [name for name in choices.checks if not _check(ws, delivery, name)]
    if choices.share and job.on_default_branch:
        _share(ws, remote, runner, head)
    return Finished(commented, failed, values, choices.gates if commits.lost else ())


@recovering
def _analyse(ws: Workspace, commits: commit_range.CommitRange, head: Tree, *, seed: bool) -> Report:
    if seed:  # first, so that the analysis needs no snapshot of the base
        ws.snapshot(head)
        ws.store.drop(ws.store.keys()[_CACHED_SNAPSHOTS:])
        warm(ws, head)
    if commits.base is None:
        return everything(ws, head, commits.doubt)
    report = analyse(ws, ws.tree(commits.base), head)
    if not commits.doubt:
        return report
    safe = everything(ws, head, commits.doubt)
    first = {test.path for test in report.tests}
    whole = (replace(test, ids=[]) for test in report.tests)
    tests = [*whole, *(test for test in safe.tests if test.path not in first)]
    reached = {package.path for package in report.packages}
    packages = [*report.packages, *(each for each in safe.packages if each.path not in reached)]
    report = replace(report, tests=tests, packages=packages)
    return replace(report, all_tests=safe.all_tests, test_commands=safe.test_commands)


def _map_lines(
    ws: Workspace, remote: Remote, job: Job, report: Report, analysed: Tree
) -> tuple[Report, Context]:
    pull = job.event.pull_request
    context = Context(pull_request=pull.number if pull else None)
    if pull and pull.head.sha != analysed.label:
        context.merge = analysed.label
        with suppress(FreshgraphError):  # then lines and links stay those of the merge commit
            remote.fetch(pull.head.sha)
            head = ws.tree(pull.head.sha)
            report, context.only_merged = map_to_head(report, analysed, head)
    return report, context


def _gates(ws: Workspace, delivery: Delivery, gates: Sequence[str]) -> list[str]:
    verdict = judge(delivery.report, gates, ws.settings.waive)
    delivery.annotate(verdict)
    if verdict.tripped:
        delivery.remark(verdict.text(flag=None))
    return sorted({finding.gate for finding in verdict.findings})


def _no_verdict(delivery: Delivery, commits: commit_range.CommitRange) -> None:
    """A gate must not wave through a change that it could not see."""
    if commits.lost:
        said = (
            f"The gates could not judge this change: {commits.doubt}.\n"
            "Run the job again, check out with `fetch-depth: 0`, or take out `fail-on`."
        )
    else:
        said = f"The gates had nothing to judge: {commits.doubt}."
    delivery.runner.annotate("error" if commits.lost else "warning", said)
    delivery.remark(said)


def _check(ws: Workspace, delivery: Delivery, name: str) -> bool:
    """Whether tracked files are those of the commit that is checked out."""
    complaint = _stale_graph(ws) if name == "graph" else _stale_hints(ws)
    if complaint:
        delivery.runner.annotate("error", complaint, title=f"Tracked {name}")
        delivery.remark(complaint)
    return not complaint


def _stale_graph(ws: Workspace) -> str:
    checked = core.check(ws)
    fault = checked.text().partition("\n")[0]
    mend = "Merge the base branch if it has moved, run `freshgraph sync`, and commit the file."
    return "" if checked.fresh else f"{fault}\n{mend}"


@recovering
def _stale_hints(ws: Workspace) -> str:
    from freshgraph import hints

    if hints.mode(ws) != "tracked":
        return "No hint file is tracked.\nRun `freshgraph hints init --track`, and commit them."
    problems = hints.check(ws, ws.head())
    lines = [one_line(f"  {found.path}: {found.reason}") for found in problems[:_MOST_PROBLEMS]]
    mend = "Run `freshgraph hints validate --fix`, and commit the files."
    title = f"The hint files have {count(len(problems), 'problem')}."
    return "\n".join([title, *lines, mend]) if problems else ""


def _share(ws: Workspace, remote: Remote, runner: Runner, head: Tree) -> None:
    from freshgraph.share.exchange import send

    try:
        if recovering(send)(ws, remote, head):
            runner.say(f"Shared the snapshot of {head.label[:8]}.")
        if record.send(ws, remote, head):
            runner.say("Shared the record of its test run.")
    except FreshgraphError as error:
        mend = "Sharing needs `contents: write`."
        runner.annotate("warning", f"The snapshot was not shared. {error.cause} {mend}")

"""Putting a report before people: the summary, annotations, files and the comment."""

from dataclasses import dataclass
from pathlib import Path

from freshgraph.errors import FreshgraphError
from freshgraph.files import write_atomic
from freshgraph.github.event import Job, PullRequest
from freshgraph.github.line_mapping import Context
from freshgraph.github.outputs import is_consequential
from freshgraph.github.runner import ANNOTATIONS, SUMMARY_BYTES, Level, Runner
from freshgraph.impact.model import Report
from freshgraph.report import render
from freshgraph.report.gates import Finding, Verdict, findings
from freshgraph.report.markup import block
from freshgraph.text import printable

REPORT_FILE, PAGE_FILE, CONTEXT_FILE = "report.json", "report.html", "context.json"

_LOG_BYTES = 32 * 1024
_REMARK_CHARACTERS = 4000
_REMARKS_BYTES = 64 * 1024  # kept free in the summary


@dataclass(frozen=True)
class Delivery:
    job: Job
    runner: Runner
    report: Report
    context: Context
    name: str  # of this use of the action; usually empty

    def write_files(self, folder: Path) -> None:
        write_atomic(folder / REPORT_FILE, self._render("json").encode())
        write_atomic(folder / PAGE_FILE, self._render("html").encode())
        write_atomic(folder / CONTEXT_FILE, self.context.model_dump_json().encode())

    def summarise(self) -> None:
        self.runner.say(render(self.report, "text", limit=_LOG_BYTES, everything=True))
        self.runner.summarise(self._render("markdown", SUMMARY_BYTES - _REMARKS_BYTES, whole=True))

    def remark(self, text: str) -> None:
        """Add plain text to the log and to the summary."""
        self.runner.say(text)
        self.runner.summarise(f"\n{block(printable(text)[:_REMARK_CHARACTERS], 'text')}\n")

    def annotate(self, verdict: Verdict) -> None:
        """Errors for what trips a gate; warnings for other breaks, certain or probable."""
        judged = {*verdict.findings, *verdict.waived}
        breaks = (each for each in findings(self.report) if each.gate in ("broken", "suspect"))
        others = [each for each in breaks if each not in judged]
        removed = {(r.path, r.name) for r in self.report.changed if r.change == "removed"}
        levels: dict[Level, list[Finding]] = {"error": verdict.findings, "warning": others}
        for level, listed in levels.items():
            for gate, name, path, line, message, title in listed[:ANNOTATIONS]:
                gone = gate == "public-api" and (path, name) in removed
                if gone or (path, line) in self.context.only_merged:  # not a line of the head
                    self.runner.annotate(level, f"{path}:{line}: {message}", title=title)
                else:
                    self.runner.annotate(level, message, title=title, file=path, line=line)

    def comment(self, pull: PullRequest) -> str:
        from freshgraph.github.client import Client
        from freshgraph.github.comment import publish, room

        markdown = self._render("markdown", room(self.name))
        with Client(self.job) as client:
            news = is_consequential(self.report)
            return publish(client, pull, markdown, news=news, name=self.name)

    def try_to_comment(self, pull: PullRequest) -> str:
        """A comment that fails must hide neither the report nor a gate."""
        from freshgraph.github.client import Refused

        try:
            return self.comment(pull)
        except FreshgraphError as error:
            where = "The report is in the job summary."
            if isinstance(error, Refused) and error.status == 403 and pull.from_fork:
                self.runner.annotate("notice", f"A fork's token may not comment. {where}")
            else:
                self.runner.annotate("warning", f"No comment was posted. {error} {where}")
            return "failed"

    def _render(self, format: str, limit: int | None = None, whole: bool = False) -> str:
        links = self.context.links(self.job, self.report)
        return render(self.report, format, links=links, limit=limit, everything=whole)

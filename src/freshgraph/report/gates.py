"""Gates: which findings fail a command, and the waivers that let one through."""

import json
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from freshgraph.errors import FreshgraphError
from freshgraph.impact.model import Changed, Report
from freshgraph.report.words import how, reason
from freshgraph.text import count, one_line

GATES = ("broken", "public-api")

_MOST_SHOWN = 20


class Finding(NamedTuple):
    gate: str
    name: str
    path: str
    line: int
    message: str

    @property
    def waiver(self) -> str:
        """It holds no line, so it outlives edits around the finding."""
        return one_line(f"{self.gate}:{self.path}::{self.name}")


class Verdict(NamedTuple):
    findings: list[Finding]  # those that no waiver covers
    waived: list[Finding]

    @property
    def tripped(self) -> bool:
        return bool(self.findings)

    def text(self, flag: str | None = "--waive") -> str:
        """What tripped, and how to let it through. Empty when nothing did."""
        if not self.findings:
            return ""
        shown = self.findings[:_MOST_SHOWN]
        gates = " and ".join(dict.fromkeys(finding.gate for finding in self.findings))
        lines = [f"Failed on {gates}: {count(len(self.findings), 'finding')}."]
        lines += [f"  {found.path}:{found.line}  {found.message}" for found in shown]
        if hidden := len(self.findings) - len(shown):
            lines.append(f"  and {hidden:,} more")
        waivers = list(dict.fromkeys(finding.waiver for finding in shown))
        listed = ", ".join(json.dumps(waiver, ensure_ascii=False) for waiver in waivers)
        lines += ["If that is intended, add to freshgraph.toml or [tool.freshgraph]:"]
        lines += [f"  waive = [{listed}]"]
        if flag:
            lines += ["or pass:", "  " + " ".join(f"{flag} {shlex.quote(w)}" for w in waivers)]
        return "\n".join(map(one_line, lines))


def findings(report: Report) -> list[Finding]:
    """Every finding of every gate."""
    broken = (Finding("broken", row.name, row.path, row.line, reason(row)) for row in report.broken)
    return [*broken, *(_api_finding(row) for row in report.changed if row.breaks_api)]


def judge(report: Report, gates: Iterable[str], waivers: Iterable[str] = ()) -> Verdict:
    """Hold a report against the gates that are on."""
    on = {_gate(gate) for gate in gates}
    verdict = Verdict([], [])
    if on:
        allowed = {_waiver(waiver) for waiver in waivers}
        for finding in findings(report):
            if finding.gate in on:
                (verdict.waived if finding.waiver in allowed else verdict.findings).append(finding)
    return verdict


def _api_finding(row: Changed) -> Finding:
    return Finding("public-api", row.name, row.path, row.line, f"Public `{row.name}`: {how(row)}")


def _gate(name: str) -> str:
    if name not in GATES:
        raise FreshgraphError(f"There is no gate {name!r}.", f"Use {' or '.join(GATES)}.")
    return name


def _waiver(text: str) -> str:
    gate, _, target = text.partition(":")
    if gate not in GATES or "::" not in target:
        raise FreshgraphError(
            f"{text!r} is not a waiver.",
            "Write it as a tripped gate prints it, like 'broken:app/cli.py::load_key'.",
        )
    return one_line(text)

"""Gates: which findings fail a command, and the waivers that let one through."""

import json
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from freshgraph.errors import FreshgraphError
from freshgraph.impact.model import Broken, Changed, Report
from freshgraph.report.words import how, reason
from freshgraph.text import count, one_line

GATES = ("broken", "suspect", "public-api", "cycle")

_MOST_SHOWN = 20
_TITLES = {
    "missing": "Broken reference",
    "call": "Call that does not fit",
    "unimplemented": "Unimplemented member",
    "string": "Broken name in a string",
}


class Finding(NamedTuple):
    gate: str
    name: str
    path: str
    line: int
    message: str
    title: str = ""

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
    return [
        *(_break_finding("broken", row) for row in report.broken),
        *(_break_finding("suspect", row) for row in report.suspect),
        *(_api_finding(row) for row in report.changed if row.breaks_api),
        *(_cycle_finding(cycle) for cycle in report.cycles if cycle),
    ]


def judge(report: Report, gates: Iterable[str], waivers: Iterable[str] = ()) -> Verdict:
    """Hold a report against the gates that are on."""
    on = {_gate(gate) for gate in gates}
    if "suspect" in on:  # whoever stops at a probable break stops at a certain one
        on.add("broken")
    verdict = Verdict([], [])
    if on:
        allowed = {_waiver(waiver) for waiver in waivers}
        for finding in findings(report):
            if finding.gate in on:
                (verdict.waived if finding.waiver in allowed else verdict.findings).append(finding)
    return verdict


def _break_finding(gate: str, row: Broken) -> Finding:
    title = _TITLES[row.kind] if gate == "broken" else "Probable break"
    return Finding(gate, row.name, row.path, row.line, reason(row), title)


def _api_finding(row: Changed) -> Finding:
    message = f"Public `{row.name}`: {how(row)}"
    return Finding("public-api", row.name, row.path, row.line, message, "Public API")


def _cycle_finding(cycle: list[str]) -> Finding:
    chain = " → ".join(cycle)
    return Finding("cycle", chain, cycle[0], 1, f"New import cycle: {chain}", "Import cycle")


def _gate(name: str) -> str:
    if name not in GATES:
        raise FreshgraphError(f"There is no gate {name!r}.", f"Use {', '.join(GATES)}.")
    return name


def _waiver(text: str) -> str:
    gate, _, target = text.partition(":")
    if gate not in GATES or "::" not in target:
        raise FreshgraphError(
            f"{text!r} is not a waiver.",
            "Write it as a tripped gate prints it, like 'broken:app/cli.py::load_key'.",
        )
    return one_line(text)

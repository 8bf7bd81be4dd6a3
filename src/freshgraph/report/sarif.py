"""The report's findings as SARIF 2.1.0, for code scanning and editors."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from freshgraph import __version__
from freshgraph.git.tree import Tree
from freshgraph.impact.model import Report
from freshgraph.report.gates import Finding, findings
from freshgraph.report.line_hash import line_hashes
from freshgraph.report.options import Options
from freshgraph.text import one_line

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_RULES = {
    "broken": (
        "error",
        "Code that no longer fits",
        "A line names something that is not there, a call does not fit its target, or a type"
        " lacks a member that it must implement.",
    ),
    "suspect": (
        "warning",
        "Probable break",
        "A line probably no longer fits the code that it uses, but its types are not known.",
    ),
    "public-api": (
        "warning",
        "Public API change",
        "A public symbol changed in a way that can break callers outside the repository.",
    ),
    "import-cycle": ("note", "New import cycle", "The change makes files import one another."),
    "folder-dependency": (
        "note",
        "New dependency between folders",
        "A folder imports from one that it did not import from before.",
    ),
}


def render(report: Report, options: Options) -> str:
    notes = [
        *(f"{row.path} was not analysed: {row.reason}" for row in report.unknown),
        *report.notes,
    ]
    driver = {"name": "freshgraph", "version": __version__, "rules": list(map(_rule, _RULES))}
    gone = {(row.path, row.name) for row in report.changed if row.change == "removed"}
    placed = [_placed(finding, gone) for finding in _findings(report)]
    hashes = _line_hashes(placed, options.head) if options.head else {}
    run = {
        "tool": {"driver": driver},
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": [
                    {"level": "note", "message": _message(note)} for note in notes
                ],
            }
        ],
        "results": [_result(finding, hashes) for finding in placed],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _placed(found: Finding, gone: set[tuple[str, str]]) -> Finding:
    """Return the finding at a line of the head. A removed symbol's own line is the base's."""
    if found.line < 1 or (found.gate == "public-api" and (found.path, found.name) in gone):
        return found._replace(line=1)
    return found


def _line_hashes(placed: list[Finding], head: Tree) -> dict[tuple[str, int], str]:
    """Return GitHub's fingerprints by path and line, for the files that the head has."""
    last_lines: dict[str, int] = {}
    for found in placed:
        last_lines[found.path] = max(found.line, last_lines.get(found.path, 0))
    hashes = {}
    for path, source in head.read(last_lines.keys() & head.files.keys()):
        if source is not None:
            for line, value in enumerate(line_hashes(source, last_lines[path]), 1):
                hashes[path, line] = value
    return hashes


def _findings(report: Report) -> Iterator[Finding]:
    for finding in findings(report):
        # Open alerts carry the rule's id, which is older than the gate's name.
        yield finding._replace(gate="import-cycle") if finding.gate == "cycle" else finding
    for row in report.dependencies:
        message = f"`{row.source}/` now depends on `{row.target}/`"
        yield Finding("folder-dependency", row.target, row.path, row.line, message)


def _rule(name: str) -> dict[str, Any]:
    level, title, meaning = _RULES[name]
    return {
        "id": name,
        "shortDescription": {"text": title},
        "fullDescription": {"text": meaning},
        "help": {"text": meaning},
        "defaultConfiguration": {"level": level},
    }


def _result(found: Finding, hashes: dict[tuple[str, int], str]) -> dict[str, Any]:
    location = {
        "artifactLocation": {"uri": quote(found.path, errors="replace"), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": found.line},
    }
    identity = hashlib.sha256(found.waiver.encode(errors="replace")).hexdigest()[:32]
    return {
        "ruleId": found.gate,
        "ruleIndex": list(_RULES).index(found.gate),
        "level": _RULES[found.gate][0],
        "message": _message(found.message),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {
            "freshgraph/v1": identity,
            # The only one that GitHub reads. A deleted file has no line to hash.
            "primaryLocationLineHash": hashes.get((found.path, found.line), f"{identity[:16]}:1"),
        },
    }


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[text](target)` as a link and `{0}` as a placeholder."""
    text = one_line(text).replace("[", "\\[").replace("]", "\\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}

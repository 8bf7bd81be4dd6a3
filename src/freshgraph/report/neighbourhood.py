"""The report as a graph: changed symbols, and an edge from each dependent to what it uses."""

from itertools import chain
from typing import NamedTuple

from freshgraph.impact.model import Report
from freshgraph.report import words
from freshgraph.report.labels import Labels

_FAULTS = {
    "missing": "still names",
    "string": "still names",
    "call": "does not fit",
    "unimplemented": "does not implement",
}


class Spot(NamedTuple):
    path: str
    name: str
    line: int
    role: str  # changed, broken or affected
    depth: int
    uses: str = ""  # the key of the next spot on the way to a change
    relation: str = ""
    evidence: str = ""
    about: str = ""


def spots(report: Report) -> dict[str, Spot]:
    """By key, each after the spot that it uses."""
    found: dict[str, Spot] = {}
    renamed: dict[str, str] = {}
    by_name: dict[str, list[str]] = {}
    for row in chain(*words.changes(report)):
        key = words.key(row.path, row.name)
        about = "" if report.targets else words.how(row)
        found.setdefault(key, Spot(row.path, row.name, row.line, "changed", 0, about=about))
        if row.was:
            renamed[words.key(*words.split(row.was))] = key
        if row.change not in ("body", "docs"):
            by_name.setdefault(words.split(row.was or key)[1], []).append(key)
    for use in report.broken:
        causes = by_name.get(use.name, [])
        cause = causes[0] if len(causes) == 1 else ""
        about = words.reason(use)
        spot = Spot(use.path, "", use.line, "broken", 1, cause, _FAULTS[use.kind], "", about)
        found.setdefault(f"{use.path}:{use.line}:{use.name}", spot)
    for user in words.by_depth(report.affected):
        target = ""
        # A step of a chain need not be a row of its own; it is drawn all the same.
        for depth, step in enumerate(reversed(user.via)):
            path, name = words.split(step)
            key = words.key(path, name)
            key = renamed.get(key, key)
            role = "affected" if depth else "changed"
            found.setdefault(key, Spot(path, name, 0, role, depth, target, "uses"))
            target = key
        depth = found[target].depth + 1 if target else 1
        link = target, user.relation, user.evidence
        spot = Spot(user.path, user.name, user.line, "affected", depth, *link)
        found.setdefault(words.key(user.path, user.name), spot)
    return found


def title(spot: Spot, labels: Labels) -> str:
    name = labels.of(spot.path, spot.name)
    return f"{name}:{spot.line}" if spot.role == "broken" else name

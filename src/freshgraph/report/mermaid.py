"""A small Mermaid graph: the changes with the most dependents, and the nearest of those."""

import re
from collections import Counter
from dataclasses import replace
from itertools import zip_longest

from freshgraph.impact.model import Report
from freshgraph.report import words
from freshgraph.report.labels import Labels
from freshgraph.report.neighbourhood import Spot, spots, title
from freshgraph.text import clip, one_line

_MOST_CHANGES = 4
_MOST_NODES, _NODES_IF_SMALL = 14, 10
_LONGEST_LABEL = 60
_SPECIAL = re.compile(r"(?!(?<=[A-Za-z0-9])_[A-Za-z0-9])[^A-Za-z0-9 ./-]")
_STYLES = {
    "changed": "fill:#fff8c5,stroke:#9a6700,color:#1f2328",
    "broken": "fill:#ffebe9,stroke:#cf222e,color:#1f2328",
}


def diagram(report: Report, labels: Labels, small: bool) -> tuple[str, int]:
    """The diagram, or "" when it would have no edge, and how many dependents it leaves out."""
    # Examples, and the many users of an upgraded package, only get in where nothing else does.
    groups = [words.user_group(report, row) for row in report.affected]
    first = min(groups, default=None)
    rows = [row for row, group in zip(report.affected, groups, strict=True) if group == first]
    everything = spots(replace(report, affected=rows))
    chosen = _choose(everything, _NODES_IF_SMALL if small else _MOST_NODES)
    if not chosen:
        return "", 0
    ids = {key: f"n{number}" for number, key in enumerate(chosen)}
    lines = ["flowchart RL"]
    for key in chosen:
        spot = everything[key]
        style = f":::{spot.role}" if spot.role in _STYLES else ""
        lines.append(f'  {ids[key]}["{_label(title(spot, labels))}"]{style}')
        if spot.uses:
            arrow = "-.->" if spot.evidence in ("name", "inferred") else "-->"
            lines.append(f"  {ids[key]} {arrow} {ids[spot.uses]}")
    roles = {everything[key].role for key in chosen}
    lines += [f"  classDef {role} {style}" for role, style in _STYLES.items() if role in roles]
    hidden = sum(spot.role != "changed" and key not in ids for key, spot in everything.items())
    return "\n".join(lines), hidden + len(report.affected) - len(rows)


def _choose(everything: dict[str, Spot], most: int) -> list[str]:
    roots: dict[str, str] = {}
    for key, spot in everything.items():
        roots[key] = roots[spot.uses] if spot.uses else key
    weight: Counter[str] = Counter()
    for key, spot in everything.items():
        if spot.uses:
            weight[roots[key]] += len(everything) if spot.role == "broken" else 1
    chosen = [key for key, _ in weight.most_common(_MOST_CHANGES)]
    queues = [[k for k, s in everything.items() if s.uses and roots[k] == root] for root in chosen]
    # Taking turns keeps one busy symbol from filling the picture.
    for turn in zip_longest(*queues):
        chosen += [key for key in turn if key]
        if len(chosen) >= most:
            break
    return chosen[:most]


def _label(text: str) -> str:
    """Mermaid reads markup in labels, so all but plain characters go as entity codes."""
    text = clip(one_line(text), _LONGEST_LABEL)
    return _SPECIAL.sub(lambda match: f"#{ord(match[0])};", text) or " "

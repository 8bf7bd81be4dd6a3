"""The report as one HTML page that needs no network."""

import base64
import hashlib
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from freshgraph.impact.model import Report
from freshgraph.report import reach, words
from freshgraph.report.labels import Labels
from freshgraph.report.markup import pieces
from freshgraph.report.neighbourhood import spots, title
from freshgraph.report.options import Links, Options
from freshgraph.text import one_line

_TEMPLATES = Path(__file__).with_name("templates")
_JOINTS = re.compile(r"(?<=/)|(?<=\.)(?=\w{5})")  # where a long name may wrap


@cache
def _environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )


def render(report: Report, options: Options) -> str:
    style, script = ((_TEMPLATES / name).read_text("utf-8") for name in ("page.css", "page.js"))
    labels = Labels(report)
    return (
        _environment()
        .get_template("page.html")
        .render(
            report=report,
            words=words,
            reach=reach,
            labels=labels,
            pieces=pieces,
            joints=_JOINTS,
            url=partial(words.url, report, options.links),
            nodes=_nodes(report, labels, options.links),
            style=style,
            script=script,
            style_hash=_digest(style),
            script_hash=_digest(script),
        )
    )


def _digest(source: str) -> str:
    """The policy allows exactly these two texts, so nothing from a repository can run."""
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _nodes(report: Report, labels: Labels, links: Links) -> list[dict[str, Any]]:
    """The graph for page.js. Each node comes after the one that it `uses`."""
    found = spots(report)
    numbers = {key: number for number, key in enumerate(found)}
    changes = {words.key(row.path, row.name): row for row in report.changed}
    nodes = []
    for key, spot in found.items():
        change = changes.get(key)
        gone = change is not None and change.change == "removed"
        nodes.append(
            {
                "name": one_line(title(spot, labels)),
                "place": one_line(f"{spot.path}:{spot.line}" if spot.line else spot.path),
                "url": words.url(report, links, spot.path, spot.line, gone=gone),
                "role": spot.role,
                "uses": numbers.get(spot.uses),
                "relation": one_line(spot.relation),
                "evidence": spot.evidence,
                "about": one_line(spot.about),
                "tests": [one_line(test) for test in change.tests] if change else [],
            }
        )
    return nodes

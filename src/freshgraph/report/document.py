"""The report as JSON."""

import json

from freshgraph.impact.model import Report
from freshgraph.json_form import document
from freshgraph.report.options import Options


def render(report: Report, options: Options) -> str:
    return json.dumps(document(report)) + "\n"

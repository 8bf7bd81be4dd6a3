"""The report as JSON."""

import json

from freshgraph.impact.model import Report
from freshgraph.report.options import Options

SCHEMA = 1


def render(report: Report, options: Options) -> str:
    return json.dumps({"schema": SCHEMA, **vars(report)}, default=vars) + "\n"

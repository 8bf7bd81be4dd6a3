"""The report as JSON."""

import json

from freshgraph.errors import SCHEMA
from freshgraph.impact.model import Report
from freshgraph.report.options import Options


def render(report: Report, options: Options) -> str:
    return json.dumps({"schema": SCHEMA, **vars(report)}, default=vars) + "\n"

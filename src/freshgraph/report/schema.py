"""The JSON schema of the report. `python -m freshgraph.report.schema` prints it."""

import json
from typing import Any

from freshgraph.impact.model import Report
from freshgraph.json_schema import document_schema


def schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "freshgraph affected --json",
        **document_schema(Report),
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=2))

"""The JSON schema of the report. `python -m freshgraph.report.schema` prints it."""

import json
from typing import Any

from pydantic import TypeAdapter

from freshgraph.errors import SCHEMA
from freshgraph.impact.model import Report


def schema() -> dict[str, Any]:
    """Every key is required, since all are always written. Later releases may add keys."""
    document = TypeAdapter(Report).json_schema()
    for model in (document, *document["$defs"].values()):
        model["required"] = list(model["properties"])
        for field in model["properties"].values():
            field.pop("title", None)
            field.pop("default", None)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "freshgraph affected --json",
        "type": "object",
        "properties": {"schema": {"const": SCHEMA}, **document["properties"]},
        "required": ["schema", *document["required"]],
        "$defs": document["$defs"],
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=2))

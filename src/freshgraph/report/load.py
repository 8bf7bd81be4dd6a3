"""Reading a JSON report that someone else wrote, such as a workflow run from a fork."""

import json

from pydantic import TypeAdapter, ValidationError

from freshgraph import limits
from freshgraph.errors import SCHEMA, FreshgraphError
from freshgraph.impact.model import Report
from freshgraph.text import decode, one_line

_MEND = "Make it again with `freshgraph affected --json`, from the same version of freshgraph."


def load_report(data: bytes) -> Report:
    """Every value has its declared type; unknown keys are dropped. Strings are still theirs."""
    if len(data) > limits.EVENT_BYTES:
        size = limits.EVENT_BYTES // limits.MIB
        raise FreshgraphError(f"The report is larger than {size} MiB.", "Narrow the change.")
    try:
        document = json.loads(decode(data))
        # A path that is not UTF-8 holds lone surrogates, which pydantic refuses.
        text = json.dumps(document, ensure_ascii=False).encode(errors="replace")
    except (ValueError, RecursionError) as error:
        raise FreshgraphError(f"The report is not JSON: {error}.", _MEND) from error
    version = document.get("schema") if isinstance(document, dict) else None
    if type(version) is not int or version != SCHEMA:
        raise FreshgraphError(f"The file is not a report of schema {SCHEMA}.", _MEND)
    try:
        return TypeAdapter(Report).validate_json(text, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        where = one_line(".".join(map(str, first["loc"])))[:100] or "its top"
        raise FreshgraphError(f"The report is wrong at {where}: {first['msg']}.", _MEND) from error

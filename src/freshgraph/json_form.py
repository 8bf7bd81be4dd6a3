"""How a result is written as JSON. `json_schema.py` describes the outcome."""

import operator
from dataclasses import fields, is_dataclass
from typing import Any

from freshgraph.errors import SCHEMA

# The metadata of a field that is written only when it holds something. The key is pydantic's.
UNLESS_EMPTY = {"exclude_if": operator.not_}


def document(result: object) -> dict[str, Any]:
    """Return a dataclass as the JSON object that a command prints."""
    return {"schema": SCHEMA, **_plain(result)}


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | float | None):
        return value
    if is_dataclass(value):
        items = ((field, getattr(value, field.name)) for field in fields(value))
        return {f.name: _plain(item) for f, item in items if item or f.metadata != UNLESS_EMPTY}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value]

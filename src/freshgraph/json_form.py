"""How a result is written as JSON. `json_schema.py` describes the outcome."""

from dataclasses import fields, is_dataclass
from typing import Any

from freshgraph.errors import SCHEMA


def document(result: object) -> dict[str, Any]:
    """Return a dataclass as the JSON object that a command prints."""
    return {"schema": SCHEMA, **_plain(result)}


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | float | None):
        return value
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value]

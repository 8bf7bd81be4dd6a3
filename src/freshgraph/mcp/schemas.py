"""The JSON Schema of what `Result.json` gives.

pydantic would describe named tuples as arrays, where results write objects.
"""

from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from freshgraph.errors import SCHEMA
from freshgraph.graph import Json
from freshgraph.operations.base import Result

_SCALARS = {bool: "boolean", str: "string", int: "integer", float: "number", NoneType: "null"}


def output_schema(result: Any) -> Json:
    """A result of this type, or a failure: some clients check those against the schema too."""
    failure = {"code": int, "cause": str, "mend": str, "candidates": list[str]}
    # A result that writes its own JSON need not follow its fields.
    follows_fields = is_dataclass(result) and getattr(result, "json", None) is Result.json
    success = _schema(result, ()) if follows_fields else {"type": "object"}
    return {
        "type": "object",
        "properties": {"schema": {"const": SCHEMA}},
        "required": ["schema"],
        "anyOf": [
            success,
            {"properties": {"error": _record(failure, ())}, "required": ["error"]},
        ],
    }


def _schema(hint: Any, within: tuple[type, ...]) -> Json:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (Union, UnionType):
        return {"anyOf": [_schema(each, within) for each in arguments]}
    if not isinstance(origin, type) or origin in within:
        return {}
    for scalar, name in _SCALARS.items():
        if issubclass(origin, scalar):
            return {"type": name}
    if is_dataclass(origin) or hasattr(origin, "_fields"):
        hints = get_type_hints(origin)
        names = [field.name for field in fields(origin)] if is_dataclass(origin) else hints
        return _record({name: hints[name] for name in names}, (*within, origin))
    if issubclass(origin, Mapping):
        values = _schema(arguments[1], within) if arguments else {}
        return {"type": "object", "additionalProperties": values}
    if issubclass(origin, Collection):
        kinds = set(arguments) - {...}
        return {"type": "array", "items": _schema(kinds.pop(), within) if len(kinds) == 1 else {}}
    return {}


def _record(hints: Mapping[str, Any], within: tuple[type, ...]) -> Json:
    properties = {name: _schema(hint, within) for name, hint in hints.items()}
    return {"type": "object", "properties": properties, "required": list(properties)}

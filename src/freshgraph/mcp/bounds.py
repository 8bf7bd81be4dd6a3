"""Replies that fit in a model's context, and that say what was cut."""

import json
from typing import Any

from freshgraph.graph import Json

TEXT_CHARACTERS = 48_000
STRUCTURED_BYTES = 256 * 1024


def bounded_text(text: str) -> str:
    if len(text) <= TEXT_CHARACTERS:
        return text
    head = text[:TEXT_CHARACTERS]
    lines = head.rpartition("\n")[0]
    kept = lines if len(lines) > TEXT_CHARACTERS // 2 else head
    return f"{kept}\n[{len(text) - len(kept):,} more characters were cut. Ask for less.]"


def bounded_json(value: Json) -> Json:
    """Halve the largest list or string until it fits. `truncated` names the keys that lost some."""
    value = _encodable(value)
    cut = set()
    while _size(value) > STRUCTURED_BYTES:
        key = max(value, key=lambda key: _size(value[key]))
        smaller = _halved(value[key])
        if smaller == value[key]:
            break
        value[key] = smaller
        cut.add(key)
    return {**value, "truncated": sorted(cut)} if cut else value


def _halved(value: Any) -> Any:
    if isinstance(value, list) and len(value) == 1:
        return [_halved(value[0])]
    if isinstance(value, str | list):
        return value[: len(value) // 2]
    if not isinstance(value, dict) or not value:
        return value
    if len(value) > 100:  # a map; a record must keep its keys
        return dict(list(value.items())[: len(value) // 2])
    key = max(value, key=lambda key: _size(value[key]))
    return {**value, key: _halved(value[key])}


def _size(value: object) -> int:
    return len(json.dumps(value))


def _encodable(value: Any) -> Any:
    """A file name that is not UTF-8 would otherwise end the server's writer."""
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {_encodable(key): _encodable(item) for key, item in value.items()}
    return [_encodable(item) for item in value] if isinstance(value, list) else value

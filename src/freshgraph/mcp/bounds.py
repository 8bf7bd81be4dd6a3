"""Replies that fit in a model's context, and that say what was cut."""

import json
from collections.abc import Mapping
from typing import Any

from freshgraph.graph import Json

TEXT_CHARACTERS = 48_000
STRUCTURED_BYTES = 256 * 1024

_CHARACTERS_PER_TOKEN = 4
_SMALL_RESULT = 4000  # JSON of this size is never cut, unless a budget says so
_BESIDE_TEXT = 1500  # the room for rows, when a cut result holds its text
_SHORT_VALUE = 200  # a path, a name or a sentence is never cut


def bounded_text(text: str) -> str:
    if len(text) <= TEXT_CHARACTERS:
        return text
    head = text[:TEXT_CHARACTERS]
    lines = head.rpartition("\n")[0]
    kept = lines if len(lines) > TEXT_CHARACTERS // 2 else head
    return f"{kept}\n[{len(text) - len(kept):,} more characters were cut. Ask for less.]"


def json_for_model(value: Json, text: str, arguments: Mapping[str, Any]) -> Json:
    """Return a result at about the size of its text, since some clients show a model only this.

    A tool with a budget keeps its first rows. Any other large result gains the whole text.
    """
    if "budget" in arguments and "limit" not in arguments:  # beside a limit, it bounds only code
        return bounded_json(value, arguments["budget"] * _CHARACTERS_PER_TOKEN)
    wants_all = arguments.get("all") or arguments.get("limit") == 0
    limit = TEXT_CHARACTERS if wants_all else _SMALL_RESULT
    if _size(value) <= limit:
        return bounded_json(value)
    return {"text": text, **bounded_json(value, max(limit - _size(text), _BESIDE_TEXT))}


def bounded_json(value: Json, limit: int | None = None) -> Json:
    """Shorten the largest values until the whole fits. `truncated` names the keys that were cut."""
    limit = min(limit or STRUCTURED_BYTES, STRUCTURED_BYTES)
    value = dict(_encodable(value))
    sizes = {key: _size(item) for key, item in value.items() if key not in ("warnings", "notes")}
    while sizes and _size(value) > limit:
        key = max(sizes, key=sizes.__getitem__)
        shorter = _shortened(value[key])
        if shorter == value[key]:
            del sizes[key]
            continue
        value[key], sizes[key] = shorter, _size(shorter)
        value["truncated"] = sorted({key, *value.get("truncated", ())})
    return value


def _shortened(value: Any) -> Any:
    """Return the value without its last quarter, or unchanged if it cannot be cut."""
    if isinstance(value, str) and len(value) > _SHORT_VALUE:
        return value[: len(value) * 3 // 4]
    if isinstance(value, list) and value:
        if isinstance(value[0], list):
            return []  # these are commands, and a part of them would pass for the whole
        if len(value) == 1:
            return [_shortened(value[0])]
        return value[: len(value) * 3 // 4]
    if isinstance(value, dict) and value:
        if len(value) > 100:  # a map; a record must keep its keys
            return dict(list(value.items())[: len(value) * 3 // 4])
        key = max(value, key=lambda key: _size(value[key]))
        return {**value, key: _shortened(value[key])}
    return value


def _size(value: object) -> int:
    return len(json.dumps(value))


def _encodable(value: Any) -> Any:
    """A file name that is not UTF-8 would otherwise end the server's writer."""
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {_encodable(key): _encodable(item) for key, item in value.items()}
    return [_encodable(item) for item in value] if isinstance(value, list) else value

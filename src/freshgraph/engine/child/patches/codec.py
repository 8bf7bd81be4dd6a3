"""Compressed JSON that also keeps tuples, sets, paths and keys that are not strings."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

_TAG = "\0"
_TAG_IN_JSON = b'{"\\u0000"'
_PLAIN = {str, int, float, bool, type(None)}
_REVIVE: dict[str, Callable[[Any], object]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "path": Path,
}


def pack(value: object) -> bytes:
    """Raises TypeError for a value that `unpack` would not give back."""
    return zlib.compress(json.dumps(_tagged(value), separators=(",", ":")).encode())


def unpack(packed: bytes) -> Any:
    text = zlib.decompress(packed)
    return json.loads(text, object_hook=_revive) if _TAG_IN_JSON in text else json.loads(text)


def _tagged(value: Any) -> object:
    kind = type(value)
    if kind is dict:
        if _TAG not in value and all(type(key) is str for key in value):
            return {k: v if type(v) in _PLAIN else _tagged(v) for k, v in value.items()}
        return {_TAG: ["dict", [[_tagged(k), _tagged(v)] for k, v in value.items()]]}
    if kind is list:
        return [item if type(item) in _PLAIN else _tagged(item) for item in value]
    if kind in _PLAIN:
        return value
    if kind in (tuple, set, frozenset):
        return {_TAG: [kind.__name__, [_tagged(item) for item in value]]}
    if isinstance(value, Path):
        return {_TAG: ["path", str(value)]}
    raise TypeError(f"cannot remember a {kind.__name__}")


def _revive(item: dict[str, Any]) -> object:
    if _TAG not in item:
        return item
    kind, value = item[_TAG]
    return _REVIVE[kind](value)

"""Reading other tools' settings files. What cannot be read says nothing."""

from collections.abc import Iterable
from typing import Any


def read_toml(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table under these nested keys; empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """The strings in a list; none if it is no list."""
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []


def tables(value: object) -> list[dict[str, Any]]:
    """The tables in a list; none if it is no list."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def drop(document: dict[str, Any], keys: Iterable[str], *path: str) -> None:
    """Remove some keys from the table under `path`, and the table if that leaves it empty."""
    inner = table(document, *path)
    for key in keys:
        inner.pop(key, None)
    if path and not inner:
        drop(document, path[-1:], *path[:-1])

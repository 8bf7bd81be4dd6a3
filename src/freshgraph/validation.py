"""Checking a settings file against the dataclass that describes it.

A field's annotation is its rule. Every command reads settings, so this does not use pydantic,
which is slow to import.
"""

import json
import re
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from freshgraph.errors import FreshgraphError

T = TypeVar("T", bound=Any)


class Rule(NamedTuple):
    """A condition on a value, for use as `Annotated[type, Rule(...)]`."""

    accepts: Callable[[Any], bool]
    wanted: str  # completes the sentence "Write ..."


_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def parse_json(where: str, text: str, newest: int) -> dict[str, Any]:
    """Return the object in a JSON settings file whose `version` is at most `newest`."""
    try:
        table = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise FreshgraphError(f"{where} is not valid JSON: {error}.", "Fix it there.") from error
    if not isinstance(table, dict):
        raise FreshgraphError(f"{where} is not an object.", 'Write it as {"key": value}.')
    check_version(where, table, newest)
    return table


def check_version(where: str, table: dict[str, Any], newest: int) -> None:
    """Call this first, since a newer format may have keys and values that we do not know."""
    version = table.get("version")
    if isinstance(version, int) and version > newest:
        raise FreshgraphError(f"{where} is written for a newer freshgraph.", "Upgrade freshgraph.")


def with_value(
    settings: T, where: str, key: str, value: object, spell: Callable[[str], str] = camel_case
) -> T:
    """Return a copy of `settings` with one entry of a file. `spell` gives a field's key."""
    known = {spell(field.name): field for field in fields(settings)}
    if key not in known:
        from difflib import get_close_matches

        key = key[:80]
        nearest = get_close_matches(key, known, n=1, cutoff=0)[0]
        raise FreshgraphError(f"{where} has an unknown key {key!r}.", f"Did you mean {nearest!r}?")
    field = known[key]
    return replace(settings, **{field.name: _checked(f"{key} in {where}", value, field.type)})


def _checked(what: str, value: Any, annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is tuple:
        if not isinstance(value, list):
            raise _refusal(what, value, "a list of strings")
        return tuple(_checked(f"An item of {what}", item, arguments[0]) for item in value)
    if origin is dict:
        if not isinstance(value, dict):
            raise _refusal(what, value, "a table")
        key_type, value_type = arguments
        return {
            _checked(f"A key of {what}", key, key_type): _checked(
                f"{key} of {what}", item, value_type
            )
            for key, item in value.items()
        }
    if origin is Literal:
        if value not in arguments:
            raise _refusal(what, value, f"one of {', '.join(arguments)}")
        return value
    if type(None) in arguments:
        return None if value is None else _checked(what, value, arguments[0])

    if origin is Annotated:
        kind, rule = arguments
    else:
        kind, rule = annotation, Rule(lambda value: True, _TYPE_NAMES[annotation])
    # JSON has one type of number, so 2.0 is a whole number and 2 is a fraction.
    if type(value) is float and value.is_integer():
        value = int(value)
    has_type = type(value) is kind or (kind is float and type(value) is int)
    if not has_type or not rule.accepts(value):
        raise _refusal(what, value, rule.wanted)
    return value


def _refusal(what: str, value: object, wanted: str) -> FreshgraphError:
    shown = json.dumps(value, ensure_ascii=False, default=str)[:80]
    return FreshgraphError(f"{what} is {shown}.", f"Write {wanted}.")

"""`.pi-project-map.json`. Pi reads it on every turn, so it is checked without pydantic."""

import json
import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from freshgraph.errors import FreshgraphError
from freshgraph.settings import are_patterns, camel_case, json_settings, read_small, unknown_key

FILE = ".pi-project-map.json"
FORMAT = 1
MODES = ("off", "advisory", "strong", "strict")
IGNORED = (
    ".*/",
    "node_modules/",
    "vendor/",
    "venv/",
    "dist/",
    "/build/",
    "/target/",
    "/coverage/",
    "__pycache__/",
    "__snapshots__/",
    "testdata/",
    "LC_MESSAGES/",
    "*.egg-info/",
    "*.dist-info/",
    "*.min.*",
)


@dataclass(frozen=True)
class MapSettings:
    version: int = FORMAT
    prompt_injection_mode: str = "strong"
    context_budget_percent: float = 15
    context_budget_max_tokens: int = 100_000
    tag_cap: int = 8
    workflow_hint_cap: int = 5
    ignore_patterns: tuple[str, ...] = IGNORED
    llm_provider: str = ""
    llm_model: str = ""
    llm_base_url: str = ""


_FIELDS = {camel_case(field.name): field for field in fields(MapSettings)}


def load(root: Path) -> MapSettings:
    path = root / FILE
    return parse(read_small(path)) if path.is_file() else MapSettings()


def parse(text: str) -> MapSettings:
    values = {}
    for key, value in json_settings(FILE, text, FORMAT).items():
        if key not in _FIELDS:
            _refuse_misspelt(key)
        elif value is not None:
            values[_FIELDS[key].name] = _checked(key, value)
    return MapSettings(**values)


def _refuse_misspelt(key: str) -> None:
    """Other tools keep their keys in this file too, so only a near miss is an error."""
    from difflib import get_close_matches

    if get_close_matches(key.lower(), [known.lower() for known in _FIELDS], cutoff=0.85):
        raise unknown_key(FILE, key, list(_FIELDS))


def _checked(key: str, value: Any) -> Any:
    default = _FIELDS[key].default
    number = type(value) is int or (type(value) is float and math.isfinite(value))
    if key == "promptInjectionMode":
        sound, wanted = value in MODES, f"one of {', '.join(MODES)}"
    elif key == "contextBudgetPercent":
        sound, wanted = number and 0 <= value <= 100, "a number from 0 to 100"
    elif key == "ignorePatterns":
        sound, wanted = _are_patterns(value), "a list of patterns, as in a .gitignore file"
    elif isinstance(default, int):
        sound, wanted = number and value >= 0 and value == int(value), "a whole number, 0 or more"
    else:
        sound, wanted = isinstance(value, str), "a string"
    if not sound:
        raise FreshgraphError(f"{key} in {FILE} is {json.dumps(value)[:80]}.", f"Write {wanted}.")
    if isinstance(value, list):
        return tuple(value)
    return int(value) if number and key != "contextBudgetPercent" else value


def _are_patterns(value: Any) -> bool:
    texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return texts and are_patterns(tuple(value))

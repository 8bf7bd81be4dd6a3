"""The settings of the hints, in `.pi-project-map.json`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from freshgraph.files import signature
from freshgraph.settings import Pattern, plain_path, read_small
from freshgraph.validation import Rule, camel_case, parse_json, with_value
from freshgraph.workspace import Workspace

InjectionMode = Literal["off", "advisory", "strong", "strict"]
_Count = Annotated[int, Rule(lambda number: number >= 0, "a whole number, 0 or more")]
_Percent = Annotated[float, Rule(lambda number: 0 <= number <= 100, "a number from 0 to 100")]

FILE = ".pi-project-map.json"
FORMAT = 1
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
    version: _Count = FORMAT
    prompt_injection_mode: InjectionMode = "strong"
    context_budget_percent: _Percent = 15
    context_budget_max_tokens: _Count = 100_000
    tag_cap: _Count = 8
    workflow_hint_cap: _Count = 5
    ignore_patterns: tuple[Pattern, ...] = IGNORED
    llm_provider: str = ""
    llm_model: str = ""
    llm_base_url: str = ""


def load(root: Path) -> MapSettings:
    path = root / FILE
    return parse(read_small(path)) if path.is_file() else MapSettings()


def parse(text: str) -> MapSettings:
    settings = MapSettings()
    for key, value in parse_json(FILE, text, FORMAT).items():
        if value is not None and _is_meant_for_us(key):
            settings = with_value(settings, FILE, key, value)
    return settings


def _is_meant_for_us(key: str) -> bool:
    """Other tools keep their keys in this file too, so only a near miss counts as a mistake."""
    from difflib import get_close_matches

    known = [camel_case(name).lower() for name in MapSettings.__annotations__]
    return bool(get_close_matches(key.lower(), known, cutoff=0.85))


def template_signatures(ws: Workspace) -> list[object]:
    """They change when the repository's own templates do."""
    if not (folder := ws.settings.hint_templates):
        return []
    return [(path, signature(path)) for path in sorted((ws.root / plain_path(folder)).glob("*.j2"))]

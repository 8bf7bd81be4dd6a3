"""The extension's settings: the user's `freshgraph.json`, and over it a trusted project's."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, get_type_hints

from freshgraph.errors import FreshgraphError, from_os_error
from freshgraph.settings import camel_case, json_settings, read_small, unknown_key

FORMAT = 1
FILE = "freshgraph.json"

Mode = Literal["off", "advisory", "strong", "strict"]

# Pi trusts a project that nobody was asked about, so a project cannot give the user's say-so.
_ONLY_THE_USER = ("allow", "auto_watch")
_MOST_TIMEOUT_MS = 60_000


@dataclass(frozen=True)
class Settings:
    version: int = FORMAT
    prompt_injection_mode: Mode | None = None  # in place of that of .pi-project-map.json
    augment: bool = True
    augment_source: Literal["graphify", "gitnexus"] = "graphify"
    augment_timeout_ms: int = 2000
    nudge: bool = False
    check_after_edit: bool = True
    refresh_after_edit: bool = True
    auto_watch: bool = False
    allow: list[Literal["build", "add", "model", "watch"]] = field(default_factory=list)
    backend: Literal["auto", "cli"] = "auto"


def load(user_file: Path, project: Path | None) -> tuple[Settings, list[str]]:
    """The settings, and a warning for each thing that was passed over. Pi has to start anyway."""
    settings, warnings = Settings(), []
    for file in [user_file, *([project / ".pi" / FILE] if project else [])]:
        try:
            table = _read(file)
        except FreshgraphError as error:
            warnings.append(str(error))
            continue
        for key, value in table.items():
            try:
                settings = replace(settings, **_checked(file, user_file, key, value))
            except FreshgraphError as error:
                warnings.append(str(error))
    return settings, warnings


def _read(file: Path) -> dict[str, Any]:
    try:
        return json_settings(str(file), read_small(file), FORMAT) if file.is_file() else {}
    except OSError as error:
        raise from_os_error(error) from error


def _checked(file: Path, user_file: Path, key: str, value: object) -> dict[str, Any]:
    from pydantic import TypeAdapter, ValidationError

    names = {camel_case(each.name): each.name for each in fields(Settings)}
    if (name := names.get(key)) is None:
        raise unknown_key(str(file), key[:80], list(names))
    if name in _ONLY_THE_USER and file != user_file:
        raise FreshgraphError(f"{key} in {file} is ignored.", f"Only {user_file} can set it.")
    try:
        checked = TypeAdapter(get_type_hints(Settings)[name]).validate_python(value, strict=True)
    except ValidationError as error:
        mend = f"{error.errors()[0]['msg']}."
        raise FreshgraphError(f"{key} in {file} is {value!r:.80}.", mend) from error
    if name == "augment_timeout_ms" and not 0 < checked <= _MOST_TIMEOUT_MS:
        raise FreshgraphError(f"{key} in {file} is {checked}.", f"Write 1 to {_MOST_TIMEOUT_MS}.")
    return {name: checked}

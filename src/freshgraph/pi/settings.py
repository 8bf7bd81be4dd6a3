"""The extension's settings: the user's `freshgraph.json`, and over it a trusted project's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from freshgraph.errors import FreshgraphError, from_os_error
from freshgraph.hints.config import InjectionMode
from freshgraph.settings import read_small
from freshgraph.validation import Rule, parse_json, with_value

FORMAT = 1
FILE = "freshgraph.json"

# Pi may trust a project without asking anyone, so a project cannot give the user's permission.
_ONLY_THE_USER = ("allow", "autoWatch")
_Timeout = Annotated[int, Rule(lambda ms: 0 < ms <= 60_000, "1 to 60000")]


@dataclass(frozen=True)
class Settings:
    version: int = FORMAT
    prompt_injection_mode: InjectionMode | None = None  # in place of that of .pi-project-map.json
    augment: bool = True
    augment_source: Literal["graphify", "gitnexus"] = "graphify"
    augment_timeout_ms: _Timeout = 2000
    nudge: bool = False
    check_after_edit: bool = True
    refresh_after_edit: bool = True
    auto_watch: bool = False
    allow: tuple[Literal["build", "add", "model", "watch"], ...] = ()
    backend: Literal["auto", "cli"] = "auto"


def load(user_file: Path, project: Path | None) -> tuple[Settings, list[str]]:
    """Return the settings and a warning for each ignored entry, since Pi has to start anyway."""
    settings, warnings = Settings(), []
    files = [user_file]
    if project:
        files.append(project / ".pi" / FILE)
    for file in files:
        try:
            table = _read(file)
        except FreshgraphError as error:
            warnings.append(str(error))
            continue
        for key, value in table.items():
            if key in _ONLY_THE_USER and file != user_file:
                warnings.append(f"{key} in {file} is ignored. Only {user_file} can set it.")
                continue
            try:
                settings = with_value(settings, str(file), key, value)
            except FreshgraphError as error:
                warnings.append(str(error))
    return settings, warnings


def _read(file: Path) -> dict[str, Any]:
    try:
        return parse_json(str(file), read_small(file), FORMAT) if file.is_file() else {}
    except OSError as error:
        raise from_os_error(error) from error

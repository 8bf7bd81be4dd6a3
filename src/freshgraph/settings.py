"""A repository's settings: `freshgraph.toml`, or `[tool.freshgraph]` in `pyproject.toml`.

Every command reads them, so they are checked here and not with pydantic, which is slow to import.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.text import decode

FORMAT = 1


@dataclass(frozen=True)
class Settings:
    version: int = FORMAT
    scope: tuple[str, ...] = ()  # folders or files; none means everything
    exclude: tuple[str, ...] = ()  # gitignore patterns
    base: str = ""  # the branch that `affected` compares with; empty means the default branch
    block_broken: bool = False  # the plain git hook stops a commit, and does not only warn
    waive: tuple[str, ...] = ()  # findings that gates let through
    test_patterns: tuple[str, ...] = ()  # gitignore patterns for tests that no convention finds
    hint_templates: str = ""  # a folder of Jinja templates that override ours
    store_max_mb: int = 1024

    @property
    def narrows(self) -> bool:
        return bool(self.scope or self.exclude)

    def in_scope(self, path: str) -> bool:
        inside = not self.scope or f"{path}/".startswith(self._folders)
        return inside and not (self.exclude and self._excluded(path))

    @cached_property
    def _folders(self) -> tuple[str, ...]:
        return tuple(f"{folder}/".lstrip("/") for folder in map(plain_path, self.scope))

    @cached_property
    def _excluded(self) -> Callable[[str], bool]:
        return matcher(self.exclude)


def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """A test of paths against gitignore patterns."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file


def load(root: Path) -> Settings:
    own, shared = root / "freshgraph.toml", root / "pyproject.toml"
    if own.is_file():
        table = _parse(own.name, read_small(own))
        return _check(own.name, _tool_table(table) if "tool" in table else table)
    text = read_small(shared) if shared.is_file() else ""
    if "freshgraph" not in text:
        return Settings()
    try:
        document = _parse(shared.name, text)
    except FreshgraphError:
        # A conflict in a file that only lists us as a dependency is not ours to report.
        if "tool.freshgraph" in text:
            raise
        return Settings()
    return _check(shared.name, _tool_table(document))


def read_small(path: Path, limit: int = limits.SETTINGS_BYTES) -> str:
    """The text of a file that a person saved, in whatever encoding."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise FreshgraphError(
            f"{path.name} is larger than {limit // limits.MIB} MiB.", "Make it smaller."
        )
    return decode(data)


def json_settings(where: str, text: str, newest: int) -> dict[str, Any]:
    """The object in a JSON settings file, unless its `version` is past the `newest`."""
    try:
        table = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise FreshgraphError(f"{where} is not valid JSON: {error}.", "Mend it there.") from error
    if not isinstance(table, dict):
        raise FreshgraphError(f"{where} is not an object.", 'Write it as {"key": value}.')
    _refuse_newer(where, table, newest)
    return table


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def plain_path(path: str) -> str:
    """A path in the settings, as git would spell it."""
    return "/".join(part for part in path.replace("\\", "/").split("/") if part not in ("", "."))


def are_patterns(patterns: tuple[str, ...]) -> bool:
    try:
        matcher(patterns)
    except (ValueError, re.error):
        return False
    return True


def unknown_key(where: str, key: str, known: list[str]) -> FreshgraphError:
    from difflib import get_close_matches

    nearest = get_close_matches(key, known, n=1, cutoff=0)[0]
    return FreshgraphError(f"{where} has an unknown key {key!r}.", f"Did you mean {nearest!r}?")


def _parse(where: str, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FreshgraphError(f"{where} is not valid TOML: {error}.", "Mend it there.") from error


def _tool_table(document: dict[str, Any]) -> Any:
    tools = document.get("tool")
    return tools.get("freshgraph", {}) if isinstance(tools, dict) else {}


def _refuse_newer(where: str, table: dict[str, Any], newest: int) -> None:
    """Asked first, since a newer format may have keys and values that we do not know."""
    if isinstance(version := table.get("version"), int) and version > newest:
        raise FreshgraphError(f"{where} is written for a newer freshgraph.", "Upgrade freshgraph.")


def _check(where: str, table: Any) -> Settings:
    if not isinstance(table, dict):
        raise FreshgraphError(f"tool.freshgraph in {where} is not a table.", "Make it one.")
    _refuse_newer(where, table, FORMAT)
    defaults = {field.name: field.default for field in fields(Settings)}
    values = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in defaults:
            raise unknown_key(where, key, list(defaults))
        values[name] = _typed(f"{key} in {where}", value, defaults[name])
    settings = Settings(**values)
    _check_paths(where, settings)
    return settings


def _typed(what: str, value: Any, default: object) -> Any:
    if isinstance(default, tuple):
        items = [value] if isinstance(value, str) else value
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return tuple(items)
    elif type(value) is type(default) and not (type(value) is int and value < 1):
        return value
    kinds = {tuple: "a list of strings", bool: "true or false", int: "a whole number above 0"}
    raise FreshgraphError(f"{what} is {value!r}.", f"Write {kinds.get(type(default), 'a string')}.")


def _check_paths(where: str, settings: Settings) -> None:
    for path in (*settings.scope, settings.hint_templates):
        if ".." in plain_path(path).split("/") or "*" in path:
            raise FreshgraphError(
                f"{path!r} in {where} is not a plain path inside the repository.",
                'Write it from the root, like "src"; patterns belong in `exclude`.',
            )
    for pattern in (*settings.exclude, *settings.test_patterns):
        if not are_patterns((pattern,)):
            raise FreshgraphError(
                f"{pattern!r} in {where} is not a pattern.", "Write it as in a .gitignore file."
            )

"""A repository's settings: `freshgraph.toml`, or `[tool.freshgraph]` in `pyproject.toml`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.text import decode
from freshgraph.validation import Rule, check_version, with_value

FORMAT = 1


def _is_plain_path(path: str) -> bool:
    return "*" not in path and ".." not in plain_path(path).split("/")


def is_pattern(pattern: str) -> bool:
    try:
        matcher((pattern,))
    except (ValueError, re.error):
        return False
    return True


_PATH_ADVICE = 'a plain path inside the repository, like "src"; patterns belong in `exclude`'
PlainPath = Annotated[str, Rule(_is_plain_path, _PATH_ADVICE)]
Pattern = Annotated[str, Rule(is_pattern, "a pattern, as in a .gitignore file")]
Positive = Annotated[int, Rule(lambda number: number > 0, "a whole number above 0")]


@dataclass(frozen=True)
class Settings:
    version: Positive = FORMAT
    scope: tuple[PlainPath, ...] = ()  # folders or files; none means everything
    exclude: tuple[Pattern, ...] = ()
    base: str = ""  # the branch that `affected` compares with; empty means the default branch
    block_broken: bool = False  # the plain git hook stops a commit, and does not only warn
    public_api: tuple[Pattern, ...] = ()  # code that others depend on; after `!`, code that is not
    waive: tuple[str, ...] = ()  # findings that gates let through
    test_patterns: tuple[Pattern, ...] = ()  # tests that no convention finds
    # For paths, the tests that depend on them in a way that no code shows.
    test_map: dict[Pattern, tuple[Pattern, ...]] = field(default_factory=dict, hash=False)
    # For test files, the start of the command that runs them. Only `tests --run` starts it.
    test_commands: dict[Pattern, tuple[str, ...]] = field(default_factory=dict, hash=False)
    hint_templates: PlainPath = ""  # a folder of Jinja templates that override ours
    store_max_mb: Positive = 1024

    @property
    def narrows(self) -> bool:
        return bool(self.scope or self.exclude)

    def in_scope(self, path: str) -> bool:
        inside = not self.scope or f"{path}/".startswith(self._folders)
        return inside and not (self.exclude and self._excluded(path))

    def is_published(self, path: str) -> bool | None:
        """What `public_api` says of a file; None if no pattern fits it."""
        return next((verdict for fits, verdict in self._public_rules if fits(path)), None)

    @cached_property
    def _public_rules(self) -> list[tuple[Callable[[str], bool], bool]]:
        """The last pattern comes first, since it decides."""
        patterns = reversed(self.public_api)
        return [(matcher((each.removeprefix("!"),)), not each.startswith("!")) for each in patterns]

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


def plain_path(path: str) -> str:
    """A path in the settings, as git would spell it."""
    return "/".join(part for part in path.replace("\\", "/").split("/") if part not in ("", "."))


def _parse(where: str, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FreshgraphError(f"{where} is not valid TOML: {error}.", "Fix it there.") from error


def _tool_table(document: dict[str, Any]) -> Any:
    tools = document.get("tool")
    return tools.get("freshgraph", {}) if isinstance(tools, dict) else {}


def _check(where: str, table: Any) -> Settings:
    if not isinstance(table, dict):
        raise FreshgraphError(f"tool.freshgraph in {where} is not a table.", "Make it one.")
    check_version(where, table, FORMAT)
    settings = Settings()
    for key, value in table.items():
        name = key.replace("-", "_")
        if isinstance(value, str) and isinstance(vars(settings).get(name), tuple):
            value = [value]
        settings = with_value(settings, where, name, value, spell=str)
    return settings

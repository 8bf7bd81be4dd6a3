"""Changed files that cannot be analysed, and which of them no test can depend on."""

import re
from collections.abc import Iterable

from freshgraph import engine, outline
from freshgraph.impact.model import Unknown
from freshgraph.index.code_index import Project
from freshgraph.index.file_kinds import in_test_folder

_LOCK = re.compile(r"\.lockb?$|[-.]lock\.\w+$|^go\.(?:work\.)?sum$|^npm-shrinkwrap\.json$")
_BUILD = re.compile(
    r"^(?:setup\.(?:py|cfg)|tox\.ini|\.?pytest\.\w+|pom\.xml|go\.work|build\.rs|makefile)$"
    r"|^requirements.*\.(?:txt|in)$|\.gradle(?:\.kts)?$"
    r"|^(?:jest|vitest|vite|babel|webpack)\.(?:config|workspace|setup)\.|^setuptests\.|^\.mocharc"
)
_DATA = re.compile(r"\.(?:jsonl?|ya?ml|toml|ini|cfg|csv|tsv|xml|txt|snap|properties|env|golden)$")
_PROSE = re.compile(
    r"\.(?:md|mdx|qmd|markdown|rst|adoc)$"
    r"|^(?:licen[sc]e|unlicense|copying|notice|authors|change(?:s|log)|readme)(?:-\w+)?(?:\.txt)?$"
)
_DOCS = re.compile(r"docs?/.*\.(?:txt|png|jpe?g|gif|svg|ico|pdf|css)$")
_HOUSEKEEPING = re.compile(
    r"^\.(?:github|vscode|idea|devcontainer)/"
    r"|(?:^|/)(?:CODEOWNERS|\.(?:git(?:ignore|keep|-blame-ignore-revs)|graphifyignore|editorconfig"
    r"|mailmap|pre-commit-config\.yaml|readthedocs\.ya?ml))$"
)
_RESOURCES = re.compile(r"(?:^|/)(?:templates?|testdata|fixtures?|resources|prompts?)/")


def rows(base: Project, head: Project, paths: Iterable[str]) -> list[Unknown]:
    return [Unknown(path, reason) for path in paths if (reason := _reason(base, head, path))]


def _reason(base: Project, head: Project, path: str) -> str:
    if reason := head.tree.left_out.get(path) or base.tree.left_out.get(path):
        return reason
    if not head.ws.settings.in_scope(path):
        return "outside the scope"
    if outline.language_of(path) is None:
        return nature(path)
    if path in head.tree.files and (problem := head.program.outline(path).problem):
        return problem
    problem = base.program.outline(path).problem if path in base.tree.files else ""
    return f"in the base: {problem}" if problem else ""


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(_name(path)) or _DOCS.match(path))


def is_inert(path: str) -> bool:
    """Whether it matters to a test only when some code names it."""
    if in_test_folder(path) or _RESOURCES.search(path):
        return False
    return is_prose(path) or (_HOUSEKEEPING.search(path) is not None and not is_code(path))


def is_code(path: str) -> bool:
    return outline.family_of(path) not in (None, "markdown")


def is_configuration(path: str) -> bool:
    """Whether it sets how code is built or tested, even if it is code itself."""
    return _BUILD.search(_name(path)) is not None


def nature(path: str) -> str:
    """What a file with no parser is, in words."""
    name = _name(path)
    if _LOCK.search(name):
        return "a lock file"
    if is_configuration(path) or engine.is_resolution_input(path) or _HOUSEKEEPING.search(path):
        return "a settings file"
    if is_prose(path):
        return "a document with no parser"
    return "a data file" if _DATA.search(name) else "no parser for this kind of file"


def _name(path: str) -> str:
    return path.rpartition("/")[2].lower()

"""What kind a file is, from its path. Every answer takes it from here."""

import re
from functools import cache, lru_cache

from freshgraph import engine
from freshgraph.languages.program import FileKind
from freshgraph.languages.registry import LANGUAGES, language_of
from freshgraph.paths import base_name

_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:__(?:tests|mocks|fixtures)__|tests?|testdata|specs?|e2e|\w+[-_]tests?|\w+Test)/"
)
_EXAMPLE_FOLDER = re.compile(r"(?:^|/)(?:examples?|samples?|demos?|bench(?:es|marks?)?)/")
_DOCS_FOLDER = re.compile(r"(?:^|/)docs?/")
_VENDOR_FOLDER = re.compile(r"(?:^|/)(?:_?vendor(?:ed)?|third[-_]party|node_modules)/")
_BUILD_OUTPUT = re.compile(r"(?:^|/)(?:dist|(?:__)?generated(?:__)?)/|^(?:build|target)/")
_SAMPLE_PROJECT = re.compile(r"(?:.*/)?(?:examples?|samples?|demos?)/[^/]+/")
# Below this, folders spell a package's name, such as `com/example/demo`, and say nothing else.
_SOURCE_ROOT = re.compile(r"(?:^|/)src/(main|test)/.*")

_PROSE = re.compile(
    r"(?:licen[sc]e|unlicense|copying|notice|authors|change(?:s|log)|readme)(?:-\w+)?(?:\.txt)?"
)
_DOCS_ASSET = re.compile(r"docs?/.*\.(?:txt|png|jpe?g|gif|svg|ico|pdf|css)$")
_DATA = re.compile(r"\.(?:jsonl?|ya?ml|toml|ini|cfg|csv|tsv|xml|txt|snap|properties|env|golden)$")
_HOUSEKEEPING = re.compile(
    r"^\.(?:github|vscode|idea|devcontainer)/"
    r"|(?:^|/)(?:CODEOWNERS|\.(?:git(?:ignore|keep|-blame-ignore-revs)|graphifyignore|editorconfig"
    r"|mailmap|pre-commit-config\.yaml|readthedocs\.ya?ml))$"
)
_TEMPLATE = re.compile(r"(?:^|/)templates?/.*\.(?:html?|txt|xml|md)$|\.(?:jinja2?|j2|mako)$")
_SAMPLE_DATA = re.compile(
    r"(?:^|/)(?:_*fixtures?_*|_*snapshots?_*|[\w-]*templates?|test_?data|test_?cases|snippets)/"
    r"|(?:^|/)(?:tests?|testing)/(?:.*/)?(?:cases|data|files|inputs?|resources|samples?|ui)/|\{\{"
)
_RESOURCES = re.compile(r"(?:^|/)(?:templates?|testdata|fixtures?|resources|prompts?)/")


@lru_cache(maxsize=65_536)
def kind_of(path: str) -> FileKind:
    """The kind that the path alone gives. `CodeIndex.kind` also knows the tree."""
    folders = _telling_folders(path)
    if _VENDOR_FOLDER.search(folders):
        return "vendored"
    if _TEST_FOLDER.search(folders):
        return "test"
    if not folders.endswith("src/main/") and language_of(path).names_test(base_name(path)):
        return "test"
    if is_prose(path) or _DOCS_FOLDER.search(folders):
        return "document"
    if _EXAMPLE_FOLDER.search(folders):
        return "example"
    if _BUILD_OUTPUT.search(folders):
        return "generated"
    if _any_language("generated_files").fullmatch(base_name(path)):
        return "generated"
    return "source"


def _telling_folders(path: str) -> str:
    return _SOURCE_ROOT.sub(r"/src/\1/", path).lstrip("/")


def test_folder_of(path: str) -> str:
    """The outermost folder around a path that is named like one of tests, or ""."""
    match = _TEST_FOLDER.search(_telling_folders(path))
    return path[: match.end() - 1] if match else ""


def sample_of(path: str) -> str:
    """The folder of the sample project that holds a path, with a slash at its end, or ""."""
    match = _SAMPLE_PROJECT.match(_telling_folders(path))
    return match[0] if match else ""


def is_meant_to_work(path: str) -> bool:
    """False for code that may be broken on purpose, or is a fragment: test data and snippets."""
    if kind_of(path) in ("document", "vendored", "generated"):
        return False
    return _SAMPLE_DATA.search(path) is None


def is_code(path: str) -> bool:
    return language_of(path).is_code


def is_prose(path: str) -> bool:
    if language_of(path).is_document:
        return True
    return bool(_PROSE.fullmatch(base_name(path).lower()) or _DOCS_ASSET.match(path))


def is_template(path: str) -> bool:
    return _TEMPLATE.search(path) is not None


def is_inert(path: str) -> bool:
    """Whether it matters to a test only when some code names it."""
    if test_folder_of(path) or _RESOURCES.search(path):
        return False
    return is_prose(path) or (_HOUSEKEEPING.search(path) is not None and not is_code(path))


def is_configuration(path: str) -> bool:
    """Whether it sets how code is built or tested, even if it is code itself."""
    name = base_name(path).lower()
    return name == "makefile" or _any_language("build_files").fullmatch(name) is not None


def is_lock_file(path: str) -> bool:
    name = base_name(path).lower()
    return bool(
        re.search(r"\.lockb?$|[-.]lock\.\w+$", name) or _any_language("lock_files").fullmatch(name)
    )


def describe(path: str) -> str:
    """What a file with no parser is, in words."""
    if is_lock_file(path):
        return "a lock file"
    if is_configuration(path) or engine.is_resolution_input(path) or _HOUSEKEEPING.search(path):
        return "a settings file"
    if is_prose(path):
        return "a document with no parser"
    return "a data file" if _DATA.search(path.lower()) else "no parser for this kind of file"


@cache
def _any_language(attribute: str) -> re.Pattern[str]:
    patterns = (getattr(language, attribute) for language in LANGUAGES)
    return re.compile("|".join(filter(None, patterns)))

"""What kind a file is, from its path. Every answer takes it from here."""

import re
from functools import cache, lru_cache

from freshgraph import engine
from freshgraph.index.packages import owner_of
from freshgraph.languages.base import Language
from freshgraph.languages.program import FileKind
from freshgraph.languages.registry import LANGUAGES, language_of
from freshgraph.paths import base_name

_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:__(?:tests|mocks|fixtures)__|tests?|testdata|specs?|e2e|\w+[-_]tests?|[\w.]+Test"
    r"|(?:[\w.]+\.\w*|[A-Z]\w+)?Tests)/"
)
_EXAMPLE_FOLDER = re.compile(r"(?:^|/)(?:examples?|samples?|demos?|bench(?:es|marks?)?)/")
_DOCS_FOLDER = re.compile(r"(?:^|/)docs?/")
_VENDOR_FOLDER = re.compile(r"(?:^|/)(?:_?vendor(?:ed)?|third[-_]party|node_modules)/")
_BUILD_OUTPUT = re.compile(r"(?:^|/)(?:dist|(?:__)?generated(?:__)?)/|^(?:build|target)/")
# Below this, folders spell a package's name, such as `com/example/demo`, and say nothing else.
_SOURCE_ROOT = re.compile(r"(?:^|/)src/(main|test)/.*")

_PROSE = re.compile(
    r"(?:licen[sc]e|unlicense|copying|notice|authors|change(?:s|log)|readme)(?:-\w+)?(?:\.txt)?"
)
_DOCS_ASSET = re.compile(r"docs?/.*\.(?:txt|png|jpe?g|gif|svg|ico|pdf|css)$")

# Most commands need none of these, so they are compiled when first used.
_SAMPLE_PROJECT = r"(?:.*/)?(?:examples?|samples?|demos?)/[^/]+/"
_DATA = r"\.(?:jsonl?|ya?ml|toml|ini|cfg|csv|tsv|xml|txt|snap|properties|env|golden)$"
# The settings of editors, agents, CI, linters, formatters and release tools.
_HOUSEKEEPING = (
    r"^\.(?:agents|buildkite|changeset|circleci|claude|codex|copier|cursor|devcontainer|gemini"
    r"|github|gitlab|husky|idea|pi|vscode|zed)/"
    r"|(?:^|/)(?:CODEOWNERS|CITATION\.cff|\.[\w-]*ignore|\.git(?:keep|-blame-ignore-revs)"
    r"|\.(?:coveragerc|cursorrules|editorconfig|flake8|mailmap|env\.(?:example|sample|template))"
    r"|\.?(?:biome|clippy|codecov|commitlint|copier|cspell|deny|dependabot|dprint|freshgraph"
    r"|gitlab-ci|golangci|goreleaser|isort|jsr|knip|lefthook|lint-?staged|markdownlint|mkdocs|mypy"
    r"|oxlint|pre-commit-(?:config|hooks)|pylint|pyrightconfig|readthedocs|release|renovate|ruff"
    r"|rustfmt|travis|typos|yamllint|eslint|prettier|stylelint)"
    r"(?:rc|(?:rc)?\.(?:cfg|ini|json[c5]?|toml|ya?ml)))$"
)
_SAMPLE_DATA = (
    r"(?:^|/)(?:_*fixtures?_*|_*snapshots?_*|[\w-]*templates?|test_?data|test_?cases|snippets)/"
    r"|(?:^|/)(?:tests?|testing)/(?:.*/)?(?:cases|data|files|inputs?|resources|samples?|ui)/|\{\{"
)
_DEPLOYMENT = (
    r"(?:^|/)(?:(?:[\w.-]+\.)?(?:Docker|Container)file(?:\.[\w.-]+)?|Caddyfile|Procfile|fly\.toml"
    r"|(?:docker-)?compose[\w.-]*\.ya?ml|nginx[\w.-]*\.conf|netlify\.toml|vercel\.json)$"
)
_TEMPLATE = (
    r"(?:^|/)templates?/.*\.(?:txt|xml|md|json|html[\w-]*)$"
    r"|\.(?:ejs|erb|gohtml|hbs|html?|j2|jinja2?|liquid|mako|mjml|mustache|njk|pug|tmpl|tpl)$"
)
_STYLE = r"\.(?:css|less|s[ac]ss|styl)$"
_MEDIA = r"\.(?:avif|eot|gif|ico|jpe?g|mp[34]|[ot]tf|png|svg|web[mp]|woff2?)$"
_SERVED = r"(?:^|/)(?:app|assets|public|src|static|web|www)/"
_SCRIPTS = r"(?:^|/)(?:\.github|hack|scripts?|tools?)/"
_BUILD_LOGIC = r"(?:^|/)(?:buildSrc|build-logic)/"
_SNAPSHOT = r"(?:^|[/_-])snapshots_*/|\.(?:ambr|snap)$"
_RESOURCES = r"(?:^|/)(?:templates?|testdata|_*fixtures?_*|resources|prompts?)/"
_FIXTURES = r"(?:^|/)(?:(?:__)?fixtures(?:__)?|test_?data|test(?:s|ing)?/(?:resources|data))/"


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
    match = re.match(_SAMPLE_PROJECT, _telling_folders(path))
    return match[0] if match else ""


def is_meant_to_work(path: str) -> bool:
    """False for code that may be broken on purpose, or is a fragment: test data and snippets."""
    if kind_of(path) in ("document", "vendored", "generated"):
        return False
    return re.search(_SAMPLE_DATA, path) is None


def is_fixture(path: str) -> bool:
    """Whether it is material that tests work on."""
    return re.search(_FIXTURES, path) is not None


def is_code(path: str) -> bool:
    return language_of(path).is_code


def is_prose(path: str) -> bool:
    if language_of(path).is_document:
        return True
    return bool(_PROSE.fullmatch(base_name(path).lower()) or _DOCS_ASSET.match(path))


def is_template(path: str) -> bool:
    return re.search(_TEMPLATE, path) is not None


def is_style(path: str) -> bool:
    return re.search(_STYLE, path) is not None


def is_asset(path: str) -> bool:
    """Whether it is made for a browser or a person: a style sheet, an image, a font."""
    return is_style(path) or re.search(_MEDIA, path.lower()) is not None


def is_served(path: str) -> bool:
    """Whether an asset may be a part of a site though nothing names it."""
    return is_style(path) or re.search(_SERVED, path) is not None


def is_resource(path: str) -> bool:
    return re.search(_RESOURCES, path) is not None


def is_snapshot(path: str) -> bool:
    return re.search(_SNAPSHOT, path) is not None


def is_script(path: str) -> bool:
    """Whether it lies in a folder of scripts for the project's upkeep."""
    return re.search(_SCRIPTS, path) is not None


def is_deployment(path: str) -> bool:
    """Whether it sets how the application is packed or served."""
    return re.search(_DEPLOYMENT, path) is not None


def is_environment(path: str) -> bool:
    return base_name(path).startswith(".env")


def is_inert(path: str) -> bool:
    """Whether it matters to a test only when some code names it."""
    if test_folder_of(path) or is_resource(path):
        return False
    return is_prose(path) or (re.search(_HOUSEKEEPING, path) is not None and not is_code(path))


def is_configuration(path: str) -> bool:
    """Whether it sets how code is built or tested, even if it is code itself."""
    name = base_name(path).lower()
    return name == "makefile" or _any_language("build_files").fullmatch(name) is not None


def configured_language(path: str) -> Language | None:
    """The language whose projects a manifest, a build file or a lock file is for."""
    name = base_name(path).lower()
    for language in LANGUAGES:
        if _settings_files(language).fullmatch(name):
            return language
    if is_build_logic(path) and is_code(path):
        return language_of(path)
    return owner_of(path)


@cache
def _settings_files(language: Language) -> re.Pattern[str]:
    return re.compile("|".join((language.build_files, language.project_files, language.lock_files)))


def marks_project(path: str) -> bool:
    """Whether it is the manifest of a project, by `Language.project_files`."""
    return _any_language("project_files").fullmatch(base_name(path).lower()) is not None


def is_build_logic(path: str) -> bool:
    """Whether it takes part in the build of every project."""
    return re.search(_BUILD_LOGIC, path) is not None


def is_lock_file(path: str) -> bool:
    name = base_name(path).lower()
    return bool(
        re.search(r"\.lockb?$|[-.]lock\.\w+$", name) or _any_language("lock_files").fullmatch(name)
    )


def describe(path: str) -> str:
    """What a file with no parser is, in words."""
    if is_lock_file(path):
        return "a lock file"
    if is_configuration(path) or engine.is_resolution_input(path) or re.search(_HOUSEKEEPING, path):
        return "a settings file"
    if is_prose(path):
        return "a document with no parser"
    return "a data file" if re.search(_DATA, path.lower()) else "no parser for this kind of file"


@cache
def _any_language(attribute: str) -> re.Pattern[str]:
    patterns = (getattr(language, attribute) for language in LANGUAGES)
    return re.compile("|".join(filter(None, patterns)))

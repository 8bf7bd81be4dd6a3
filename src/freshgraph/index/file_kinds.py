"""Which files are tests, by the conventions of each language's usual runners."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache

from freshgraph import outline, settings
from freshgraph.git.tree import Tree
from freshgraph.index.name_index import Mentions
from freshgraph.text import decode

PYTEST_FILES = (
    "pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)

_HELPERS = ("conftest.py", "tests.py", "tests.rs")
_FOLDER = re.compile(r"(?:^|/)(?:__tests__|tests?|specs?|e2e|\w+[-_]tests?|\w+Test)/")
_SAMPLES = re.compile(r"(?:.*/)?(?:examples?|samples?|demos?)/[^/]+/")
_SCRIPT = re.compile(r"(?:^|[._-])(?:test|spec)(?:-d)?\.[cm]?[jt]sx?$")
_JAVA = re.compile(r"Test[A-Z0-9]\w*\.java|\w*(?:Tests?|TestCase|IT)\.java")
_OTHER = re.compile(r"^test_|[._-](?:tests?|spec)\.\w+$|\w(?:Tests?|Spec|Suite)\.\w+$")


def find_tests(tree: Tree, mentions: Mentions, patterns: tuple[str, ...]) -> list[str]:
    """The test files of a tree, sorted. `patterns` are the user's own."""
    own = settings.matcher(patterns) if patterns else None
    python = _python_rule(tree, mentions)
    return sorted(
        path
        for path in tree.files
        if _by_convention(path, mentions, python) or (own is not None and own(path))
    )


def _by_convention(path: str, mentions: Mentions, python: Callable[[str], bool]) -> bool:
    family = outline.family_of(path)
    name = path.rpartition("/")[2]
    if family is None or family == "markdown":
        return False
    if family == "python":
        return name.endswith(".py") and python(path)
    if family == "go":
        return name.endswith("_test.go") and "/testdata/" not in f"/{path}"
    if family == "rust":
        return mentions.holds_tests(path) or (
            "/tests/" in f"/{path}" and mentions.calls_macros(path)
        )
    if family == "java":
        return mentions.holds_tests(path) or (in_test_folder(path) and bool(_JAVA.fullmatch(name)))
    if family == "script":
        return bool(_SCRIPT.search(name)) or (in_test_folder(path) and mentions.holds_tests(path))
    return bool(_OTHER.search(name))


def _python_rule(tree: Tree, mentions: Mentions) -> Callable[[str], bool]:
    globs = pytest_options(tree).get("python_files", [])

    def is_test(path: str) -> bool:
        name = path.rpartition("/")[2]
        if name.startswith("test_") or name.endswith("_test.py"):
            return True
        if name.startswith("test") and mentions.holds_tests(path):  # unittest's `test*.py`
            return True
        return name not in ("conftest.py", "__init__.py") and any(
            fnmatchcase(f"/{path}", f"*/{glob}") if "/" in glob else fnmatchcase(name, glob)
            for glob in globs
        )

    return is_test


def in_test_folder(path: str) -> bool:
    return _FOLDER.search(path) is not None


@lru_cache(maxsize=1024)
def suggests_test(path: str) -> bool:
    """Whether its path alone marks a file as a test or as help for tests."""
    name = path.rpartition("/")[2]
    return in_test_folder(path) or name in _HELPERS or _OTHER.search(name) is not None


def sample_of(path: str) -> str:
    """The folder of the sample project that holds a path, or ""."""
    match = _SAMPLES.match(path)
    return match[0] if match else ""


def pytest_options(tree: Tree) -> dict[str, list[str]]:
    """pytest's settings at the root, each as a list of words."""
    for name, data in tree.read(name for name in PYTEST_FILES if name in tree.files):
        text = decode(data or b"")
        if "pytest" in text and (table := _pytest_table(name, text)):
            return {
                key: [str(item) for item in value] if type(value) is list else str(value).split()
                for key, value in table.items()
            }
    return {}


def _pytest_table(name: str, text: str) -> dict[str, object]:
    if name.endswith(".toml"):
        document = toml(text)
        table = lookup(document, "pytest") or lookup(document, "tool", "pytest")
        return lookup(table, "ini_options") or table
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}
    return next((dict(parser[s]) for s in ("pytest", "tool:pytest") if s in parser), {})


def toml(text: str) -> dict[str, object]:
    """Another tool's file: what cannot be read says nothing."""
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def lookup(table: object, *keys: str) -> dict[str, object]:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def folders_above(path: str) -> list[str]:
    """From the nearest to the root, each ready to take a file's name: "a/b/", "a/", ""."""
    parts = path.split("/")[:-1]
    return ["".join(f"{part}/" for part in parts[:end]) for end in range(len(parts), -1, -1)]


def nearest(tree: Tree, path: str, *names: str) -> str | None:
    """The closest file above a path that has one of these names."""
    candidates = (folder + name for folder in folders_above(path) for name in names)
    return next((found for found in candidates if found in tree.files), None)

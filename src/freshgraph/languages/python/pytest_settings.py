"""pytest's settings, and the files that it and unittest take for tests."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, lru_cache, partial

from freshgraph.languages.manifests import read_toml, table
from freshgraph.languages.program import Program
from freshgraph.paths import ancestors, base_name, folder_of, join

PYTEST_FILES = (
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)
_NORECURSEDIRS = ("*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv")


def find_tests(program: Program, paths: Sequence[str]) -> Iterator[str]:
    options_in = cache(partial(pytest_options, program))
    settings: dict[str, list[dict[str, list[str]]]] = {}
    for path in paths:
        if (folder := folder_of(path)) not in settings:
            # pytest takes the nearest settings from where it is started, which may be any of these.
            settings[folder] = list(filter(None, map(options_in, ancestors(path))))
        if path.endswith(".py") and _is_test(program, path, settings[folder]):
            yield path


def _is_test(program: Program, path: str, settings: list[dict[str, list[str]]]) -> bool:
    name = base_name(path)
    if name.startswith("test_") or name.endswith("_test.py"):
        return True
    if name.startswith("test") and program.mentions.holds_tests(path):  # unittest's `test*.py`
        return True
    options = " ".join(word for each in settings for word in each.get("addopts", ()))
    if "--doctest-modules" in options and program.mentions.may_generate_tests(path):
        return True
    if name in ("conftest.py", "__init__.py"):
        return False
    globs = (glob for each in settings for glob in each.get("python_files", ()))
    return any(_fits(path, glob) for glob in globs)


def is_outside_testpaths(program: Program, folder: str) -> bool:
    """Whether pytest's `testpaths` surely leaves a folder out."""
    roots = pytest_options(program).get("testpaths", [])
    tops = {root.lstrip("./").partition("/")[0] for root in roots}
    if not tops or any(not top or "*" in top for top in tops):
        return False
    return folder.partition("/")[0] not in tops


def left_out_by(options: dict[str, list[str]], path: str) -> str:
    """The option by which a plain `pytest` would not collect a file, or "".

    pytest obeys none of them for a file that it is given. The path starts at the settings' folder.
    """
    places = [path, *ancestors(path)]
    roots = [join(root) for root in options.get("testpaths", [""])] or [""]
    globs = [*roots, *(root.replace("**/", "") for root in roots)]
    root = next((each for each in places if any(fnmatchcase(each, g) for g in globs)), None)
    if root is None:
        return "pytest's `testpaths`"
    below = places[: places.index(root)]
    for glob in options.get("norecursedirs", _NORECURSEDIRS):
        if any(_fits(folder, glob) for folder in below[1:]):
            return "pytest's `norecursedirs`"
    ignored = re.findall(r"--ignore(?:-glob)?[= ](\S+)", " ".join(options.get("addopts", ())))
    if any(fnmatchcase(each, join(glob.strip("\"'"))) for glob in ignored for each in below):
        return "pytest's `--ignore`"
    return ""


def _fits(path: str, glob: str) -> bool:
    """As pytest matches: a glob with a slash against the path's end, any other against the name."""
    if "/" in glob:
        return fnmatchcase(f"/{path}", f"*/{glob}")
    return fnmatchcase(base_name(path), glob)


def pytest_options(program: Program, folder: str = "") -> dict[str, list[str]]:
    """pytest's settings in a folder, each as a list of words."""
    names = [path for name in PYTEST_FILES if (path := join(folder, name)) in program.files]
    for name, text in zip(names, program.texts(names), strict=True):
        if "pytest" in text and (options := _pytest_table(name, text)):
            return {
                key: [str(item) for item in value] if type(value) is list else str(value).split()
                for key, value in options.items()
            }
    return {}


@lru_cache(maxsize=32)  # it is asked for each test file of a sample project
def _pytest_table(name: str, text: str) -> dict[str, object]:
    if name.endswith(".toml"):
        document = read_toml(text)
        options = table(document, "pytest") or table(document, "tool", "pytest")
        return table(options, "ini_options") or options
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}
    return next((dict(parser[s]) for s in ("pytest", "tool:pytest") if s in parser), {})

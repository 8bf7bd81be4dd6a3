"""What belongs in one package stays there."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

import freshgraph
from freshgraph.languages.registry import LANGUAGES

SOURCE = Path(freshgraph.__file__).parent
CODE = [language for language in LANGUAGES if language.is_code or language.uses_graph]
# One letter, such as C's or R's, is too often something else.
NAMES = {name for each in CODE for name in (each.name, *each.dialects) if name[1:]}
EXTENSIONS = {end for each in CODE for text in each.dialects.values() for end in text.split()}
EXTENSIONS -= {"sh"}  # our own hooks are shell scripts
# These name our own files, the interpreter that we run on, or Pi's tool `bash`.
OWN_FILES = {
    "cli/main.py": {"py"},
    "operations/agent.py": {"bash"},
    "pi/searches.py": {"bash"},
    "pi/install.py": {"ts"},
    "pi/install_paths.py": {"ts"},
    "report/page.py": {"js"},
}


@cache
def parsed(file):
    return ast.parse(file.read_bytes())


def modules_outside(*packages):
    for file in sorted(SOURCE.rglob("*.py")):
        path = file.relative_to(SOURCE).as_posix()
        if path.partition("/")[0] not in packages:
            yield path, parsed(file)


def languages_named(tree):
    """The languages that code imports, or names in a string by their name or an extension."""
    prose = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    named = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                dotted = f"{node.module}.{alias.name}"
                named.update(re.findall(r"^freshgraph\.languages\.(\w+)", dotted))
        elif isinstance(node, ast.Constant) and type(node.value) is str and id(node) not in prose:
            named.add(node.value)
            if " " not in node.value:
                endings = re.findall(r"\.(\w+)\$?$", node.value)
                named.update(f".{end}" for end in endings if end in EXTENSIONS)
    return {
        name.lstrip(".")
        for name in named
        if name in NAMES or (name[1:] in EXTENSIONS and name[0] == ".")
    }


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ('family == "rust"', {"rust"}),
        ('path.endswith((".go", "__init__.py"))', {"go", "py"}),
        ('re.compile(r"_test\\.java$")', {"java"}),
        ("from freshgraph.languages.python.reader import Reader", {"python"}),
        ('"""About a.py."""\nprint("Run it with python now.")', set()),
    ],
)
def test_the_search_finds_each_way_to_name_a_language(code, named):
    assert languages_named(ast.parse(code)) == named


def test_only_languages_name_a_language():
    named = {
        path: names
        for path, tree in modules_outside("languages", "engine")
        if (names := languages_named(tree) - OWN_FILES.get(path, set()))
    }
    assert named == {}


def test_only_outlines_know_their_packed_form():
    readers = [
        path
        for path, tree in modules_outside("outline")
        if any(getattr(node, "attr", "").startswith("packed_") for node in ast.walk(tree))
    ]
    assert readers == []


def test_only_git_builds_its_command_lines():
    call = re.compile(r"\brepo\.(?:git|ask|run|stream)\(|\['git', '")
    callers = {path for path, tree in modules_outside("git") if call.search(ast.unparse(tree))}
    # This one runs no git: it recognises Graphify's own calls, to answer them.
    assert callers == {"engine/child/patches/virtual_fs.py"}

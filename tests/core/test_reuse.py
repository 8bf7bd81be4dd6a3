"""Stored results are worked out again only if what they read has changed."""

import ast

import pytest

from freshgraph.index.code_index import CodeIndex
from freshgraph.index.reuse import Results
from freshgraph.workspace import Workspace
from tests.core.test_layout import modules_outside

pytestmark = pytest.mark.usefixtures("own_store")

FILES = {"a.py": "def f(): pass\n", "b.py": "g()\n", "notes.txt": "one\n", "c.php": "<?php\n"}
QUESTIONS = {
    "outline": lambda index: [each.name for each in index.outline("a.py").definitions],
    "text": lambda index: index.text("notes.txt"),
    "names": lambda index: index.mentions.using("g"),
    "paths": lambda index: sorted(index.files),
    "graph": lambda index: [node.label for node in index.graph.snapshot.nodes_in("c.php")],
}
CHANGES = {
    "outline": {"a.py": "class f:\n    def f(): pass\n"},
    "text": {"notes.txt": "two\n"},
    "names": {"b.py": "h()\n"},
    "paths": {"new.txt": ""},
    "graph": {"c.php": "<?php\nfunction c() {}\n"},
}


def ask(repo, question, context=None, own=()):
    """The answer, and whether it was worked out."""
    calls = []
    with Workspace.open(repo.root) as ws:
        results = Results(CodeIndex(ws, ws.head()), "test", None, context)
        result = results.get("one", lambda index, _: calls.append(1) or question(index), own)
    return result.value(), bool(calls)


@pytest.mark.parametrize("kind", QUESTIONS)
def test_a_result_follows_what_it_read(kind, make_repo):
    repo = make_repo(FILES)
    before, _ = ask(repo, QUESTIONS[kind])
    repo.commit(CHANGES[kind])
    assert ask(repo, QUESTIONS[kind])[0] != before


def test_a_result_follows_routes_that_came_from_the_store(make_repo):
    def labels(index):
        return [entry.label for entry in index.routes.entries]

    app = "import flask\napp = flask.Flask('a')\n@app.get('/a b')\ndef view(): pass\n"
    repo = make_repo({"app.py": app})
    ask(repo, labels, context="fills the store")
    assert ask(repo, labels)[0] == ["GET /a b"]
    repo.commit({"app.py": app.replace("/a b", "/a c")})
    assert ask(repo, labels)[0] == ["GET /a c"]


def test_a_result_outlives_changes_to_the_rest_but_not_to_its_context(make_repo):
    repo = make_repo(FILES)
    assert ask(repo, QUESTIONS["outline"]) == (["f"], True)
    repo.commit({"notes.txt": "two\n", "b.py": "\n\ng()\n"})
    assert ask(repo, QUESTIONS["outline"]) == (["f"], False)
    assert ask(repo, QUESTIONS["outline"], context="other") == (["f"], True)


SOURCE = """import os

def first(a):
    'One.'
    os.stat(a)

def second():
    pass
"""


def first(index):
    return index.names("a.py").definitions("first")[0]


ABOUT_A_FILE = {
    "head": lambda index: first(index).parameters,
    "doc": lambda index: first(index).doc,
    "uses": lambda index: [use.name for use in first(index).uses],
    "copy": lambda index: first(index)._replace(name="other").doc,
    "user": lambda index: [each.name for each, _ in index.names("a.py").uses_of("stat")],
    "absent": lambda index: bool(index.names("a.py").definitions("third")),
    "imports": lambda index: [each.module for each in index.outline("a.py").imports],
    "order": lambda index: index.outline("a.py").imports[0].line < first(index).line,
}


@pytest.mark.parametrize(
    ("edited", "redone"),
    [
        (SOURCE.replace("\n\n", "\n\n\n"), set()),
        (SOURCE.replace("pass", "print(1)\n    print(2)"), set()),
        (SOURCE.replace("One.", "Two."), {"doc", "copy"}),
        (SOURCE.replace("os.stat", "os.lstat"), {"uses", "copy", "user"}),
        (SOURCE.replace("pass", "os.stat(1)"), {"user"}),
        (SOURCE + "\ndef third():\n    pass\n", {"absent"}),
        (SOURCE.replace("import os", "import os, sys"), {"imports", "order"}),
        (SOURCE.removeprefix("import os\n") + "import os\n", {"order"}),
        (SOURCE.replace("first(a)", "first(a, b)"), ABOUT_A_FILE.keys() - {"absent", "imports"}),
    ],
)
@pytest.mark.parametrize("kind", ABOUT_A_FILE)
def test_only_what_was_asked_about_a_file_counts(kind, edited, redone, make_repo):
    repo = make_repo({"a.py": SOURCE})
    ask(repo, ABOUT_A_FILE[kind])
    repo.commit({"a.py": edited})
    answer, was_redone = ask(repo, ABOUT_A_FILE[kind])
    assert was_redone == (kind in redone)
    assert answer == ask(repo, ABOUT_A_FILE[kind], context="anew")[0]


def test_a_result_may_hold_the_lines_of_its_own_files(make_repo):
    repo = make_repo({"a.py": SOURCE})
    assert ask(repo, lambda index: first(index).line, own=["a.py"])[0] == 3
    repo.commit({"a.py": "\n" + SOURCE})
    assert ask(repo, lambda index: first(index).line, own=["a.py"])[0] == 4


def test_a_result_outlives_the_outlines_that_it_first_read(make_repo, cli):
    repo = make_repo({"a.py": SOURCE})
    ask(repo, ABOUT_A_FILE["head"])
    for number in range(12):
        repo.commit({"a.py": SOURCE.replace("pass", f"return {number}")})
        cli(repo, "sync")
        assert not ask(repo, ABOUT_A_FILE["head"])[1]


@pytest.mark.parametrize("position", [0, 20, -1])
def test_a_damaged_result_is_worked_out_again(position, make_repo):
    repo = make_repo(FILES)
    ask(repo, QUESTIONS["outline"])
    (file,) = repo.root.glob(".git/freshgraph/**/results/test/*")
    data = bytearray(file.read_bytes())
    data[position] ^= 0xFF
    file.write_bytes(data)
    assert ask(repo, QUESTIONS["outline"]) == (["f"], True)


def test_files_are_read_through_the_index():
    """`Watching` would not see a read that went straight to the tree."""

    def is_read(node):
        if not isinstance(node, ast.Attribute) or node.attr not in ("read", "blob"):
            return False
        return ast.unparse(node.value).endswith(("tree", "visible"))

    readers = {
        path
        for path, tree in modules_outside()
        if path.startswith(("index/", "languages/", "selection/", "hints/"))
        if any(map(is_read, ast.walk(tree)))
    }
    noted = {"index/code_index.py", "index/routes.py"}  # see `Results.get`
    unrelated = {"index/targets.py", "hints/describe.py"}  # no part of hints or of the table
    assert readers == noted | unrelated

"""Hints and the table of what tests reach are made again only if what they read has changed."""

import ast
import json

import pytest

from freshgraph.hints import render
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.reuse import reused
from freshgraph.operations.core import sync
from freshgraph.selection import roots
from freshgraph.workspace import Workspace
from tests.core.test_layout import modules_outside
from tests.hints.sample import SHOP, written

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


def ask(repo, question, context=None):
    """The answer, and whether it was worked out."""
    calls = []
    with Workspace.open(repo.root) as ws:
        index = CodeIndex(ws, ws.head())
        answer = reused(index, "test", context, lambda: calls.append(1) or question(index))
    return answer, bool(calls)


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


def test_a_commit_to_other_files_redoes_neither_hints_nor_reach(make_repo, cli, monkeypatch):
    def refreshed():
        with Workspace.open(repo.root) as ws:
            sync(ws)
            return written(repo), json.dumps(roots.reach_of(CodeIndex(ws, ws.head())))

    repo = make_repo(SHOP)
    cli(repo, "hints", "init")
    first = refreshed()
    repo.commit({"shop/price.py": '"""Sums."""\ndef total(items): return add()\ndef add(): pass\n'})
    second = refreshed()
    assert first[0] != second[0]
    assert first[1] != second[1]
    repo.commit({".github/ci.yml": "on: pull_request\n"})
    monkeypatch.setattr(render, "render_all", lambda *_, **__: pytest.fail("hints"))
    monkeypatch.setattr(roots, "compute", lambda _: pytest.fail("reach"))
    assert refreshed() == second


def test_files_are_read_through_the_index():
    """`reused` would not see a read that went straight to the tree."""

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
    noted = {"index/code_index.py", "index/routes.py"}  # see `CodeIndex.files_read`
    unrelated = {"index/targets.py", "hints/describe.py"}  # no part of hints or of the table
    assert readers == noted | unrelated

"""Edits after which a build stops early, and edits like them after which it must not.

Each case that must be refused changes the graph in more than positions, or in positions that
moving the old ones would get wrong. Every case is compared with the plain path.
"""

import sys

import pytest

from freshgraph import limits
from freshgraph.engine import builder
from freshgraph.workspace import Workspace
from tests.engine.building import built, built_plainly

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="Windows takes the plain path"),
    pytest.mark.usefixtures("own_store"),
]

NOTE = '"""A docstring that is long enough to become a node."""'
PYTHON = {
    "pkg/__init__.py": "from .cart import Cart\nfrom . import money\n",
    "pkg/money.py": f"{NOTE}\nclass Money:\n    def add(self):\n        pass\n"
    "def fee():\n    pass\ndef make() -> Money:\n    return Money()\n",
    "pkg/cart.py": "import json\nfrom . import money, Cart\nfrom .money import Money\n"
    f"{NOTE}\nclass Cart:\n    {NOTE}\n    def total(self, items, price: Money):\n"
    "        made = money.make()\n        made.add()\n        pass\n        return Money()\n"
    "    def clear(self):\n        pass\n"
    f"def empty():\n    {NOTE}\n    return 1\n",
}
TYPESCRIPT = {
    "lib.ts": "export class Pool { take() {} }\nfunction inner() {}\nexport { inner as outer }\n",
    "use.ts": "import * as lib from './lib'\nimport { Pool } from './lib'\n"
    "import { Client } from 'far'\n// NOTE: keep the pool warm\n"
    "export function run(pool: Pool, client: Client, list) {\n  client.get()\n  ;\n}\n",
}
OTHERS = {
    "go.mod": "module example.com/app\n",
    "a.go": "package app\n\ntype T struct{}\n\nfunc A() {\n\tB()\n}\n",
    "a_test.go": "package app\n\nfunc (t T) Helper() {\n}\n",
    "b.go": "package app\n\nfunc B() {}\n",
    "src/lib.rs": "mod m;\nuse crate::m::h;\npub fn top() {\n    h();\n}\n",
    "src/m.rs": "pub fn h() {}\n",
    "j/A.java": "package j;\nimport k.B;\npublic class A extends B {\n  void a() { b(); }\n}\n",
    "k/B.java": "package k;\npublic class B {\n  public void b() {}\n}\n",
    "s/A.kt": "package s\nclass Ka {\n  fun x() = kb()\n}\nfun kb() = 1\n",
    "s/a.rb": "require_relative 'b'\nclass Ra < Rb\n  def x; y; end\nend\n",
    "s/b.rb": "class Rb\n  def y; end\nend\n",
    "README.md": "# App\n\nSee `Ka` and [the source](a.go).\n\n## More\n",
    "notes.txt": "Some notes\n",
    "logo.png": "not really\n",
    "c/a.c": "int a(void) {\n  return 1;\n}\n",
}


def down(lines=1):
    return lambda text: "\n" * lines + text


def swap(old, new):
    def edit(text):
        assert old in text
        return text.replace(old, new, 1)

    return edit


def in_cart(statement):
    return {"pkg/cart.py": swap("        pass\n", f"        {statement}\n        pass\n")}


def in_run(statement):
    return {"use.ts": swap("  ;\n", f"  {statement}\n  ;\n")}


TAKEN = {
    "Python": (
        PYTHON,
        [
            {"pkg/cart.py": swap("return 1", "return 22")},
            {"pkg/cart.py": down(), "pkg/__init__.py": down(2)},  # each is in the other's shard
            {"pkg/cart.py": down(3)},  # a note passes line 9, so ids sort otherwise
            {"pkg/money.py": down()},  # a note leaves the line of the file's own node
            in_cart("print(probe(), items.add(), self.nowhere(), made.add())"),
            {"pkg/cart.py": lambda text: text.lstrip("\n")},
        ],
    ),
    "TypeScript": (
        TYPESCRIPT,
        [
            {"use.ts": down(9), "lib.ts": down()},
            in_run("const same = list; list.take(); client.get(); Math.max(); probe()"),
        ],
    ),
    "other languages": (
        OTHERS,
        [
            {
                **dict.fromkeys(["a.go", "a_test.go", "src/lib.rs", "s/A.kt", "s/a.rb"], down(8)),
                "README.md": down(),
                "j/A.java": swap("public class", "\n\npublic class"),
            },
            {"c/a.c": swap("1", "2"), "notes.txt": swap("Some", "More")},
            {"logo.png": swap("not", "still not")},
        ],
    ),
}

REFUSED = {
    "a call of a function elsewhere": (PYTHON, in_cart("fee()")),
    "a call through a module": (PYTHON, in_cart("money.fee()")),
    "a call on a module from outside": (
        PYTHON,
        {"pkg/cart.py": swap("return 1", "return json.unheard_of()")},
    ),
    "a call on a typed receiver": (
        PYTHON,
        {"pkg/cart.py": swap("return 1", "return Money.add()")},
    ),
    "a receiver from another factory": (PYTHON, {"pkg/cart.py": swap("money.make", "money.fee")}),
    "a mention of an imported class": (PYTHON, {"pkg/cart.py": swap("return 1", "return Money")}),
    "a new docstring text": (PYTHON, {"pkg/money.py": swap("A docstring", "Some text")}),
    "a line split in two": (
        {**PYTHON, "b.py": "def f():\n    fee(); make()\n"},
        {"b.py": swap("; ", "\n    ")},
    ),
    "a call on a type from outside": (TYPESCRIPT, in_run("client.unheard_of()")),
    "a call of an export under another name": (TYPESCRIPT, in_run("lib.outer()")),
    "an import whose id is a hash of its line": (
        {"x/t.py": "def f(): pass\n", "y/t.py": "def f(): pass\n", "z/use.py": "import t\n"},
        {"z/use.py": down()},
    ),
    "notes of two files come to share an id": (
        {"a/b.py": f"{NOTE}\n", "a_b.py": f"\n{NOTE}\n"},
        {"a/b.py": down()},
    ),
    "a note takes the id of a function": (
        {"a.py": f"\n{NOTE}\n", "a/rationale_3.py": "def f(): pass\n"},
        {"a.py": down()},
    ),
    "a default export's member moves": (
        {
            "lib.ts": "export default {\n  go() {},\n  stop() {},\n}\n",
            "use.ts": "import lib from './lib'\nexport function f() { lib.go() }\n",
        },
        {"lib.ts": swap("  stop() {},\n", "  stop() {},\n  ...{},\n")},
    ),
    "a Go method is called on its receiver": (
        {**OTHERS, "m.go": "package app\n\nfunc (t T) Run() {\n}\n"},
        {"m.go": swap("{\n", "{\n\tt.Helper()\n")},
    ),
    "a Rust function is called by its path": (
        {**OTHERS, "src/n.rs": "pub fn n() {\n}\n"},
        {"src/n.rs": swap("{\n", "{\n    m::h();\n")},
    ),
    "lines move in C": (OTHERS, {"c/a.c": down()}),
    "a Java package changes": (OTHERS, {"k/B.java": swap("package k", "package q")}),
    "a Go test joins another package": (OTHERS, {"a_test.go": swap("app", "app_test")}),
    "a module is renamed": (OTHERS, {"go.mod": swap("app", "other")}),
    "a rule ignores a file": (
        {**PYTHON, ".graphifyignore": "x\n"},
        {".graphifyignore": swap("x", "cart.py")},
    ),
    "a file grows past the limit": (
        PYTHON,
        {"pkg/money.py": lambda text: text + "#" * limits.PARSED_FILE_BYTES},
    ),
}


@pytest.fixture
def play(make_repo):
    def play(files, edits):
        """For each edit: whether its build stopped early, and whether the graph changed."""
        repo = make_repo(files)
        previous, _ = built(repo)
        for edit in edits:
            texts = {path: (repo.root / path).read_text() for path in edit}
            repo.commit({path: change(texts[path]) for path, change in edit.items()})
            graph, stopped = built(repo)
            assert graph == built_plainly(repo)
            yield stopped, graph != previous
            previous = graph

    return play


@pytest.mark.parametrize("case", TAKEN)
def test_stops_early_after(case, play):
    files, edits = TAKEN[case]
    assert [stopped for stopped, _ in play(files, edits)] == [True] * len(edits)


@pytest.mark.parametrize("case", REFUSED)
def test_resolves_after(case, play):
    files, edit = REFUSED[case]
    assert list(play(files, [edit])) == [(False, True)]


def test_a_revision_publishes_the_bytes_of_a_fresh_clone(make_repo, cli, tmp_path):
    repo = make_repo(PYTHON)
    cli(repo, "sync")
    repo.commit({"pkg/cart.py": down(5)(PYTHON["pkg/cart.py"])})
    assert built(repo)[1]
    clone = repo.clone(tmp_path / "clone")
    for each in (repo, clone):
        cli(each, "sync")
    published = [(each.root / "graphify-out/graph.json").read_bytes() for each in (repo, clone)]
    assert published[0] == published[1]


def test_without_the_memo_the_tree_is_resolved(make_repo):
    repo = make_repo(PYTHON)
    built(repo)
    with Workspace.open(repo.root) as ws:
        for file in ws.store.memo.iterdir():
            file.unlink()
    repo.commit({"pkg/cart.py": down()(PYTHON["pkg/cart.py"])})
    assert built(repo) == (built_plainly(repo), False)


def test_a_base_that_is_evicted_during_the_build_is_done_without(make_repo, monkeypatch):
    repo = make_repo(PYTHON)
    built(repo)
    repo.commit({"pkg/cart.py": down()(PYTHON["pkg/cart.py"])})
    expected, build = built_plainly(repo), builder.build

    def build_and_evict(tree, **options):
        result = build(tree, **options)
        with Workspace.open(repo.root) as other:
            other.store.drop(other.store.keys())
        return result

    monkeypatch.setattr(builder, "build", build_and_evict)
    assert built(repo) == (expected, False)

"""Dependents, with their chains and evidence, and the other parts of a report."""

import pytest

from freshgraph.impact import dependents as affected
from tests.support.change import dependents, mutate, project, replace
from tests.support.repos import BASIC

# Each project, and every row that changing EDIT gives: name, depth, relation and evidence.
CASES = {
    "aliases, and no match on a name alone": (
        """
        --- a.py
        def work(): return "EDIT"
        --- b.py
        from a import work as job
        --- c.py
        from b import job
        def first(): return job()
        def second(): return first()
        --- d.py
        def work(): return 1
        def own(thing): return work() + thing.work()
        """,
        {"first 1 calls resolved", "second 2 calls resolved"},
    ),
    "overrides, bases and siblings": (
        """
        --- a.py
        class Base:
            def run(self): return 1
            def go(self): return self.run()
        class Mine(Base):
            def run(self): return "EDIT"
        class Heir(Mine):
            def run(self): return 2
        class Sibling(Base):
            def other(self): return self.run()
        def unknown(thing): return thing.run()
        """,
        {"Base.go 1 calls inferred", "Heir.run 1 overrides resolved"},
    ),
    "a name that can mean one thing only": (
        """
        --- a.py
        class Cart:
            def total_price(self): return "EDIT"
        def show(cart): return cart.total_price()
        def page(): return show(None)
        """,
        {"show 1 calls name", "page 2 calls name"},
    ),
    "a name that two classes have": (
        """
        --- a.py
        class Cart:
            def total_price(self): return "EDIT"
        class Bill:
            def total_price(self): return 1
        def show(cart): return cart.total_price()
        """,
        set(),
    ),
    "a constructor": (
        """
        --- a.py
        class Base:
            def __init__(self): self.a = "EDIT"
        class Plain(Base): pass
        class Own(Base):
            def __init__(self): super().__init__()
        def make(): return Plain()
        def check(thing): return isinstance(thing, Base)
        """,
        {"make 1 calls resolved", "Own.__init__ 1 calls resolved"},
    ),
    "a class, where an annotation leads no further": (
        """
        --- a.py
        class Base(EDIT): pass
        class Child(Base): pass
        def typed(thing: Base): return 1
        def caller(): return typed(None)
        """,
        {"Child 1 inherits resolved", "typed 1 names resolved"},
    ),
    "an import": (
        """
        --- a.py
        from EDIT import load
        def read(): return load()
        --- b.py
        from a import load
        import a
        def other(): return a.load()
        """,
        {"read 1 calls resolved", "<module> 1 imports resolved", "other 1 calls resolved"},
    ),
    "code of a module": (
        """
        --- pkg/__init__.py
        print("EDIT")
        --- pkg/a.py
        def late():
            from . import thing
        """,
        {"late 1 imports resolved"},
    ),
    "a default export kept in a field": (
        """
        --- path.ts
        export default function getPath() { return 'EDIT' }
        --- app.ts
        import find from './path'
        export class App {
          constructor() { this.find = find }
          #dispatch() { return this.find() }
          fetch() { return this.#dispatch() }
        }
        export const make = () => new App()
        """,
        {
            "App.constructor 1 stores resolved",
            "App.#dispatch 1 calls inferred",
            "App.fetch 2 calls inferred",
        },
    ),
    "a go interface": (
        """
        --- a.go
        package a
        type Runner interface { Run() string }
        type Other interface { Run() string; Stop() }
        type Job struct{}
        func (Job) Run() string { return "EDIT" }
        func Start(r Runner) { r.Run() }
        func Never(o Other) { o.Run() }
        """,
        {"Start 1 calls inferred"},
    ),
    "a rust function named as its module": (
        """
        --- Cargo.toml
        [package]
        name = "m"
        --- src/lib.rs
        mod parse;
        pub use crate::parse::parse;
        pub fn first() { crate::parse(); }
        pub fn second() { crate::parse::lookup(); }
        --- src/parse.rs
        pub fn parse() -> &'static str { "EDIT" }
        pub fn lookup() {}
        """,
        {"first 1 calls resolved"},
    ),
    "java": (
        """
        --- a/Work.java
        package a;
        public class Work { public String run() { return "EDIT"; } }
        --- a/Main.java
        package a;
        class Main { void start() { new Work().run(); } }
        """,
        {"Main.start 1 calls resolved"},
    ),
}


def rows(report):
    keys = ("name", "depth", "relation", "evidence")
    return {" ".join(str(row[key]) for key in keys) for row in report["affected"]}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=list(CASES))
def test_dependents(cli, make_repo, text, expected):
    repo = make_repo(project(text))
    mutate(repo)
    assert rows(cli(repo, "affected", "--json").json) == expected


CHAIN = {**BASIC, "c.py": "from b import g\ndef h(): return g()\ndef i(): return h()\n"}


def test_depth_and_chain(cli, make_repo, monkeypatch):
    repo = make_repo(CHAIN)
    replace(repo, "a.py", "1", "2")
    report = cli(repo, "affected", "--json").json
    assert dependents(report)["c.py", "i"]["via"] == ["c.py::h", "b.py::g", "a.py::f"]
    assert len(cli(repo, "affected", "--json", "--depth", "2").json["affected"]) == 2
    monkeypatch.setattr(affected, "MOST_ROWS", 0)
    report = cli(repo, "affected", "--json").json
    assert (len(report["affected"]), "for 1 step only" in report["notes"][0]) == (1, True)


def test_a_touched_caller_is_no_dependent(cli, make_repo):
    repo = make_repo(CHAIN)
    replace(repo, "a.py", "1", "2")
    replace(repo, "b.py", "f()", "f() + 1")
    report = cli(repo, "affected", "--json").json
    assert [row["callers"] for row in report["changed"]] == [[], ["c.py::h"]]


def test_the_users_of_a_renamed_symbol_come_from_the_base(cli, repo):
    replace(repo, "a.py", "def f", "def renamed")
    replace(repo, "b.py", "\n\n", "\n\n\n\n")
    assert dependents(cli(repo, "affected", "--json").json)["b.py", "g"]["line"] == 7


def test_documents(cli, make_repo):
    files = project("""
        --- app.py
        def load_key(): return 1
        class Session:
            def save(self): return 1
        --- guide.md
        # Keys
        Call `load_key`, and `load_key` again. Then `save` your work, or `other.load_key`.
        --- api.rst
        Use
        :meth:`~app.Session.save`.
        --- CHANGELOG.md
        Added `load_key`.
    """)
    report = cli(make_repo(files), "affected", "load_key", "save", "--json").json
    found = [(row["path"], row["line"], row["via"]) for row in report["affected"]]
    assert found == [
        ("api.rst", 2, ["app.py::Session.save"]),
        ("guide.md", 2, ["app.py::load_key"]),
    ]


def test_new_dependencies_and_cycles(cli, make_repo):
    files = {"core/a.py": "", "core/b.py": "import util.c\n", "util/c.py": "", "util/d.py": ""}
    repo = make_repo({**files, "ui/e.py": "import core.a\n"})
    repo.write({"core/a.py": "import util.d\nimport ui.e\n"})
    repo.write({"util/c.py": "def late():\n    import core.b\n"})
    report = cli(repo, "affected", "--json").json
    assert report["dependencies"] == [
        {"source": "core", "target": "ui", "path": "core/a.py", "line": 2},
        {"source": "util", "target": "core", "path": "util/c.py", "line": 2},
    ]
    assert report["cycles"] == [["core/a.py", "ui/e.py", "core/a.py"]]


def test_unknown(cli, repo):
    repo.write(dict.fromkeys(["Gemfile.lock", "a.csv", "tox.ini", "a.bin", "a.rst"], "1\n"))
    repo.write({"a.py": "def f(:\n"})
    found = {row["path"]: row["reason"] for row in cli(repo, "affected", "--json").json["unknown"]}
    assert found == {
        "a.bin": "no parser for this kind of file",
        "a.csv": "a data file",
        "a.py": "syntax error at line 1",
        "a.rst": "a document with no parser",
        "tox.ini": "a settings file",
        "Gemfile.lock": "a lock file",
    }


BY_GRAPH = project("""
    --- a.c
    int leaf(void) { return 1; }
    int branch(void) { return leaf(); }
    --- b.c
    int branch(void);
    int trunk(void) { return branch(); }
    --- other.rb
    def apart; leaf; end
""")


def test_a_basic_language_follows_the_graph_of_head(cli, own_store, make_repo):
    repo = make_repo(BY_GRAPH)
    replace(repo, "a.c", "return 1", "return 2")
    replace(repo, "other.rb", "def", "\ndef")
    report = cli(repo, "affected", "--json").json
    assert report["levels"] == {"c": "basic"}
    assert {key: row["depth"] for key, row in dependents(report).items()} == {
        ("a.c", "branch"): 1,
        ("b.c", "trunk"): 2,
    }
    with repo.workspace() as ws:
        assert ws.store.keys() == [ws.key(ws.head())]

import pytest

from freshgraph.impact.broken.check import find_breaks
from freshgraph.impact.broken.staged import check_staged
from freshgraph.index.code_index import CodeIndex
from tests.support.repos import BASIC

F = "def f():\n    return 1\n"
CLASS = "class A:\n    def m(self): ...\n"
EMPTY = "class A:\n    pass\n"
SHIM = "def __getattr__(n):\n import w\n if n in {'%s', 'z'}: return 1\n raise AttributeError(n)\n"
CALL = "from a import A\nA().m()\n"
GO = {
    "go.mod": "module x.org/m\n",
    "p/a.go": "package p\nfunc F() {}\ntype T struct{ N int }\nfunc (T) M() {}\n",
}
GO_USER = 'package main\nimport "x.org/m/p"\nfunc main() {\n%s\n}\n'
RUST = {"Cargo.toml": '[package]\nname = "c"\n', "src/lib.rs": "pub mod a;\nmod b;\n"}
STRUCT = "pub struct S;\nimpl S { pub fn new() -> Self { S } pub fn m(&self) {} }\n"
NO_METHOD = STRUCT.replace("pub fn m(&self) {}", "")
JAVA = "package p;\npublic class A { public static void m() {} }\n"
NO_M = "package p;\npublic class A {}\n"

# Each case: the files before, the edit, and where something breaks.
BREAKS = {
    "python import": (BASIC, {"a.py": ""}, "b.py:1 f"),
    "python file": (BASIC, {"a.py": None}, "b.py:1 f"),
    "python module attribute": (
        {"a.py": F, "b.py": "import a as z\n\nz.f()\n"},
        {"a.py": ""},
        "b.py:3 f",
    ),
    "python own file": ({"a.py": F + "f()\n"}, {"a.py": "f()\n"}, "a.py:1 f"),
    "python star": ({"a.py": F, "b.py": "from a import *\nf()\n"}, {"a.py": ""}, "b.py:2 f"),
    "python star dropped": (
        {"a.py": F, "b.py": "from a import *\nf()\n"},
        {"b.py": "f()\n"},
        "b.py:1 f",
    ),
    "python import dropped": ({"a.py": "import os\nos.sep\n"}, {"a.py": "os.sep\n"}, "a.py:1 os"),
    "python __all__": (
        {"a.py": "__all__ = ['f']\n" + F},
        {"a.py": "__all__ = ['f']\n"},
        "a.py:1 f",
    ),
    "python method": ({"a.py": CLASS, "b.py": CALL}, {"a.py": EMPTY}, "b.py:2 A.m"),
    "python method of a dict": (
        {"a.py": CLASS.replace("A:", "A(dict):"), "b.py": CALL},
        {"a.py": EMPTY.replace("A:", "A(dict):")},
        "b.py:2 A.m",
    ),
    "python base dropped": (
        {"a.py": CLASS, "b.py": "from a import A\nclass B(A):\n  def n(self): self.m()\n"},
        {"b.py": "class B:\n  def n(self): self.m()\n"},
        "b.py:2 A.m",
    ),
    "python namespace": ({"n/a.py": F, "b.py": "from n import a\n"}, {"n/a.py": None}, "b.py:1 a"),
    "python shim for another name": (BASIC, {"a.py": SHIM % "old"}, "b.py:1 f"),
    "python new user": ({"a.py": F}, {"a.py": "", "n.py": "from a import f\n"}, "n.py:1 f"),
    "python submodule": (
        {"src/p/__init__.py": "", "src/p/a.py": F, "tests/t.py": "from p import a\nimport p.a\n"},
        {"src/p/a.py": None},
        "tests/t.py:1 a, tests/t.py:2 p.a",
    ),
    "python re-export breaks once": (
        {"p/__init__.py": "from .a import f\n", "p/a.py": F, "b.py": "from p import f\n"},
        {"p/a.py": ""},
        "p/__init__.py:1 f",
    ),
    "python re-export dropped": (
        {"p/__init__.py": "from .a import f\n", "p/a.py": F, "b.py": "from p import f\n"},
        {"p/__init__.py": ""},
        "b.py:1 f",
    ),
    "python importer moved": (
        {"p/__init__.py": "", "p/a.py": F, "p/b.py": "from .a import f\n"},
        {"p/b.py": None, "p/q/b.py": "from .a import f\n"},
        "p/q/b.py:1 f",
    ),
    "script import": (
        {"a.ts": "export const f = 1", "b.ts": "import {\n f } from './a'"},
        {"a.ts": "const f = 1"},
        "b.ts:2 f",
    ),
    "script default": (
        {"a.ts": "export default function f() {}", "b.ts": "import g from './a'"},
        {"a.ts": "export function f() {}"},
        "b.ts:1 f",
    ),
    "script star": (
        {
            "a.ts": "export const f = 1",
            "i.ts": "export * from './a'",
            "b.ts": "import * as i from './i'\ni.f",
        },
        {"a.ts": "export {}"},
        "b.ts:2 f",
    ),
    "script folder": (
        {"my-lib/index.ts": "export const f = 1", "b.ts": "import './my-lib'"},
        {"my-lib/index.ts": None},
        "b.ts:1 ./my-lib",
    ),
    "script stylesheet": (
        {"a.css": "p {}", "b.js": "import './a.css'"},
        {"a.css": None},
        "b.js:1 ./a.css",
    ),
    "script require": (
        {"a.js": "module.exports = { f() {}, g() {} }", "b.js": "const { f } = require('./a')"},
        {"a.js": "module.exports = { g() {} }"},
        "b.js:1 f",
    ),
    "script this": (
        {"a.ts": "class A {\n m() {}\n n() { this.m() } }"},
        {"a.ts": "class A {\n n() { this.m() } }"},
        "a.ts:2 A.m",
    ),
    "script export list": (
        {"a.ts": "function f() {}\nexport { f }"},
        {"a.ts": "export { f }"},
        "a.ts:1 f",
    ),
    "go package": ({**GO, "m.go": GO_USER % "p.F()"}, {"p/a.go": "package p\n"}, "m.go:4 F"),
    "go sibling": ({**GO, "p/b.go": "package p\nvar _ = F\n"}, {"p/a.go": None}, "p/b.go:2 F"),
    "go folder": ({**GO, "m.go": GO_USER % "p.F()"}, {"p/a.go": None}, "m.go:2 x.org/m/p"),
    "go members": (
        {**GO, "m.go": GO_USER % "t := p.T{N: 1}\nt.M()"},
        {"p/a.go": "package p\ntype T struct{}\n"},
        "m.go:4 T.N, m.go:5 T.M",
    ),
    "rust use": (
        {**RUST, "src/a.rs": "pub fn f() {}", "src/b.rs": "use crate::a::f;"},
        {"src/a.rs": ""},
        "src/b.rs:1 f",
    ),
    "rust path in a macro": (
        {**RUST, "src/a.rs": "pub fn f() {}", "tests/t.rs": "fn t() { assert!(c::a::f()); }"},
        {"src/a.rs": ""},
        "tests/t.rs:1 f",
    ),
    "rust file": ({**RUST, "src/a.rs": "", "src/b.rs": ""}, {"src/a.rs": None}, "src/lib.rs:1 a"),
    "rust mod": (
        {**RUST, "src/a.rs": "pub fn f() {}", "src/b.rs": "use crate::a::f;"},
        {"src/a.rs": None, "src/lib.rs": "mod b;"},
        "src/b.rs:1 a",
    ),
    "rust method": (
        {**RUST, "src/a.rs": STRUCT, "src/b.rs": "use super::a::S;\nfn g() { S::new().m() }"},
        {"src/a.rs": NO_METHOD},
        "src/b.rs:2 S.m",
    ),
    "rust test module": (
        {"lib.rs": "fn f() {}\nmod tests { use super::*; fn t() { f() } }"},
        {"lib.rs": "mod tests { use super::*; fn t() { f() } }"},
        "lib.rs:1 f",
    ),
    "java import": (
        {"p/A.java": JAVA, "q/B.java": "package q;\nimport p.A;"},
        {"p/A.java": None},
        "q/B.java:2 A",
    ),
    "java static import": (
        {"p/A.java": JAVA, "q/B.java": "package q;\nimport static p.A.m;"},
        {"p/A.java": NO_M},
        "q/B.java:2 A.m",
    ),
    "java same package": (
        {"p/A.java": JAVA, "p/B.java": "package p;\nclass B { A a; }"},
        {"p/A.java": None},
        "p/B.java:2 A",
    ),
    "java small interface": (
        {"p/A.java": JAVA, "p/B.java": "package p;\nclass B { void n() { A.m(); } }"},
        {"p/A.java": NO_M.replace("A", "A implements Runnable")},
        "p/B.java:2 A.m",
    ),
    "java inherited": (
        {"p/A.java": JAVA, "p/B.java": "package p;\nclass B extends A { void n() { m(); } }"},
        {"p/A.java": NO_M},
        "p/B.java:2 A.m",
    ),
}

HARMLESS = {
    "re-export": (BASIC, {"a.py": "from z import f\n", "z.py": F}),
    "alias": (BASIC, {"a.py": "def h(): ...\nf = h\n"}),
    "star": (BASIC, {"a.py": "from z import *\n", "z.py": F}),
    "foreign star": (BASIC, {"a.py": "from numpy import *\n"}),
    "module __getattr__": (BASIC, {"a.py": "def __getattr__(name): ...\n"}),
    "shim for that name": (BASIC, {"a.py": SHIM % "f"}),
    "shim with an else": (BASIC, {"a.py": SHIM.replace(" raise", " else: return 2\n raise") % "x"}),
    "set by a loop": (BASIC, {"a.py": "for f in [len]: pass\n"}),
    "set from outside": (BASIC, {"a.py": "", "z.py": "import a\na.f = len\n"}),
    "set by setattr": (BASIC, {"a.py": "", "z.py": "import a\nsetattr(a, 'f', len)\n"}),
    "now a package": (BASIC, {"a.py": None, "a/__init__.py": F}),
    "now compiled": (BASIC, {"a.py": None, "a.pyx": F}),
    "now generated": (BASIC, {"a.py": None, ".gitignore": "/a.py\n"}),
    "now a dependency": (BASIC, {"a.py": None, "requirements.txt": "A==1.0\n"}),
    "syntax error": (BASIC, {"a.py": "def f(:\n"}),
    "user mended": (BASIC, {"a.py": None, "b.py": "def g(): ...\n"}),
    "broken before": (
        {"a.py": F, "b.py": "from a import x\n"},
        {"a.py": "", "b.py": "from a import x\n#\n"},
    ),
    "guarded": (
        {"a.py": F, "b.py": "try:\n from a import f\nexcept ImportError:\n f = 0\n"},
        {"a.py": ""},
    ),
    "hasattr": ({"a.py": F, "b.py": "import a\nif hasattr(a, 'f'): a.f()\n"}, {"a.py": ""}),
    "expected to raise": (
        {"a.py": F, "b.py": "import a\nwith raises(AttributeError): a.f\n"},
        {"a.py": ""},
    ),
    "namesakes": ({"a.py": F, "b.py": F + "f()\ndef g(x, a): x.f(); a.f()\n"}, {"a.py": ""}),
    "parameter": ({"a.py": F + "def g(f): f()\n"}, {"a.py": "def g(f): f()\n"}),
    "builtin": ({"a.py": "def zip(): ...\nzip()\n"}, {"a.py": "zip()\n"}),
    "standard library": ({"json.py": "", "b.py": "import json\n"}, {"json.py": None}),
    "inherited": (
        {"a.py": CLASS, "b.py": CALL},
        {"a.py": CLASS.replace("A", "B") + "class A(B): ...\n"},
    ),
    "foreign base": ({"a.py": CLASS, "b.py": CALL}, {"a.py": "import x\nclass A(x.B): ...\n"}),
    "now a field": (
        {"a.py": CLASS, "b.py": CALL},
        {"a.py": "class A:\n def i(self): self.m = len\n"},
    ),
    "class __getattr__": (
        {"a.py": CLASS, "b.py": CALL},
        {"a.py": CLASS.replace(" m(", " __getattr__(")},
    ),
    "pushed down": (
        {"a.py": CLASS + "    def n(self): self.m()\n"},
        {"a.py": "class A:\n def n(self): self.m()\nclass B(A):\n def m(self): 1\n"},
    ),
    "script re-export": (
        {"a.ts": "export const f = 1", "b.ts": "import { f } from './a'"},
        {"a.ts": None, "a/index.ts": "export { g as f } from '../z'", "z.ts": "export const g = 1"},
    ),
    "script foreign star": (
        {"a.ts": "export const f = 1", "b.ts": "import { f } from './a'"},
        {"a.ts": "export * from 'x'"},
    ),
    "script polyfill": ({"a.ts": "function fetch() {}\nfetch()"}, {"a.ts": "fetch()"}),
    "script ambient": (
        {"a.ts": "function f() {}\nf()"},
        {"a.ts": "f()", "g.d.ts": "declare function f(): void"},
    ),
    "script merged": (
        {"a.ts": "class A { m() {}\n n() { this.m() } }"},
        {"a.ts": "class A { n() { this.m() } }\nA.prototype.m = function () {}"},
    ),
    "go other file": ({**GO, "m.go": GO_USER % "p.F()"}, {"p/a.go": None, "p/z.go": GO["p/a.go"]}),
    "go builtin": (
        {"a.go": "package a\nfunc min() {}\nvar x = min()"},
        {"a.go": "package a\nvar x = min()"},
    ),
    "go shadowed": ({**GO, "m.go": GO_USER % "p := q()\np.F()"}, {"p/a.go": "package p\n"}),
    "go embedded": (
        {**GO, "m.go": GO_USER % "p.T{}.M()"},
        {"p/a.go": "package p\ntype T struct{ B }\ntype B int\nfunc (B) M() {}\n"},
    ),
    "go now a dependency": (
        {**GO, "m.go": GO_USER % "p.F()"},
        {"p/a.go": None, "go.mod": "module x.org/m\nrequire x.org/m/p v1.0.0\n"},
    ),
    "rust pub use": (
        {**RUST, "src/a.rs": "pub fn f() {}", "src/b.rs": "use crate::a::f;"},
        {"src/a.rs": "mod i { pub fn f() {} }\npub use i::*;"},
    ),
    "rust macro": (
        {**RUST, "src/a.rs": "pub fn f() {}", "src/b.rs": "use crate::a::f;"},
        {"src/a.rs": "make!(f);"},
    ),
    "rust trait": (
        {**RUST, "src/a.rs": STRUCT, "src/b.rs": "use super::a::*;\nfn g() { S::new().m() }"},
        {"src/a.rs": NO_METHOD + "pub trait T { fn m(&self) {} }\nimpl<X> T for X {}"},
    ),
    "rust deref": (
        {**RUST, "src/a.rs": STRUCT, "src/b.rs": "use super::a::S;\nfn g() { S::new().m() }"},
        {"src/a.rs": NO_METHOD + "impl std::ops::Deref for S {}"},
    ),
    "rust nested": (
        {"lib.rs": "fn f() {}\nfn g() { f() }"},
        {"lib.rs": "fn g() { f(); fn f() {} }"},
    ),
    "rust macro_use": (
        {"lib.rs": "macro_rules! m { () => {} }\nfn g() { m!() }"},
        {"lib.rs": "#[macro_use] extern crate x;\nfn g() { m!() }"},
    ),
    "java overload": (
        {"p/A.java": JAVA, "p/B.java": "package p;\nclass B { void n() { A.m(); } }"},
        {"p/A.java": JAVA.replace("m()", "m(int... a)")},
    ),
    "java foreign base": (
        {"p/A.java": JAVA, "p/B.java": "package p;\nclass B { void n() { A.m(); } }"},
        {"p/A.java": NO_M.replace("A", "A extends x.Y")},
    ),
    "java lombok": (
        {"p/A.java": JAVA, "p/B.java": "package p;\nclass B { void n(A a) { a.m(); } }"},
        {"p/A.java": "package p;\nimport lombok.Data;\n@Data public class A {}"},
    ),
    "java now a dependency": (
        {"p/A.java": JAVA, "q/B.java": "package q;\nimport p.A;"},
        {"p/A.java": None, "pom.xml": "<artifactId>lib</artifactId>"},
    ),
}


def staged(ws):
    breaks, unchecked = check_staged(ws)
    return breaks.broken, unchecked


@pytest.fixture
def check(make_repo):
    def run(before, after):
        repo = make_repo(before)
        repo.write(after)
        with repo.workspace() as ws:
            base = CodeIndex(ws, ws.head())
            found = find_breaks(base, CodeIndex(ws, ws.worktree(), base)).broken
            repo.git("add", "-A")
            assert staged(ws)[0] == found
            return found

    return run


@pytest.mark.parametrize("case", BREAKS)
def test_a_break_is_found_at_its_line(check, case):
    before, after, expected = BREAKS[case]
    assert (
        ", ".join(f"{row.path}:{row.line} {row.name}" for row in check(before, after)) == expected
    )


@pytest.mark.parametrize("case", HARMLESS)
def test_what_may_still_work_is_no_break(check, case):
    assert check(*HARMLESS[case]) == []


@pytest.mark.parametrize(
    ("after", "fate"),
    [
        ({"a.py": ""}, "`f` was removed"),
        ({"a.py": None}, "`a.py` was removed"),
        ({"a.py": F.replace("f()", "h()")}, "`f` was renamed `h`"),
        ({"a.py": "", "z.py": F}, "`f` moved to `z.py`"),
        ({"a.py": None, "z.py": F}, "`a.py` moved to `z.py`"),
    ],
)
def test_the_reason_says_what_became_of_it(check, after, fate):
    assert [row.reason for row in check(BASIC, after)] == [
        f"{fate}, but `b.py:1` still imports it."
    ]


def test_the_staged_check_sees_only_the_index_and_builds_nothing(repo, own_store):
    repo.write({"a.py": "", "odd.py": "def (:\n"})
    with repo.workspace() as ws:
        assert staged(ws) == ([], [])
        repo.git("add", "-A")
        repo.write({"a.py": F})
        found, unchecked = staged(ws)
        assert [(row.path, row.line) for row in found] == [("b.py", 1)]
        assert [(row.path, row.reason) for row in unchecked] == [
            ("odd.py", "syntax error at line 1")
        ]
        assert not list(ws.store.keys())


@pytest.mark.parametrize(("text", "listed"), [(F + "def more(): ...\n", False), ("", True)])
def test_the_staged_check_lists_the_tree_only_after_a_loss(
    repo, tmp_path, monkeypatch, text, listed
):
    repo.write({"a.py": text})
    repo.git("add", "-A")
    monkeypatch.setenv("GIT_TRACE", str(trace := tmp_path / "trace"))
    with repo.workspace() as ws:
        assert bool(staged(ws)[0]) == listed
    assert ("ls-tree" in trace.read_text()) == listed


def test_the_staged_check_gives_the_same_after_a_build(repo, cli):
    cli(repo, "sync")
    repo.git("rm", "-q", "a.py")
    with repo.workspace() as ws:
        assert [(row.path, row.line) for row in staged(ws)[0]] == [("b.py", 1)]


def test_the_staged_check_fetches_nothing_in_a_partial_clone(make_repo, tmp_path, own_store):
    origin = make_repo({**BASIC, "far/c.py": "from a import f as far\n"})
    origin.git("config", "uploadpack.allowFilter", "true")
    clone = origin.clone(tmp_path / "clone", "--filter=blob:none", "--sparse")
    clone.git("rm", "-q", "a.py")
    with clone.workspace() as ws:
        found, unchecked = staged(ws)
    assert [row.path for row in found] == ["b.py"]
    assert [row.reason for row in unchecked] == ["this partial clone lacks 1 of the source files"]
    assert "?" in clone.git("rev-list", "--objects", "--missing=print", "HEAD")

import pytest

from freshgraph.impact.changes.rows import changes
from freshgraph.index.code_index import CodeIndex

BODY = "    return load(path, mode).parse(strict).result\n"
PARSE = "def parse(path):\n" + BODY
CLASS = """\
class A:
    size = 1

    def f(self):
        return 1

    def g(self):
        return 2
"""


@pytest.fixture
def edits(make_repo):
    def run(before, after):
        repo = make_repo({"README": "", **before})
        repo.write(after)
        with repo.workspace() as ws:
            base = CodeIndex(ws, ws.head())
            return changes(base, CodeIndex(ws, ws.worktree(), base))

    return run


def rows(found):
    return [
        " ".join(filter(None, (e.row.change, e.row.name, e.row.how, "!" * e.row.breaks_api)))
        for e in found
        if e.shown
    ]


# A row reads: change, name, how, and "!" if it breaks the public API.
@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("a.py", CLASS, CLASS.replace("2", "3"), "body A.g"),
        ("a.py", CLASS, CLASS.replace("    ", "\t").replace("\n", "\r\n"), ""),
        ("a.py", CLASS, CLASS.replace("n 2", "n 2  # two"), "docs A.g"),
        ("a.py", CLASS, CLASS.replace("A:", 'A:\n    """Doc."""'), "docs A"),
        ("a.py", CLASS, CLASS.replace("size = 1", "size = 2"), "body A.size value 1 → 2"),
        ("a.py", CLASS, CLASS.replace("A:", "B:"), "renamed B same body !"),
        ("a.py", CLASS, CLASS.replace("A:", "A(B):"), "signature A now extends `B`"),
        ("a.py", CLASS, CLASS.replace("def g", "def h"), "renamed A.h same body !"),
        ("a.py", CLASS, CLASS + "    h = g\n", "added A.h"),
        ("a.py", CLASS, "", "removed A !"),
        ("a.py", "class A(x.B):\n def f(s): super().f()", "class A(x.B): pass", "removed A.f"),
        ("a.py", "class A(x.B):\n def f(s): 1", "class A(x.B): pass", "removed A.f !"),
        ("a.py", "X = 1", "def __getattr__(n): n == 'X'", "removed X & added __getattr__"),
        (
            "a.ts",
            "const a=1, b=2\nexport {a as c}",
            "const a=1, b=2\nexport {b as c}",
            "body c now exports `b`",
        ),
        (
            "a.ts",
            "function f(a: A) {}",
            f"function f(a: {'B' * 50}) {{}}",
            "signature f type of `a` changed",
        ),
        (
            "a.py",
            "from a import x",
            "from a import y as x",
            "body x now `y` from `a`, was from `a`",
        ),
        (
            "a.py",
            "class A:\n a: int\n b: int",
            "class A:\n b: int\n a: int",
            "body A fields reordered",
        ),
        ("a.py", "def f(): return f()", "def g(): return g()", "renamed g same body !"),
        ("a.py", "def f(): 1", "def g(): 1\nf = g", "signature f function → variable ! & added g"),
        ("a.py", "def _f(): 1", "def g(): 2", "removed _f & added g"),
        (
            "a.py",
            PARSE,
            PARSE.replace("def parse", "def read")[:-1] + ".x",
            "renamed read body changed !",
        ),
        ("a.py", "A = 1\nB = 2\nC = 3", "B = 2\nC = 3\nD = 1", "removed A ! & added D"),
        ("a.py", "def f(a): 1", "def f(a, ttl): 1", "signature f new required `ttl` !"),
        ("a.py", "def f(a): 1", "def f(a, b=1): 1", "signature f new optional `b`"),
        ("a.py", "def f(a=1): 1", "def f(b=2, a=1): 1", "signature f new optional `b` !"),
        ("a.py", "def f(c=302): 1", "def f(c=303): 1", "signature f default `c` 302 → 303 !"),
        ("a.py", "def f(a, b): 1", "def f(a): 1", "signature f removed `b` !"),
        ("a.py", "def f(a): 1", "def f(b): 1", "signature f `a` renamed `b` !"),
        ("a.py", "def f(a, b): 1", "def f(b, a): 1", "signature f parameters reordered !"),
        ("a.py", "def f(a=1): 1", "def f(a): 1", "signature f `a` is now required !"),
        ("a.py", "def f(a): 1", "def f(*, a): 1", "signature f `a` is now keyword-only !"),
        ("a.py", "def f(a): 1", "def f(a: int): 1", "signature f type of `a` none → `int`"),
        ("a.py", "def f(): 1", "async def f(): 1", "signature f now async !"),
        ("a.py", "def f(): 1", "@cache\ndef f(): 1", "signature f new `@cache`"),
        ("a.py", "@r(1)\ndef f(): 1", "@r(2)\ndef f(): 1", "signature f `@r(1)` → `@r(2)`"),
        ("a.py", "@a\n@b\ndef f(): 1", "@b\n@a\ndef f(): 1", "signature f decorators reordered"),
        ("a.py", "@a\ndef f(): 1", "def f(): 1", "signature f removed `@a`"),
        ("a.py", "def f(): 1", "@overload\ndef f(a): 0\ndef f(): 1", "signature f new overload"),
        ("a.py", "x = 1", "x = 1\nx = 2", "body x"),
        ("a.py", "def f():\n def g(): 1", "def f():\n def g(): 2", "body f.g"),
        ("a.py", "def f():\n 1", "def f():\n def g(): 2\n 1", "body f"),
        ("a.py", "run(1)", "run(2)", "body <module>"),
        ("a.py", "import a", "import a\nimport b", "added b"),
        ("a.py", "from a import x", "from b import x", "body x now from `b`, was from `a`"),
        ("a.py", "def f(): 1", "import os\ndef f(): os.sep", "body f"),
        ("a.py", "import a", "if TYPE_CHECKING:\n import a", "body a now for types only"),
        (
            "a.py",
            "__all__ = ['f']\ndef f(): 1",
            "__all__ = []\ndef f(): 1",
            "signature f no longer exported !",
        ),
        ("a.ts", "export function f() {}", "function f() {}", "signature f no longer exported !"),
        (
            "a.ts",
            "export const f = (a: A) => 1",
            "export const f = (a?: A) => 1",
            "signature f `a` is now optional",
        ),
        (
            "a.ts",
            "export function f(a: A) {}",
            "export function f(a: A | B) {}",
            "signature f type of `a` `A` → `A | B`",
        ),
        (
            "a.ts",
            "export function f(): A {}",
            "export function f(): B {}",
            "signature f returns `A` → `B` !",
        ),
        (
            "a.ts",
            "function f<A>() {}",
            "function f<A, B>() {}",
            "signature f now with `B`",
        ),
        (
            "A.java",
            "public class A {}",
            "public final class A {}",
            "signature A now with `final` !",
        ),
        ("A.java", "final class A {}", "class A {}", "signature A now without `final`"),
        (
            "a.ts",
            "export class A { f() {} }",
            "export class A { private f() {} }",
            "signature A.f now private !",
        ),
        ("a.ts", "export { a } from 'x'", "export {} from 'x'", "removed a from `x` !"),
        ("a.ts", "it('x', () => { a() })", "it('x', () => { b() })", "body x"),
        (
            "a.go",
            "package a\nfunc F(a int) {}",
            "package a\nfunc F(a uint) {}",
            "signature F type of `a` `int` → `uint` !",
        ),
        (
            "a.go",
            "package a\ntype A struct{}\nfunc (a A) F() {}",
            "package a\ntype B struct{}\nfunc (a B) F() {}",
            "renamed B same body !",
        ),
        (
            "a.go",
            "package a\ntype I interface {\n}",
            "package a\ntype I interface {\nF()\n}",
            "added I.F !",
        ),
        ("a.go", "package a\n// F is.\nfunc F() {}", "package a\n// F was.\nfunc F() {}", "docs F"),
        ("lib.rs", "pub fn f() {}", "pub(crate) fn f() {}", "signature f no longer public !"),
        ("lib.rs", "struct A;", "#[derive(Eq)]\nstruct A;", "signature A new `#[derive(Eq)]`"),
        ("lib.rs", "struct A;", "struct A;\nimpl A { fn f() {} }", "added A.f"),
        ("lib.rs", "pub use a::B;", "use a::B;", "signature B no longer public !"),
        (
            "A.java",
            "public class A { public void f() {} public void f(int a) {} }",
            "public class A { public void f() {} }",
            "signature A.f removed overload !",
        ),
        (
            "A.java",
            "class A { A() {} void f() { a(); } }",
            "class B { B() {} void f() { a(); } }",
            "renamed B same body",
        ),
        ("a.rb", "def f\n  1\nend", "def f\n  2\nend", "body f"),
        ("a.md", "# A\ntext", "# A\nmore\n# B", "docs <module>"),
        ("a.md", "# A\none two", "# A\none\ntwo", ""),
        ("a.py", "def f(): 1", "x = " + "[" * 999 + "]" * 999, "body <module> could not be read"),
    ],
)
def test_rows_of_one_file(edits, path, before, after, expected):
    found = edits({path: before + "\n"}, {path: after + "\n"})
    assert sorted(rows(found)) == sorted(filter(None, expected.split(" & ")))


def test_a_move_says_where_from(edits):
    (edit,) = edits({"a.py": PARSE + "X = 1\n", "b.py": ""}, {"a.py": "X = 1\n", "b.py": PARSE})
    assert (edit.row.change, edit.row.path, edit.row.was) == ("moved", "b.py", "a.py::parse")
    assert (edit.before.path, edit.after.path, edit.row.breaks_api) == ("a.py", "b.py", True)


def test_a_move_that_leaves_an_import_behind_breaks_nothing(edits):
    found = edits({"a.py": PARSE, "b.py": ""}, {"a.py": "from b import parse\n", "b.py": PARSE})
    assert rows(found) == ["moved parse same body"]


def test_a_move_between_private_files_breaks_nothing(edits):
    before = {"p/__init__.py": "from ._a import parse\n", "p/_a.py": PARSE, "p/_b.py": ""}
    after = {"p/__init__.py": "from ._b import parse\n", "p/_a.py": "", "p/_b.py": PARSE}
    found = edits(before, after)
    assert [(e.row.change, e.row.public, e.row.breaks_api) for e in found] == [
        ("body", True, False),
        ("moved", True, False),
    ]


def test_a_move_inside_a_go_package_breaks_nothing(edits):
    function = "package a\nfunc F() { g() }\n"
    found = edits(
        {"a.go": function, "b.go": "package a\n"}, {"a.go": "package a\n", "b.go": function}
    )
    assert rows(found) == ["moved F same body"]


def test_a_method_pulled_up_is_still_there(edits):
    method = "    def f(self):\n    " + BODY
    before = f"class B:\n    x = 1\nclass A(B):\n    y = 1\n{method}"
    after = f"class B:\n    x = 1\n{method}class A(B):\n    y = 1\n"
    assert rows(edits({"a.py": before}, {"a.py": after})) == ["moved B.f same body"]


def test_a_renamed_file_moves_its_symbols_and_shows_their_edits(edits):
    found = edits({"a.py": CLASS}, {"a.py": None, "z.py": CLASS.replace("2", "3")})
    assert rows(found) == ["moved <module>", "moved A same body !", "body A.g"]
    assert {after.definition.name for _, after in found[1].inner} == {"A.size", "A.f", "A.g"}


def test_new_and_deleted_files_give_their_outermost_symbols(edits):
    found = edits(
        {"a.py": CLASS, "e.py": ""}, {"a.py": None, "e.py": None, "n.py": PARSE + "go()\n"}
    )
    assert rows(found) == ["removed A !", "removed <module>", "added <module>", "added parse"]
    assert len(found[0].inner) == 3


def test_the_first_changed_line_skips_comments_and_wrapping(edits):
    before = 'X = 1\ndef f():\n """Old."""\n a(1, 2)\n b()\n'
    after = 'X = 1\ndef f():\n """New."""\n # Why.\n a(\n  1,\n  2,\n )\n c()\n'
    (edit,) = edits({"a.py": before}, {"a.py": after})
    assert (edit.row.line, edit.line) == (2, 9)


def test_a_nested_function_is_walked_from_its_holder(edits):
    (edit,) = edits({"a.py": "def f():\n def g(): 1\n"}, {"a.py": "def f():\n def g(): 2\n"})
    assert (edit.row.name, edit.after.definition.name, edit.row.public) == ("f.g", "f", False)


def test_files_out_of_scope_give_no_row(edits):
    before = {"freshgraph.toml": 'scope = ["src"]\n', "a.py": "A = 1\n", "src/b.py": "B = 1\n"}
    (edit,) = edits(before, {"a.py": "A = 2\n", "src/b.py": "B = 2\n"})
    assert (edit.row.name, edit.row.kind) == ("B", "constant")


def test_a_syntax_error_does_not_read_as_a_removal(edits):
    found = edits({"a.py": "def f():\n  return 1\n"}, {"a.py": "x = (\ndef f[\n  return 1\n"})
    assert "body <module> could not be read in full" in rows(found)
    assert all(edit.row.change != "removed" for edit in found)

"""What holds for every language."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph import limits
from freshgraph.languages.registry import dialect_of, language_of, level_of, read_outline
from freshgraph.outline.codec import dumps, loads
from tests.outline import samples, test_basic

EVERY = {**samples.ALL, **{path: text for path, (text, _) in test_basic.SAMPLES.items()}}
FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}


def code(path, text):
    found = read_outline(path, text.encode())
    assert not found.problem
    return [(d.name, d.signature_hash, d.body_hash) for d in [found.module, *found.definitions]]


@pytest.mark.parametrize("path", samples.ALL)
@pytest.mark.parametrize("form", FORMS)
def test_an_unusual_form_gives_the_same_outline(path, form):
    text = samples.ALL[path]
    assert read_outline(path, FORMS[form](text)) == read_outline(path, text.encode())


@pytest.mark.parametrize("path", ["a.py", "a.rs", "A.java"])
def test_tabs_give_the_same_outline(path):
    text = samples.ALL[path]
    assert read_outline(path, text.replace("    ", "\t").encode()) == read_outline(
        path, text.encode()
    )


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.py",
            "def f(a, b='x'):\n  return g(a, b)",
            'def f(\n a,\n b = "x",\n):\n\treturn (g(a,b,))',
        ),
        ("a.py", "x = a + b + c, 'it\\'s'", 'x = ((a + b) + \\\n c, u"it\'s")'),
        ("a.py", "def f(): return 'ab'", "def f():\n    return ('a'  # c\n 'b')"),
        ("a.py", "import a\nimport b", "import b\nimport a"),
        ("a.py", "x: list[A] | None", "x: (\n list[A]\n | None\n)"),
        ("a.py", "match a:\n case A() | [*b] as c: d", "match a:\n case (A() | [*b] as c): d"),
        ("a.py", "for a in b: c", "for (\n a\n) in b: c"),
        ("a.py", "x = 1\n'One.'", "x = 1\n'Uno.'"),
        ("a.ts", "const f = x => g('a', [1, 2])", 'const f = (x) =>\n g("a", [1, 2,],);;'),
        (
            "a.ts",
            "type T = 'a' | 'b'; let o = {a: new A}",
            "type T =\n | 'a'\n | 'b'\nlet o = {'a': new A()}",
        ),
        ("a.ts", "interface I { a: A; b(): void }", "interface I {\n a: A,\n b(): void,\n}"),
        ("a.tsx", "const a = <p>one two</p>", "const a = (<p>\n one\n two\n</p>)"),
        (
            "a.go",
            "package a\nfunc f(a, b int) { g(a); h() }",
            "package a\nfunc f(\na int,\nb int,\n) {\ng(a)\nh()\n}",
        ),
        ("a.rs", "fn f() { g(|x| x, m!(a, b)) }", "fn f() {\n g(\n|x| { x },\n m!(a, b,),\n)\n}"),
        ("a.rs", "fn f() { match a { B => c(), } }", "fn f() { match a { B => { c() } } }"),
        (
            "A.java",
            "class A { int f() { return a+b; } }",
            "class A {\n int f()\n {\n return (a + b); // c\n } }",
        ),
    ],
)
def test_reformatting_changes_no_hash(path, before, after):
    assert code(path, before) == code(path, after)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "if a:\n  b()\n  c()", "if a:\n  b()\nc()"),
        ("a.py", "x = (a + b) * c", "x = a + b * c"),
        ("a.py", "x = a - (b - c)", "x = a - b - c"),
        ("a.py", "x = (a,)", "x = (a)"),
        ("a.py", "x = y[a,]", "x = y[a]"),
        ("a.py", "x = 'a b'", "x = 'a  b'"),
        ("a.py", "x = b'a'", "x = 'a'"),
        ("a.py", r'''x = r"\""''', r'''x = r"\\"'''),
        ("a.py", "x = f'{a}'", "x = f'{a!r}'"),
        ("a.py", "def f():\n  a()\n  b", "def f():\n  a\n  b()"),
        ("a.py", "def f():\n  import a", "def f():\n  import b"),
        ("a.py", "def f(*a): pass", "def f(**a): pass"),
        ("a.ts", "function f() { const [, b] = c }", "function f() { const [b] = c }"),
        ("a.ts", "x = a?.b", "x = a.b"),
        ("a.ts", "x = [a, , b]", "x = [a, b]"),
        ("a.ts", "const f = () => a", "const f = () => { a }"),
        ("a.ts", "function f() { let a }", "function f() { var a }"),
        ("a.ts", "for (a;;) {}", "for (;a;) {}"),
        ("a.ts", "import './a'; import './b'", "import './b'; import './a'"),
        ("a.go", "package a\nconst (\nA = iota\nB\n)", "package a\nconst (\nA = iota + 1\nB\n)"),
        ("a.go", "package a\nfunc (a A) f() {}", "package a\nfunc (a *A) f() {}"),
        ("a.go", "//go:build a\n\npackage a", "//go:build b\n\npackage a"),
        ("a.rs", "fn f() { a }", "fn f() { a; }"),
        ("a.rs", "fn f() { [a; 2] }", "fn f() { [a, 2] }"),
        (
            "A.java",
            "class A { void f() { for (;a();) {} } }",
            "class A { void f() { for (;;a()) {} } }",
        ),
    ],
)
def test_a_slight_change_of_meaning_changes_a_hash(path, before, after):
    assert code(path, before) != code(path, after)


@pytest.mark.parametrize("path", samples.ALL)
def test_no_word_can_change_unseen(path):
    def seen(text):
        found = read_outline(path, text.encode())
        rows = [(d.name, *d[12:15]) for d in [found.module, *found.definitions]]
        return rows, found.problem, found.imports, found.exports

    text = samples.ALL[path]
    whole = seen(text)
    unseen = [
        word[0]
        for word in re.finditer(r"\w+", text)
        if seen(text[: word.end()] + "9" + text[word.end() :]) == whole
    ]
    # A closing tag only repeats its opening one.
    assert unseen == {"a.jsx": ["Page", "Body"]}.get(path, [])


@given(st.sampled_from(sorted(EVERY)), st.data())
def test_damaged_files_still_give_a_sound_outline(path, data):
    text = EVERY[path]
    for _ in range(data.draw(st.integers(1, 6))):
        start = data.draw(st.integers(0, len(text)))
        end = start + data.draw(st.integers(0, 30))
        text = (
            text[:start] + data.draw(st.text("(){}[]<>,;:.=\"'`#@*\n aé", max_size=4)) + text[end:]
        )
    found = read_outline(path, text.encode())
    assert loads(dumps(found)) == found
    for each in found.definitions:
        assert 1 <= each.start <= each.line <= each.end <= text.count("\n") + 2
        assert all(use.name for use in each.uses)
        assert all(len(parameter) == 4 for parameter in each.parameters)
        assert isinstance(each.fields, dict)


@given(st.sampled_from(sorted(EVERY)), st.binary(max_size=200))
def test_any_bytes_give_an_outline(path, data):
    assert read_outline(path, data).language == dialect_of(path)


@pytest.mark.parametrize(
    ("path", "data", "problem"),
    [
        ("a.sql", b"select 1", "no parser for this kind of file"),
        ("a.py", b"#" * (limits.PARSED_FILE_BYTES + 1), "larger than 5 MiB"),
        ("a.py", b"x = " + b"[" * 5000 + b"]" * 5000, "nested more than 400 levels deep"),
        ("a.ts", b"let f = " + b"(" * 900 + b"1" + b")" * 900, "nested more than 400 levels deep"),
        ("a.ts", b"\x47\x40\0\x10\0\0\xb0\x0d".ljust(188, b"\xff") * 9, "not a text file"),
        ("a.ts", b"\0\0\0\x18ftypmp42\0\0\0\0" * 99, "not a text file"),
        (
            "a.py",
            b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
            "a Git LFS pointer",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(path, data, problem):
    found = read_outline(path, data)
    assert (found.level, found.problem, found.definitions, found.open) == (
        "none",
        problem,
        [],
        True,
    )


def test_a_syntax_error_has_its_line_and_spares_the_rest():
    found = read_outline("a.py", b"def good():\n    pass\n\nx = = 1\n")
    assert found.problem == "syntax error at line 4"
    assert found.definitions[0].name == "good"


def test_long_flat_code_is_not_nesting():
    union = "type Icon = " + " | ".join(f"'i{n}'" for n in range(2000))
    assert len(read_outline("a.ts", union.encode()).definitions[0].strings) == 2000
    assert not read_outline("a.py", b"x = " + b"a + " * 2000 + b"a").problem
    names = ", ".join(f"n{n}" for n in range(100))
    last = read_outline("a.ts", f"const [{names}] = make()".encode()).definitions[-1]
    assert (last.name, last.names) == ("n99", ["n0"])


def test_languages_go_by_extension():
    assert [dialect_of(p) for p in ("a/b.PY", "a.d.ts", "Makefile", "py")] == [
        "python",
        "typescript",
        None,
        None,
    ]
    assert [level_of(p) for p in ("a.go", "a.rb", "a.sql")] == ["full", "basic", "none"]
    assert {language_of(p).name for p in ("a.tsx", "a.mjs", "a.ts")} == {"javascript"}


@pytest.mark.parametrize("data", [b"", b"7", b"[1]", b"[99,1,2,3,4,5,[],[],[],[]]", b"[1,2,3,4,5]"])
def test_loads_refuses_what_is_no_outline(data):
    with pytest.raises(ValueError):
        loads(data)


def test_the_stored_form_is_json_and_loading_needs_no_parser():
    assert json.loads(dumps(read_outline("a.py", b"")))[:2] == [1, "python"]
    check = "import sys, freshgraph.outline; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_garbled_name_is_not_packed():
    found = read_outline("a.ts", b"class A { constructor(private readonly a | undefined) {} }")
    assert found.problem
    assert all(" " not in name for name in found.definitions[0].fields)

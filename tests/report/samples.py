"""Reports for the format tests."""

from hypothesis import strategies as st

from freshgraph.impact.model import (
    Affected,
    Blind,
    Broken,
    Changed,
    Dependency,
    EntryPoint,
    Owner,
    Package,
    Report,
    SelectedTest,
    Unknown,
    Unused,
    Upgrade,
)

BASE, HEAD = "b" * 40, "c" * 40
BLOB = "https://github.com/o/r/blob"
SAVE = "app/session.py::Session.save"


def links(commit, path, line):
    return f"{BLOB}/{commit}"


REPORT = Report(
    BASE,
    HEAD,
    changed=[
        Changed("parse", "app/text.py", 7, "moved", was="app/util.py::parse"),
        Changed(
            "Session.save",
            "app/session.py",
            40,
            "signature",
            how="new required `ttl`",
            public=True,
            breaks_api=True,
            callers=["app/views.py::login"],
            tests=["tests/test_login.py", "tests/test_cli.py"],
        ),
        Changed("load_key", "app/keys.py", 9, "removed", tests=["tests/test_cli.py"]),
    ],
    broken=[Broken("load_key", "app/cli.py", 3, "`load_key` was removed, but is still imported")],
    affected=[
        Affected("route", "app/urls.py", 5, 2, "name", ["app/views.py::login", SAVE], "calls"),
        Affected("login", "app/views.py", 12, 1, "resolved", [SAVE], "calls"),
    ],
    tests=[
        SelectedTest("tests/test_login.py", True, "calls `login`"),
        SelectedTest("tests/test_cli.py", False, "imports `app/cli.py`"),
    ],
    unknown=[Unknown("schema.sql", "no parser")],
    test_commands=[["pytest", "tests/test_login.py", "tests/test_cli.py"]],
    levels={"python": "full", "ruby": "basic"},
    dependencies=[Dependency("app", "lib", "app/text.py", 1)],
    cycles=[["app/a.py", "app/b.py", "app/a.py"]],
    owners=[Owner("@org/web", ["app/views.py"])],
    suspect=[Broken("Cart.sum", "app/shop.py", 8, "`Cart.sum` needs `tax` now.", "call")],
    notes=["the base is the first parent"],
)


def large(size):
    changed = [Changed(f"f{n}", f"src/m{n}.py", 1, "body") for n in range(size)]
    return Report(
        BASE,
        HEAD,
        changed=changed,
        broken=[Broken("x", f"src/b{n}.py", 2, "`x` is gone") for n in range(size // 10)],
        affected=[
            Affected(f"g{n}", f"src/u{n}.py", 3, 1, "resolved", [f"src/m{n % 7}.py::f{n % 7}"])
            for n in range(size)
        ],
        tests=[SelectedTest(f"tests/test_{n}.py", n < 3, "calls it") for n in range(size)],
        test_commands=[["pytest", *(f"tests/test_{n}.py" for n in range(size))]],
    )


def saying(text):
    """A report in which every string that comes from a repository is `text`."""
    step = f"{text}::{text}"
    return Report(
        text,
        text,
        changed=[
            Changed(text, text, 1, "renamed", text, text, step, True, True, [step], [text]),
            Changed(text, "a.py", 1, "moved", was=step),
            Changed(text, f"g{text}", 1, "body"),
        ],
        broken=[Broken(text, text, 1, text)],
        suspect=[Broken(text, text, 1, text)],
        affected=[Affected(text, f"u{text}", 1, 1, "name", [step], text, text)],
        tests=[SelectedTest(text, True, text)],
        unknown=[Unknown(text, text)],
        all_tests=text,
        test_commands=[[text]],
        levels={text: text},
        dependencies=[Dependency(text, text, text, 1)],
        cycles=[[text, text]],
        owners=[Owner(text, [text])],
        notes=[text],
        entry_points=[
            EntryPoint("http", text, text, text, 1, "added"),
            EntryPoint("task", text, text, text, 1, "affected", [step]),
        ],
        packages=[Package(text, text, "affected", [text], "used")],
        upgrades=[
            Upgrade(text, text, text, text, True, [text]),
            Upgrade(text, None, text, text, False, [], [text]),
        ],
        unused=[Unused(text, text, 1)],
        blind=[Blind(text, 1, text)],
        kinds={f"g{text}": "generated"},
    )


FRAGMENTS = [
    *"`|\\*_[]()<>&#!~$-+=:\"' \n\r\t",
    *("```", "@someone", "#12", ":tada:", "www.example.invalid", "http://example.invalid"),
    *("<b>", "</details>", "</script>", "<!--", "[a](b)", "&#64;x", "\x1b[31m", "\u202e", "1."),
    *("a", "é", "\udcff", "{0}"),
]
odd_text = st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join)

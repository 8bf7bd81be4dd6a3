"""What can hurt comes first in every format, and a comment stays short."""

import re
from dataclasses import replace

import pytest

from freshgraph.impact.model import (
    Affected,
    Blind,
    Changed,
    EntryPoint,
    Package,
    Report,
    SelectedTest,
    Unused,
    Upgrade,
)
from freshgraph.report import render
from tests.report.samples import BASE, HEAD, REPORT, SAVE, large, links

READABLE = ["text", "markdown", "html"]


def routes(number):
    return [
        EntryPoint("http", f"GET /r{n}", f"r{n}", "app/api.py", n + 1, "affected", [SAVE])
        for n in range(number)
    ]


@pytest.mark.parametrize("format", READABLE)
def test_breaks_endpoints_packages_and_upgrades_come_before_symbols(format):
    report = replace(
        REPORT,
        entry_points=[EntryPoint("command", "purge", "f", "c.py", 1, "removed"), *routes(2)],
        packages=[Package("@shop-web", "web", "affected", ["core"], "used")],
        upgrades=[Upgrade("idna", "3.6", "3.10", "uv.lock", True, ["app/hosts.py"])],
        unused=[Unused("_leftover", "app/money.py", 4)],
        blind=[Blind("app/plugins.py", 12, "it imports a computed name")],
    )
    text = render(report, format).replace("<wbr>", "")
    assert "removes 1 command" in text
    assert "reaches 2 endpoints and 1 package" in text
    parts = "still imported", "GET /r1", "purge", "@shop-web", "3.10", "new required", "_leftover"
    places = [text.index(part) for part in (*parts, "app/plugins.py:12")]
    assert places == sorted(places)


@pytest.mark.parametrize("format", READABLE)
def test_an_upgrade_alone_is_news(format):
    row = Upgrade("django", "6.0", "6.1", "requirements.txt", True, list("abcd"))
    text = render(Report(BASE, HEAD, upgrades=[row]), format)
    assert "1 dependency changed" in text
    assert "imported by 4 files" in text
    assert "no change" not in text.lower()


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_some_endpoints_are_named_and_a_whole_application_is_counted(format):
    assert render(Report(BASE, HEAD, entry_points=routes(25)), format).count("GET /r") == 25
    many = Report(BASE, HEAD, entry_points=routes(200))
    assert render(many, format).count("GET /r") <= 30
    assert "GET /r199" in render(many, format, everything=True)


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_generated_code_is_one_line_and_examples_come_last(format):
    made = [Changed(f"Dto{n}", f"api/gen/m{n % 2}.py", 1, "removed") for n in range(40)]
    users = [Affected(name, f"{name}/u.py", 1, depth, "resolved", [SAVE]) for name, depth in USERS]
    kinds = {"api/gen/m0.py": "generated", "api/gen/m1.py": "vendored", "demo/u.py": "example"}
    report = replace(REPORT, changed=[*made, *REPORT.changed], affected=users, kinds=kinds)
    text = render(report, format)
    assert "43 symbols changed (40 generated)" in text
    assert "40 symbols changed in 2 files under `api/gen/`" in text
    assert "Dto" not in text
    assert text.index("shipped/u.py") < text.index("demo/u.py")
    assert "Dto39" in render(report, format, everything=True)


USERS = ("demo", 1), ("shipped", 3)


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_namesakes_differ_in_the_graphs(format):
    paths = "v3/fr.py", "v4/fr.py", "v4/de.py"
    report = Report(
        BASE,
        HEAD,
        changed=[Changed("error", path, 1, "body") for path in paths],
        affected=[Affected("load", p, 9, 1, "resolved", [f"{p}::error"]) for p in paths],
    )
    text = render(report, format).replace("#40;", "(").replace("#41;", ")")
    for name in ("error", "load"):
        labels = set(re.findall(rf'"{name} \((.*?)\)"', text))
        assert labels == {"v3/fr.py", "v4/fr.py", "de.py"}


def test_a_comment_counts_a_long_list_of_tests():
    tests = [SelectedTest(f"tests/test_{n}.py", n < 2, "calls it") for n in range(200)]
    command = ["pytest", *(test.path for test in tests)]
    text = render(replace(REPORT, tests=tests, test_commands=[command]), "markdown")
    assert "tests/test_1.py" in text
    assert "tests/test_2.py" not in text
    assert "198 more files" in text


def test_a_comment_stays_short_however_large_the_change():
    report = replace(large(3000), entry_points=routes(500))
    text = render(report, "markdown", links=lambda *place: links(*place) + "/folder" * 40)
    assert len(text.encode()) < 16_000
    assert "Left out: " in text


def test_a_document_that_names_what_was_removed_is_not_folded():
    row = Affected("Keys", "README.md", 7, 1, "name", ["app/keys.py::load_key"], "mentions")
    text = render(replace(REPORT, affected=[row]), "markdown")
    assert "`load_key` at `README.md:7`" in text.partition("<details>")[0]

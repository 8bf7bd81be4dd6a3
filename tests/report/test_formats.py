import json
import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from freshgraph.errors import FreshgraphError
from freshgraph.impact.model import Affected, Broken, Changed, Report, SelectedTest, Unknown
from freshgraph.report import FORMATS, render
from freshgraph.report.line_hash import line_hashes
from freshgraph.report.markup import code
from freshgraph.text import one_line
from tests.report.samples import BASE, BLOB, HEAD, REPORT, large, links, odd_text, saying

AT_HEAD = f"{BLOB}/{HEAD}"
HEADLINE = "3 symbols changed · 1 may break the public API · 2 affected in 2 files"


class Rendered(HTMLParser):
    """Markdown as GitHub would show it: its tags, and the text outside code."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.open, self.prose, self.code, self.links = [], [], "", [], []
        self.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))
        assert self.open == []

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.open.append(tag)
        self.links += [value for name, value in attrs if name == "href"]

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_comment(self, data):
        self.tags.append("comment")

    def handle_data(self, data):
        if "code" in self.open:
            self.code.append(data)
        else:
            self.prose += f" {data}"


def test_text_leads_with_the_facts_and_gives_each_row_its_reason():
    text = render(REPORT, "text")
    assert text.startswith(f"1 break · 1 probable break · {HEADLINE} · run 1 test file first")
    for row in (
        "app/cli.py:3  `load_key` was removed, but is still imported",
        "new required `ttl`",
        "moved from `app/util.py`",
        "no path to a test found",
        "route calls login → Session.save (by name)",
        "$ pytest tests/test_login.py tests/test_cli.py",
        "schema.sql  no parser",
        "Python in full; Ruby by changed symbols",
    ):
        assert row in text


def test_colour_adds_nothing_but_colour():
    coloured = render(REPORT, "text", color=True)
    assert "\x1b[1;31m1 break" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == render(REPORT, "text").replace("`", "")


def test_text_cuts_long_lists_unless_asked_for_everything():
    short, whole = render(large(200), "text"), render(large(200), "text", everything=True)
    assert "… 185 more" in short
    assert "--all" in short
    assert "src/u199.py" not in short
    assert "src/u199.py" in whole
    assert "$ pytest tests/test_0.py" in whole
    assert "--all" not in whole


@pytest.mark.parametrize(
    ("fields", "headline"),
    [
        ({}, "No change"),
        ({"unknown": [Unknown("a.sql", "no parser")]}, "No symbol changed · 1 file not analysed"),
        ({"changed": [Changed("f", "a.py", 1, "docs")]}, "1 symbol changed"),
        ({"changed": [Changed("f", "a.py", 1, "body")]}, "1 symbol changed · no path to a test"),
        ({"all_tests": "a lock file changed"}, "run all tests"),
        ({"tests": [SelectedTest("t.py", True, "")]}, "run 1 test file"),
        ({"targets": ["f"], "changed": [Changed("f", "a.py", 1, "body")]}, "If 1 symbol changed"),
    ],
)
@pytest.mark.parametrize("format", ["text", "markdown"])
def test_headline(fields, headline, format):
    first = render(Report(BASE, "worktree", **fields), format).split("\n")[0]
    assert headline in first.replace("**", "")


def test_changed_tests_do_not_crowd_out_the_code():
    rows = [Changed(f"test_{number}", "t.py", 1, "added") for number in range(30)]
    rows += [Changed("f", "a.rs", 1, "body"), Changed("helper", "t.py", 1, "body", callers=["u"])]
    tests = [SelectedTest(path, True, "changed") for path in ("t.py", "a.rs")]
    report = Report(BASE, HEAD, changed=rows, tests=tests)
    text, markdown = render(report, "text"), render(report, "markdown")
    assert text.startswith("32 symbols changed (30 in tests)")
    assert "Changed tests\n  t.py  30 added\n" in text
    assert "test_29" in render(report, "text", everything=True)
    unfolded = markdown.partition("<details>")[0]
    assert re.findall(r"^\| `(\w+)`", unfolded, re.MULTILINE) == ["helper", "f"]
    assert "`t.py`: 30 added" in markdown
    assert "test_29" in render(report, "markdown", everything=True)


def test_a_move_says_where_from_and_a_long_chain_drops_classes():
    via = ["a.py::SecureCookieSessionInterface.open", "a.py::SecureCookieSessionInterface.sign"]
    report = Report(
        BASE,
        HEAD,
        changed=[Changed("f", "a.py", 1, "moved", how="new required `x`", was="b.py::f")],
        affected=[Affected("g", "c.py", 1, 2, "resolved", via, "calls")],
    )
    assert "moved from `b.py`; new required `x`" in render(report, "text")
    assert "g calls open → sign" in render(report, "text")


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_report_with_no_base_does_not_say_that_nothing_changed(format):
    report = Report("", HEAD, tests=[SelectedTest("t.py", False, "all")], all_tests="no base")
    text = render(report, format).lower()
    assert "not compared" in text
    assert "no symbol changed" not in text
    assert f"at {HEAD[:8]}" in text


def test_a_break_names_its_place_once():
    row = Broken("f", "b.py", 3, "`f` was removed, but `b.py:3` still imports it.")
    report = Report(BASE, HEAD, broken=[row])
    assert "b.py:3  `f` was removed, but this line still imports it." in render(report, "text")
    sentence = f"**Broken** `f` was removed, but [`b.py:3`]({AT_HEAD}/b.py#L3) still imports it."
    assert sentence in render(report, "markdown", links=links)


def test_markdown_links_to_lines_and_a_removed_symbol_to_the_base():
    found = Rendered(render(REPORT, "markdown", links=links)).links
    assert f"{AT_HEAD}/app/cli.py#L3" in found
    assert f"{AT_HEAD}/app/views.py#L12" in found
    assert f"{BLOB}/{BASE}/app/keys.py#L9" in found


@pytest.mark.parametrize(
    ("path", "under", "expected"),
    [
        ("é (1)#.py", AT_HEAD, [f"{AT_HEAD}/%C3%A9%20%281%29%23.py#L1"]),
        ("a.md", AT_HEAD, [f"{AT_HEAD}/a.md?plain=1#L1"]),
        ("../../other/a.py", AT_HEAD, []),
        ("a.py", "javascript:alert(1)", []),
    ],
)
def test_a_link_leads_to_the_file_or_nowhere(path, under, expected):
    report = Report(BASE, HEAD, changed=[Changed("f", path, 1, "docs")])
    assert Rendered(render(report, "markdown", links=lambda *_: under)).links == expected


def test_the_graph_is_small_and_shares_its_room():
    text = render(large(500), "markdown", everything=True)
    diagram = text.partition("```mermaid\n")[2].partition("```")[0]
    assert len(re.findall(r'n\d+\["', diagram)) == 14
    assert len(set(re.findall(r"--> (n\d+)", diagram))) == 4
    assert "more not drawn" in text


def test_the_graph_follows_a_rename_and_draws_steps_that_are_no_row():
    report = Report(
        BASE,
        HEAD,
        changed=[Changed("new", "a.py", 1, "renamed", was="a.py::old")],
        affected=[Affected("top", "c.py", 1, 2, "resolved", ["b.py::mid", "a.py::old"])],
    )
    diagram = 'n0["new"]:::changed\n  n1["mid"]\n  n1 --> n0\n  n2["top"]\n  n2 --> n1'
    assert diagram in render(report, "markdown")


@given(st.integers(1, 9000), st.sampled_from(["text", "markdown"]))
def test_any_limit_is_kept(limit, format):
    text = render(large(40), format, links=links, limit=limit)
    assert len(text.encode()) <= limit
    assert limit < 20 or "left out" in text.lower()
    if format == "markdown":
        Rendered(text)


def test_a_huge_change_fills_a_summary_and_counts_what_is_missing():
    text = render(large(5000), "markdown", links=links, limit=65_536, everything=True)
    assert 60_000 < len(text) <= 65_536
    missing = int(re.search(r"([\d,]+) changed symbols", text)[1].replace(",", ""))
    assert missing + text.count("| body changed |") == 5000
    assert "freshgraph tests --run" in text


@given(odd_text)
def test_names_stay_text_in_markdown(text):
    shown = Rendered(render(saying(f"x{text}x"), "markdown"))
    plain = Rendered(render(saying("x"), "markdown"))
    assert [tag for tag in shown.tags if tag != "code"] == [t for t in plain.tags if t != "code"]
    assert not re.search(r"[@#]|:tada:|www\.|http:", shown.prose)


@given(odd_text)
def test_a_sentence_cannot_start_a_block(text):
    report = replace(REPORT, all_tests=text, notes=[text], unknown=[Unknown(text, text)])
    assert set(Rendered(render(report, "markdown")).tags) <= set(
        Rendered(render(REPORT, "markdown")).tags
    )


@given(odd_text.filter(lambda text: one_line(text).strip()))
def test_a_code_span_shows_exactly_its_text(text):
    assert Rendered(code(text)).code == [one_line(text)]


@given(odd_text, st.sampled_from(FORMATS))
def test_no_format_can_steer_a_terminal(text, format):
    assert not re.search("[\x1b\r\u202e\udcff]", render(saying(text), format, links=links))


@given(odd_text)
def test_mermaid_labels_hold_no_markup(text):
    diagram = (
        render(saying(text), "markdown").partition("mermaid\n")[2].partition("\n  classDef")[0]
    )
    line = r'flowchart RL|  n\d+ (-->|-\.->) n\d+|  n\d+\["([\w ./:-]|#\d+;)+"\](:::\w+)?'
    assert all(re.fullmatch(line, each) for each in diagram.splitlines())


def test_sarif_places_each_finding():
    log = json.loads(render(REPORT, "sarif"))
    (run,) = log["runs"]
    rules = run["tool"]["driver"]["rules"]
    found = []
    for result in run["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        place = result["locations"][0]["physicalLocation"]
        where = place["artifactLocation"]["uri"], place["region"]["startLine"]
        found.append((result["ruleId"], result["level"], *where))
    assert log["version"] == "2.1.0"
    assert found == [
        ("broken", "error", "app/cli.py", 3),
        ("suspect", "warning", "app/shop.py", 8),
        ("public-api", "warning", "app/session.py", 40),
        ("import-cycle", "note", "app/a.py", 1),
        ("folder-dependency", "note", "app/text.py", 1),
    ]


def test_sarif_escapes_paths_and_links():
    row = Changed("[a](b)", "é x.py", 9, "removed", breaks_api=True)
    (result,) = json.loads(render(Report(BASE, HEAD, [row]), "sarif"))["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("%C3%A9%20x.py", 1)
    assert r"\[a\](b)" in result["message"]["text"]


@pytest.mark.parametrize(("format", "limit"), [("xml", None), ("markdown", 0)])
def test_impossible_requests_are_refused(format, limit):
    with pytest.raises(FreshgraphError):
        render(REPORT, format, limit=limit)


def test_text_imports_nothing_slow():
    program = (
        "import sys; from freshgraph.report import gates, render;"
        "render(gates.Report('a', 'b'), 'text'); print({'jinja2', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_an_empty_report_says_how_to_see_more():
    assert render(Report("a" * 40, "worktree"), "text").endswith("such as HEAD~1.\n")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_hashes_ignore_line_ends_and_count_repeats(end):
    source = end.join(["import a", "\tprint('é𝒳')  # why", *["x = 'the same line again'"] * 7])
    assert line_hashes(source.encode(), 4) == [
        "6cb52f79df305780:1",
        "457801581b276d54:1",
        "3658c203f15eea33:1",
        "3658c203f15eea33:2",
    ]
    assert line_hashes(b"", 1) == ["c129715d7a2bc9a3:1"]  # what upload-sarif gives an empty file


def test_sarif_fingerprints_follow_a_line_that_moves(repo, cli):
    def fingerprint():
        (run,) = cli(repo, "affected", "--format", "sarif").json["runs"]
        broken = next(result for result in run["results"] if result["ruleId"] == "broken")
        return broken["partialFingerprints"]["primaryLocationLineHash"]

    source = (repo.root / "b.py").read_bytes()
    repo.write({"a.py": "LIMIT = 3\n"})
    assert fingerprint() == line_hashes(source, 1)[0]
    repo.write({"b.py": b"# A new first line.\n" + source})
    assert fingerprint() == line_hashes(source, 1)[0]

import shlex
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.errors import FreshgraphError
from freshgraph.impact.model import Broken, Report
from freshgraph.report.gates import GATES, judge
from tests.report.samples import REPORT, large


@pytest.mark.parametrize(
    ("gates", "waivers"),
    [
        ([], []),
        (["broken"], ["broken:app/cli.py::load_key"]),
        (["suspect"], ["broken:app/cli.py::load_key", "suspect:app/shop.py::Cart.sum"]),
        (["cycle"], ["cycle:app/a.py::app/a.py → app/b.py → app/a.py"]),
        (["public-api"], ["public-api:app/session.py::Session.save"]),
    ],
)
def test_only_a_gate_that_is_on_trips(gates, waivers):
    verdict = judge(REPORT, gates)
    assert [finding.waiver for finding in verdict.findings] == waivers
    assert verdict.tripped == bool(waivers) == bool(verdict.text())


def test_a_waiver_lets_one_finding_through():
    verdict = judge(REPORT, GATES, ["broken:app/cli.py::load_key", "broken:app/session.py::x"])
    assert [finding.gate for finding in verdict.findings] == ["suspect", "public-api", "cycle"]
    assert [finding.name for finding in verdict.waived] == ["load_key"]


@given(
    st.text("aé'\" \\:$😀\n\u202e", min_size=1, max_size=5), st.text("b: .", min_size=1, max_size=4)
)
def test_the_printed_waivers_work(path, name):
    report = Report("a", "b", broken=[Broken(name, path, 1, "gone")])
    *_, setting, _, flags = judge(report, ["broken"]).text().split("\n")
    assert not judge(report, ["broken"], tomllib.loads(setting)["waive"]).tripped
    assert not judge(report, ["broken"], shlex.split(flags)[1::2]).tripped


def test_many_findings_are_counted_and_a_hook_hears_of_no_flag():
    text = judge(large(500), ["broken"]).text(flag=None)
    assert text.startswith("Failed on broken: 50 findings.")
    assert "and 30 more" in text
    assert "--waive" not in text


@pytest.mark.parametrize(
    ("gate", "waiver"), [("all", "broken:a::b"), ("broken", "load_key"), ("broken", "broken:a.py")]
)
def test_mistakes_are_refused(gate, waiver):
    with pytest.raises(FreshgraphError, match=r"no gate|not a waiver"):
        judge(REPORT, [gate], [waiver])


def test_the_command_fails_until_the_finding_is_waived(repo, cli):
    repo.write({"a.py": "def other(x):\n    return x + 2\n"})
    assert "--waive broken:b.py::f" in cli(repo, "affected", "--fail-on", "broken", code=1).err
    cli(repo, "affected", "--fail-on", "broken", "--waive", "broken:b.py::f")
    repo.write({"freshgraph.toml": 'waive = ["broken:b.py::f"]'})
    cli(repo, "affected", "--fail-on", "broken")

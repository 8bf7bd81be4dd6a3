"""Which trees `affected` and `tests` compare, and what they print."""

import shlex
import sys
from dataclasses import fields

import pytest

from freshgraph.impact import analysis
from freshgraph.impact.model import Report
from tests.support.change import replace, selected
from tests.support.repos import BASIC


def changed(cli, repo, *args):
    return [row["name"] for row in cli(repo, "affected", "--json", *args).json["changed"]]


def test_json_is_the_report(cli, repo):
    report = cli(repo, "affected", "--json").json
    assert list(report) == ["schema", *(field.name for field in fields(Report))]
    assert (report["schema"], report["head"]) == (1, "worktree")
    assert report["base"] == repo.git("rev-parse", "HEAD")
    assert report == cli(repo, "affected", "--format", "json").json


def test_no_change_prints_no_test(cli, repo):
    assert cli(repo, "tests")[1:] == ("", "No path to a test found.\n")


def test_the_base_is_the_merge_base_and_a_merge_in_progress_adds_nothing(cli, repo):
    repo.git("switch", "-qc", "topic")
    topic = repo.commit({"a.py": "def f():\n    return 2\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"later.py": "def later():\n    return 1\n"})
    assert changed(cli, repo, "--head", topic) == ["f"]
    repo.git("switch", "-q", "topic")
    assert changed(cli, repo) == ["f"]
    repo.git("merge", "--no-commit", "--no-ff", "main")
    assert changed(cli, repo) == ["f"]
    assert changed(cli, repo, "--base", "HEAD") == ["later"]


def test_the_base_setting(cli, make_repo):
    repo = make_repo({**BASIC, "freshgraph.toml": 'base = "release"\n'})
    repo.git("branch", "release")
    repo.commit({"a.py": "def f():\n    return 2\n"})
    assert changed(cli, repo) == ["f"]


def test_staged_leaves_out_the_working_tree(cli, repo):
    replace(repo, "a.py", "1", "2")
    repo.git("add", "a.py")
    replace(repo, "b.py", "f()", "f() + 1")
    assert changed(cli, repo, "--staged") == ["f"]
    assert changed(cli, repo) == ["f", "g"]


def test_no_commit_yet(cli, make_repo):
    repo = make_repo()
    repo.write(BASIC)
    assert changed(cli, repo) == ["f", "g", "test_g", "test_c"]
    assert selected(cli, repo) == {"test_b.py", "test_c.py"}
    assert cli(repo, "affected", "f", "--json").json["base"] == "empty"


def test_no_default_branch(cli, repo):
    repo.git("branch", "-m", "odd")
    replace(repo, "a.py", "1", "2")
    ran = cli(repo, "tests")
    assert (ran.out, "No default branch" in ran.err) == ("test_b.py\n", True)
    assert "Pass --base" in cli(repo, "tests", "--head", "HEAD", code=2).err


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--staged", "--head", "HEAD"], "two trees"),
        (["--base", "nowhere"], "Unknown revision"),
        (["f", "--base", "main"], "Leave out --base"),
        (["--depth", "0"], "1 or more"),
        (["--json", "--format", "html"], "two formats"),
    ],
)
def test_refusals(cli, repo, args, words):
    assert words in cli(repo, "affected", *args, code=2).err


def test_a_gate_prints_the_report_and_its_waiver(cli, repo):
    repo.write({"a.py": "def other():\n    return 5\n"})
    ran = cli(repo, "affected", "--fail-on", "broken", code=1)
    assert "1 break" in ran.out
    assert "--waive broken:b.py::f" in ran.err
    cli(repo, "affected", "--fail-on", "broken", "--waive", "broken:b.py::f")


def test_the_printed_command_runs_the_selection(cli, repo):
    replace(repo, "a.py", "1", "2")
    _, *argv = shlex.split(cli(repo, "tests", "--command").out)
    done = repo.run(sys.executable, *argv, check=False)
    assert "1 failed in" in done.stdout


def test_what_cannot_be_analysed_selects_everything_and_says_why(cli, repo):
    repo.write({"data.csv": "1\n"})
    ran = cli(repo, "tests")
    assert ran.out == "test_b.py\ntest_c.py\n"
    assert ran.err.startswith("Run all tests: `data.csv` changed")
    assert cli(repo, "tests", "--likely").out == ""


def test_everything(repo):
    with repo.workspace() as ws:
        report = analysis.everything(ws, ws.head(), "No base.")
    assert (report.all_tests, len(report.tests)) == ("No base.", 2)
    assert report.test_commands == [["python", "-m", "pytest", "test_b.py", "test_c.py"]]


def test_an_edit_needs_no_build_and_few_tables_are_kept(cli, own_store, repo):
    for number in range(2, 7):
        repo.commit({"b.py": BASIC["b.py"] + f"N = {number}\n"})
        with repo.workspace() as ws:
            analysis.warm(ws, ws.head())
    tables = list((ws.store.derived / "reach").iterdir())
    assert len(tables) == 3
    for table in tables:
        table.write_bytes(b"damaged")
    replace(repo, "a.py", "1", "2")
    assert cli(repo, "affected", "--json").json["tests"][0]["path"] == "test_b.py"
    with repo.workspace() as ws:
        assert ws.store.keys() == []

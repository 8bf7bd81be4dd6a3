"""The server, the fallback, cancelling, and a freshgraph that is missing or wrong."""

import json
import os
import signal
import sys

import pytest

from tests.pi.model import call
from tests.support.fakes import Fake
from tests.support.waiting import eventually, is_gone

STATUS = call("graphify_status")
FRESH = "HEAD          fresh"


def script(path, body):
    """A freshgraph that does something of its own first."""
    path.parent.mkdir(exist_ok=True)
    real = "from freshgraph.cli.main import main\nmain()\n"
    path.write_text(f"#!{sys.executable}\nimport os, sys\n{body}\n{real}")
    path.chmod(0o755)
    return path


def test_one_server_starts_on_first_need_and_again_when_killed(start, built):
    pi = start(built)
    pi.send("get_state")
    assert pi.descendants(" mcp ") == []
    assert FRESH in pi.use(STATUS)[0]
    (first,) = pi.descendants(" mcp ")
    assert FRESH in pi.use(STATUS)[0]
    assert pi.descendants(" mcp ") == [first]

    # Killed in the middle of a call, which the one-shot command then answers.
    begun = len(pi.events)
    pi.begin(lambda: os.kill(first, signal.SIGSTOP) or STATUS)
    pi.until(lambda event: event["type"] == "tool_execution_start", begun)
    pi.send("get_state")
    os.kill(first, signal.SIGKILL)
    assert FRESH in pi.finish().results()[-1]

    assert FRESH in pi.use(STATUS)[0]
    assert pi.descendants(" mcp ") not in ([], [first])


def test_a_server_that_cannot_start_is_given_up(start, built, tmp_path):
    log = tmp_path / "starts"
    body = f"if 'mcp' in sys.argv:\n    open({str(log)!r}, 'a').write('x')\n    sys.exit('no')"
    pi = start(built, env={"FRESHGRAPH_PATH": script(tmp_path / "bin" / "fg", body)})
    assert all(FRESH in result for result in pi.use(*[STATUS] * 4))
    assert log.read_text() == "xxx"


@pytest.mark.parametrize("backend", ["auto", "cli"])
def test_cancelling_and_quitting_end_the_childs_work(start, repo, tmp_path, own_store, backend):
    agy = Fake("agy", tmp_path / "agy")
    agy.behave("hang")
    pi = start(repo, env={"AGY_BIN": agy.path}, allow=["model"], backend=backend)
    record = agy.path.with_name("grandchild")

    def activity():
        return json.loads((repo.root / ".git/freshgraph/store/activity.json").read_text())

    def hang():
        pi.begin(call("agy_prose_draft", brief="A note", reader="Me"))
        grandchild = int(eventually(lambda: record.exists() and record.read_text()))
        record.unlink()
        return grandchild

    grandchild = hang()
    (beat,) = activity()["tools"]
    assert (activity()["state"], beat["name"]) == ("running", "agy_prose_draft")
    eventually(lambda: activity()["tools"][0]["elapsedMs"] > beat["elapsedMs"])
    pi.send("abort")
    eventually(lambda: is_gone(grandchild), 20)
    assert activity()["state"] == "idle"

    grandchild = hang()
    assert grandchild in pi.descendants()
    pi.close()  # which checks that every descendant has gone
    assert (activity()["state"], activity()["pid"]) == ("closed", pi.process.pid)


def test_a_missing_freshgraph_is_said_once_and_can_be_mended(start, built, tmp_path):
    # A relative PATH entry must not let the project supply the program.
    script(built.root / "freshgraph", "open('ran', 'w')")
    folder = tmp_path / "bin"
    path = os.pathsep.join([".", str(folder), start.env["PATH"]])
    pi = start(built, env={"FRESHGRAPH_PATH": None, "PATH": path}, backend="cli")
    read, status = pi.use(call("read", path="a.py"), STATUS)
    assert read == "def f():\n    return 1\n"
    assert "put it on PATH, or set FRESHGRAPH_PATH" in status
    pi.prompt()
    assert pi.shown() == [f"freshgraph: {status}"]
    assert not (built.root / "ran").exists()

    script(folder / "freshgraph", "")
    assert FRESH in pi.use(STATUS)[0]


def test_a_later_freshgraph_is_accepted(start, built, tmp_path):
    program = script(tmp_path / "fg", "import freshgraph\nfreshgraph.__version__ = '0.10.0'")
    pi = start(built, env={"FRESHGRAPH_PATH": program})
    assert FRESH in pi.use(STATUS)[0]


def test_a_wrong_freshgraph_gets_its_mend(start, built, tmp_path):
    program = script(tmp_path / "fg", "import freshgraph\nfreshgraph.__version__ = '0.1.9'")
    pi = start(built, env={"FRESHGRAPH_PATH": program})
    (result,) = pi.use(STATUS)
    assert "is older. Upgrade it" in result
    assert pi.shown() == [f"freshgraph: {result}"]

    script(program, "sys.exit('No module named freshgraph')")
    assert "gave no answer (No module named freshgraph)" in pi.use(STATUS)[0]
    script(program, "while True:\n    sys.stdout.write('x' * 100_000)")
    assert "gave no answer (it wrote too much)" in pi.use(STATUS)[0]
    program.unlink()
    assert f"FRESHGRAPH_PATH is {program}, which is not a program" in pi.use(STATUS)[0]


def test_outside_a_repository_it_is_silent(start, tmp_path):
    (tmp_path / "plain").mkdir()
    pi = start(tmp_path / "plain")
    assert pi.prompt().text == "Go on."
    assert "Run `git init`" in pi.use(STATUS)[0]
    assert pi.shown() == []


def test_smoke_on_the_oldest_pi(start, built, cli, model):
    cli(built, "hints", "init")
    model.aside = lambda request: '{"purpose": "Told by the model."}'
    pi = start(built, old=True, allow=["model"])
    request = pi.prompt(
        call("graphify_explain", target="g"),
        call("graphify_explain", target="test_gg"),
        call("read", path="b.py"),
        call("project_map_reinit", describe=True),
        call("write", path="a.py", content="x = 1\n"),
    )
    explained, missed, read, _, written = request.results()
    assert "Prefer graphify_query" in request.system
    assert "Project Map Protocol" in request.text
    assert "test_g" in explained
    assert "test_b.py::test_g" in missed
    assert pi.ended()["graphify_explain"]["isError"]
    assert "used by: test_b.py" in read
    assert "Told by the model." in (built.root / ".pi-map.md").read_text()
    assert "`b.py:1`" in written
    assert "a.py" in pi.command("/graphify-query x")
    assert pi.prompt().system == request.system

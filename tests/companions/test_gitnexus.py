import os
import shutil
import signal
import sys
import threading
from pathlib import Path

import pytest

from freshgraph import process
from freshgraph.companions import gitnexus_tools, locate
from freshgraph.errors import Cancelled
from freshgraph.operations import gitnexus
from tests.support.fakes import Fake
from tests.support.repos import Repository
from tests.support.waiting import eventually, is_gone

# Opt in by naming the real program and a clone of Flask. Read before the home folder is sealed.
REAL, FLASK = map(os.environ.get, ("TEST_REAL_GITNEXUS", "TEST_FLASK_CLONE"))

LIKE_FLASK = {
    "src/flask/helpers.py": "def get_debug_flag():\n    return True\n",
    "src/flask/app.py": "def __init__():\n    get_debug_flag()\n",
    "src/flask/cli.py": "def __init__():\n    get_debug_flag()\n",
}


@pytest.fixture(autouse=True)
def no_child_left():
    yield
    gitnexus_tools.close_sessions()


@pytest.fixture
def fake(tmp_path, monkeypatch):
    fake = Fake("gitnexus", tmp_path / "bin")
    monkeypatch.setenv("GITNEXUS_PATH", str(fake.path))
    return fake


@pytest.fixture
def indexed(fake, repo, cli):
    cli(repo, "gitnexus", "index")
    return repo


@pytest.fixture(params=["stand-in", "real"])
def flask(request, tmp_path, monkeypatch, make_repo):
    if request.param == "stand-in":
        request.getfixturevalue("fake")
        return make_repo(LIKE_FLASK)
    if not (REAL and FLASK):
        pytest.skip("opt-in: set TEST_REAL_GITNEXUS and TEST_FLASK_CLONE")
    monkeypatch.setenv("GITNEXUS_PATH", REAL)
    return Repository(Path(FLASK).resolve()).clone(tmp_path / "flask")


def test_every_command(flask, cli):
    def ask(*args, code=0):
        return cli(flask.root / "src", "gitnexus", *args, "--json", code=code).json

    assert ask("status")["status"] == "not-indexed"
    assert ask("index")["status"] == "up-to-date"
    assert flask.git("status", "--porcelain") == ""
    assert not (flask.root / "AGENTS.md").exists()

    context = ask("context", "get_debug_flag")["answer"]
    assert context["symbol"]["filePath"] == "src/flask/helpers.py"
    assert "src/flask/cli.py" in [call["filePath"] for call in context["incoming"]["calls"]]
    impact = ask("impact", "get_debug_flag", "--depth", 1, "--include-tests")["answer"]
    assert (impact["direction"], impact["impactedCount"] >= 2) == ("upstream", True)
    assert "processes" in ask("query", "debug flag", "--limit", 3)["answer"]
    assert ask("cypher", "MATCH (n:Class) RETURN n.name LIMIT 1")["answer"]["row_count"] == 1
    assert str(flask.root) in [r["path"] for r in ask("list-repos")["answer"]["repositories"]]

    assert "not found" in ask("context", "no_such_name", code=4)["error"]["cause"]
    assert "not found" in ask("impact", "no_such_name", code=4)["error"]["cause"]
    assert "not found" in ask("context", "f", "--repo", "nowhere", code=4)["error"]["cause"]
    assert "Parser exception" in ask("cypher", "BAD", code=2)["error"]["cause"]
    assert any("cli.py" in uid for uid in ask("context", "__init__", code=3)["error"]["candidates"])

    assert ask("detect-changes")["answer"]["summary"]["changed_count"] == 0
    helpers = flask.root / "src/flask/helpers.py"
    helpers.write_text(helpers.read_text().replace("def get_debug_flag()", "def get_debug_flag(a)"))
    assert ask("detect-changes")["answer"]["summary"]["changed_count"] >= 1
    assert ask("status")["status"] == "stale"


def test_indexing_streams_progress_and_stays_offline(fake, repo):
    seen = []
    with repo.workspace() as ws:
        ws.progress = seen.append
        gitnexus.gitnexus_index(ws)
    assert seen == ["GitNexus: Repository indexed successfully (0.1s)"]
    assert fake.calls()[0]["offline"] == "load-only"


def test_a_folder_gets_its_own_index_which_is_found_from_below(fake, make_repo, cli):
    repo = make_repo(LIKE_FLASK)
    assert "src/.gitnexus" in cli(repo, "gitnexus", "index", "src").out
    cli(repo.root / "src/flask", "gitnexus", "query", "x")
    expected = {"search_query": "x", "limit": 10, "repo": str(repo.root / "src")}
    assert fake.calls()[-1]["arguments"] == expected
    assert "no index here" in cli(repo, "gitnexus", "query", "x", code=2).err
    assert "outside the repository" in cli(repo, "gitnexus", "index", "..", code=2).err
    assert "not a folder" in cli(repo, "gitnexus", "index", "nope", code=2).err


def test_an_index_in_another_place_stays_there(indexed, cli, monkeypatch):
    (indexed.root / ".pi").mkdir()
    shutil.move(indexed.root / ".gitnexus", indexed.root / ".pi/.gitnexus")
    assert ".pi/.gitnexus" in cli(indexed, "gitnexus", "index").out
    monkeypatch.setenv("GITNEXUS_STORAGE_PATH", str(indexed.root / "moved"))
    assert "moved" in cli(indexed, "gitnexus", "index").out
    assert indexed.git("status", "--porcelain") == ""
    assert not (indexed.root / ".gitnexus").exists()


@pytest.mark.parametrize("limit", [0, 51])
def test_the_limit_is_bounded(indexed, cli, limit):
    assert "1 to 50" in cli(indexed, "gitnexus", "query", "x", "--limit", limit, code=2).err


def test_one_child_serves_all_calls_and_is_restarted(indexed, fake, cli):
    def server():
        assert '"found"' in cli(indexed, "gitnexus", "context", "f").out
        return fake.calls()[-1]["pid"]

    first = server()
    assert server() == first
    os.kill(first, signal.SIGKILL)
    second = server()
    assert second != first
    gitnexus_tools.close_sessions()
    assert is_gone(second)


@pytest.mark.parametrize(("mode", "cause"), [("die", "without an answer"), ("prose", "usual JSON")])
def test_a_faulty_server_is_an_error(indexed, fake, cli, mode, cause):
    fake.behave(mode)
    assert cause in cli(indexed, "gitnexus", "context", "f", code=2).err


def test_cancelling_ends_the_child(indexed, fake):
    fake.behave("hang")
    event = threading.Event()
    token = process.cancellation.set(event)
    watcher = threading.Thread(
        target=lambda: eventually(lambda: "tool" in fake.calls()[-1]) and event.set()
    )
    watcher.start()
    with indexed.workspace() as ws, pytest.raises(Cancelled):
        gitnexus.gitnexus_list_repos(ws)
    process.cancellation.reset(token)
    watcher.join()
    assert is_gone(fake.calls()[-1]["pid"])


def test_the_worker_follows_only_when_asked_and_fails_alone(indexed, fake, cli, monkeypatch):
    def line():
        return cli(indexed, "status", "--json").json["companions"]["gitnexus"]

    def commit():
        indexed.commit()
        cli(indexed, "sync", "--background", "--rev", "HEAD")
        cli(indexed, "wait")

    commit()
    assert line().endswith("not HEAD")
    assert "in the background" in cli(indexed, "gitnexus", "index", "--follow").out
    with monkeypatch.context() as bare:
        bare.delenv("GITNEXUS_PATH")
        commit()
    eventually(lambda: line() == "index of HEAD; refreshed after ours")
    fake.behave("fail")
    commit()
    eventually(lambda: "out of memory" in line())
    cli(indexed, "wait")
    cli(indexed, "check")
    assert "Cannot open the index" in cli(indexed, "gitnexus", "status", code=2).err
    cli(indexed, "gitnexus", "index", "--no-follow", code=2)
    assert line().endswith("not HEAD")


def test_it_is_found_by_variable_then_path_then_login_shell(tmp_path, monkeypatch):
    named, on_path, in_profile = (Fake("gitnexus", tmp_path / name) for name in "abc")
    (tmp_path / ".profile").write_text(f"echo Welcome\nPATH={in_profile.path.parent}\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", "/bin/sh")
    monkeypatch.setenv("PATH", str(on_path.path.parent))
    monkeypatch.setenv("GITNEXUS_PATH", str(named.path))
    assert locate.gitnexus() == named.path
    monkeypatch.delenv("GITNEXUS_PATH")
    assert locate.gitnexus() == on_path.path
    monkeypatch.chdir(on_path.path.parent)
    monkeypatch.setenv("PATH", ".")
    assert locate.gitnexus() == in_profile.path


def test_when_it_is_missing_the_hint_names_its_licence(repo, cli, monkeypatch):
    monkeypatch.delenv("SHELL", raising=False)
    monkeypatch.setenv("PATH", str(Path(shutil.which("git")).parent))
    assert "Noncommercial" in cli(repo, "gitnexus", "index", code=2).err
    assert cli(repo, "status", "--json").json["companions"] == {}
    monkeypatch.setenv("AGY_BIN", sys.executable)
    monkeypatch.setenv("GITNEXUS_PATH", "nowhere")
    assert "Correct or unset" in cli(repo, "gitnexus", "status", code=2).err
    with repo.workspace() as ws:
        assert gitnexus.companions(ws).text() == f"gitnexus: not found\nagy: {sys.executable}"

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import pytest

import freshgraph
from freshgraph import engine, limits
from freshgraph.cli import progress
from freshgraph.cli.main import cli as root
from freshgraph.engine import builder
from freshgraph.operations import refresh
from freshgraph.refresh import worker
from freshgraph.refresh.publish import publish
from tests.support.platforms import odd_file_names
from tests.support.repos import FRESHGRAPH
from tests.support.waiting import eventually

NEW = {"new.py": "def new(): ...\n"}
GRAPH = "graphify-out/graph.json"


@pytest.fixture
def no_builds(monkeypatch):
    return lambda: monkeypatch.setattr(builder, "build", lambda *a, **k: pytest.fail("built"))


def test_sync_publishes_the_tree_that_was_asked_for(repo, cli, no_builds):
    repo.write(NEW)
    assert cli(repo, "sync").out.startswith("Published the graph of the working tree: 10 nodes")
    assert "built_at_commit" not in repo.graph()
    cli(repo, "sync", "--rev", "HEAD")
    assert "new()" not in repo.labels()
    no_builds()
    repo.git("add", "new.py")
    assert cli(repo, "sync", "--staged", "--json").json["outcome"] == "published"
    assert "new()" in repo.labels()
    assert "already published" in cli(repo, "sync").out
    assert repo.git("status", "--porcelain") == "A  new.py"


@pytest.mark.parametrize("flags", ["--rev=HEAD --staged", "--semantic --staged", "--backend=x"])
def test_flags_that_contradict_each_other(repo, cli, flags):
    cli(repo, "sync", *flags.split(), code=2)
    assert not (repo.root / GRAPH).exists()


@odd_file_names
def test_status_names_what_differs_and_never_builds(repo, cli, no_builds):
    cli(repo, "sync", "--rev", "HEAD")
    no_builds()
    repo.write({**NEW, "b.py": None, "evil\x1b[2J.py": ""})
    status = cli(repo, "status", "--json").json
    assert status["head"] == {"fresh": True, "differs": []}
    assert status["worktree"] == {"fresh": False, "differs": ["b.py", "evil\x1b[2J.py", "new.py"]}
    assert status["published"]["tree"] == repo.git("rev-parse", "HEAD")
    assert "stale: differs in b.py, evil\\x1b[2J.py, new.py" in cli(repo, "status").out
    os.utime(repo.root / GRAPH, (1, 1))
    status = cli(repo, "status", "--json").json
    assert (status["graph"], status["head"]["fresh"], status["worktree"]["fresh"]) == (
        "foreign",
        True,
        None,
    )
    assert "not compared" in cli(repo, "status").out


def test_check_compares_the_content(repo, cli):
    assert "is missing" in cli(repo, "check", code=1).out
    cli(repo, "sync")
    repo.commit({"a.py": "def f():\n    return 2\n"})
    assert "is the graph of" in cli(repo, "check").out
    repo.commit(NEW)
    assert "differs in new.py" in cli(repo, "check", code=1).out
    cli(repo, "check", "--rev", "HEAD~1")
    graph = repo.root / GRAPH
    graph.write_text(graph.read_text().replace('"L4"', '"L9"', 1))
    assert cli(repo, "check", "--rev", "HEAD~1", "--json", code=1).json["differs"] == ["b.py"]
    graph.write_text("{")
    assert "is unreadable" in cli(repo, "check", code=1).out
    cli(repo, "sync")
    assert [f.read_text() for f in repo.root.glob(".git/freshgraph/keep/unreadable/*")] == ["{"]


def test_an_older_request_never_overwrites_a_newer(repo, cli):
    with repo.workspace() as ws:
        older = ws.state.supersede()
        repo.write(NEW)
        cli(repo, "sync")
        assert publish(ws, ws.head(), older, write_tracked=False) == "superseded"
    assert "new()" in repo.labels()


def test_the_worker_skips_requests_in_between(repo):
    served = []

    with repo.workspace() as ws:
        ws.state.folder.mkdir(parents=True)
        ws.state.request.write_text("HEAD\n")
        with ws.state.worker_lock():
            assert not list(worker.claims(ws))
        for number, wanted in worker.claims(ws):
            served.append(wanted)
            if len(served) == 1:
                ws.state.request.write_text("staged")
                ws.state.request.write_text("worktree")
            refresh.serve(ws, number, wanted)
        assert (served, ws.state.pending()) == (["HEAD", "worktree"], False)
        assert ws.state.published().label == "worktree"


def test_a_background_failure_shows_until_it_is_mended(repo, cli):
    cli(repo, "sync")
    repo.write({"freshgraph.toml": "scop = 1"})
    assert "in the background" in cli(repo, "sync", "--background").out
    assert "unknown key 'scop'" in cli(repo, "wait", code=1).out
    repo.write({"freshgraph.toml": None})
    assert "failed: freshgraph.toml has an unknown key" in cli(repo, "status").out
    assert "f()" in repo.labels()
    cli(repo, "sync")
    assert cli(repo, "wait").out == ""


def test_wait_resumes_a_killed_workers_request(repo, cli):
    repo.write({".git/freshgraph/state/running": "HEAD\n", ".git/freshgraph/state/number": "?"})
    assert "interrupted; run `freshgraph wait`" in cli(repo, "status").out
    with repo.workspace() as ws, ws.state.worker_lock():
        assert cli(repo, "status", "--json").json["pending"] == "running"
        assert "still pending after 0.1 s" in cli(repo, "wait", "--timeout", 0.1, code=2).err
    cli(repo, "wait")
    cli(repo, "check")


def test_wait_does_the_work_when_no_worker_starts(repo, cli, monkeypatch):
    monkeypatch.setattr(worker, "start", lambda ws: None)
    monkeypatch.setattr("freshgraph.operations.core._RESTARTS", 0)
    cli(repo, "sync", "--background")
    cli(repo, "wait")
    cli(repo, "check")


def test_nothing_is_written_through_a_tracked_link(repo, cli, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo.root / "graphify-out").symlink_to(tmp_path / "outside")
    repo.commit()
    assert "tracked symbolic link" in cli(repo, "sync", code=2).err
    assert list((tmp_path / "outside").iterdir()) == []


def test_an_oversized_graph_is_refused_and_the_last_one_stays(repo, cli, monkeypatch):
    cli(repo, "sync")
    monkeypatch.setattr(limits, "GRAPH_BYTES", 100)
    repo.write({"oversized.py": ""})
    assert "Narrow it with `scope`" in cli(repo, "sync", code=2).err
    assert "f()" in repo.labels()
    os.utime(repo.root / GRAPH, (1, 1))
    assert "Move it away" in cli(repo, "check", code=2).err


def test_a_bug_goes_to_a_log(repo, cli, monkeypatch):
    monkeypatch.setattr(engine, "identity", lambda: 1 / 0)
    error = cli(repo, "sync", code=70).err
    assert "Traceback" not in error
    assert "ZeroDivisionError" in Path(error.split("traceback in ")[1].strip()).read_text()


def test_progress_is_quiet_for_quick_work_and_spins_on_a_terminal(capsys, monkeypatch):
    with progress.progress() as report:
        report("quick")
        report("warning: odd\nname")
        monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", -1)
        report("slow")
    assert capsys.readouterr().err == "freshgraph: warning: odd\\nname\nfreshgraph: slow\n"
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress() as report:
        report("first")
        report("[bold]second")
    assert "[bold]second" in capsys.readouterr().err


def every_command(command=root, path=()):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from every_command(command.get_command(context, name), (*path, name))


def test_every_command_has_an_example_and_a_place_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text()
    hidden = {path[0] for path, command in every_command() if command.hidden}
    for path, command in every_command():
        if path and path[0] not in hidden:
            assert f"freshgraph {path[0]}" in command.help.partition("Example")[2], path
            assert f"`{' '.join(path)}" in manual, path


def test_a_mistyped_command_gets_a_suggestion(repo, cli):
    assert "Did you mean 'status'?" in cli(repo, "stats", code=2).err


def test_bash_completes_commands_and_flags(tmp_path):
    script = """
        eval "$(_FRESHGRAPH_COMPLETE=bash_source freshgraph)"
        COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _freshgraph_completion freshgraph; echo "${COMPREPLY[@]}"
    """
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def complete(*words):
        argv = [shutil.which("bash"), "-c", script, "bash", "freshgraph", *words]
        return subprocess.run(argv, env=env, capture_output=True, text=True).stdout.split()

    assert complete("sy") == ["sync"]
    assert complete("sync", "--st") == ["--staged"]


@pytest.mark.parametrize("command", ["sync", "status", "affected", "tests", "explain f"])
def test_quick_commands_import_nothing_heavy(repo, cli, command):
    cli(repo, "sync")
    repo.write({"a.py": "def f():\n    return 2\n"})
    cli(repo, "sync")
    done = repo.run(sys.executable, "-X", "importtime", *FRESHGRAPH[1:], *command.split())
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"pydantic", "rich", "httpx", "networkx", "graphify", "asyncio", "mcp"}


def test_the_version_is_the_projects(repo):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert repo.freshgraph("--version").stdout == f"freshgraph {project['version']}\n"
    assert f"graphifyy=={engine.VERSION}" in project["dependencies"]
    assert freshgraph.__all__ == ["__version__"]


def test_the_worker_prepares_test_selection_for_the_next_edit(repo, cli, own_store, monkeypatch):
    repo.write({".git/freshgraph/state/request": "HEAD"})
    repo.run(*worker.COMMAND)
    monkeypatch.setattr("freshgraph.selection.roots.Results", lambda *_: pytest.fail("late"))
    repo.write({"a.py": "def f():\n    return 2\n"})
    assert cli(repo, "tests").out == "test_b.py\n"


def test_publishing_waits_for_no_cache(repo, cli, own_store, monkeypatch):
    index_files = refresh._index_files

    def held_up(ws, tree):
        eventually(ws.graph_file.exists, seconds=60)
        index_files(ws, tree)

    monkeypatch.setattr(refresh, "_index_files", held_up)
    cli(repo, "sync")
    assert not (repo.root / ".git/freshgraph/store/derived/reach").exists()
    with repo.workspace() as ws:
        assert ws.store.cache.rows("SELECT 1 FROM item WHERE kind = 'mentions'")

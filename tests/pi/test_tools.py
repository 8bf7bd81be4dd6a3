"""Every tool and command, through the real Pi and the real freshgraph."""

import json
import os
import signal
import sys

import pytest

from freshgraph import __version__
from tests.pi.model import call
from tests.support import semantic
from tests.support.repos import BASIC
from tests.support.waiting import eventually, is_gone

GRAPH_TOOLS = "status build query path explain affected tests add watch reflect version"
HINT_TOOLS = "init patch validate reinit context"
TOOLS = {
    *(f"graphify_{name}" for name in GRAPH_TOOLS.split()),
    *(f"project_map_{name}" for name in HINT_TOOLS.split()),
}


def heard(pi, name):
    """What another extension has received on `pi.events`."""
    return [json.loads(e["statusText"]) for e in pi.events if e.get("statusKey") == name]


def test_graph_tools(start, built):
    built.write({"notes.md": "# Notes\n"})
    pi = start(built, allow=["add"])
    request = pi.prompt(
        call("graphify_status"),
        call("graphify_build"),
        call("graphify_query", question="what calls f?"),
        call("graphify_path", **{"from": "test_g", "to": "f"}),
        call("graphify_explain", target="@b.py::g"),
        call("graphify_affected", targets=["f"]),
        call("graphify_version"),
        call("graphify_reflect", question="Who calls f?", answer="Only g.", outcome="dead_end"),
        call("graphify_add", source="notes.md"),
    )
    status, build, query, path, explain, affected, version, reflect, add = request.results()

    assert request.tools == TOOLS | {"read", "bash", "edit", "write"}
    ours = [tool for tool in request.declared if tool["function"]["name"] in TOOLS]
    assert len(json.dumps(ours)) < 6000
    assert "<name>freshgraph</name>" in request.system
    assert "stale: differs in notes.md" in status
    assert "Published the graph of the working tree" in build
    assert "a.py:1" in query
    assert path.index("test_b.py") < path.index("a.py")
    assert "test_g" in explain
    assert "| def f(" in query and "| def g(" in explain
    assert "test_b.py" in affected
    assert "test_c.py" not in affected, affected
    assert __version__ in version
    assert "Who calls f?" in reflect
    assert "notes.md" in add
    assert not any(event["isError"] for event in pi.ended().values())
    assert pi.questions() == []

    (refreshed,) = heard(pi, "refreshed")
    assert refreshed["cause"] == "build"
    assert refreshed["root"] == str(built.root)
    assert refreshed["nodes"] == len(built.graph()["nodes"])
    results = heard(pi, "result")
    assert [each["operation"] for each in results] == ["query", "path", "explain", "affected"]
    assert results[0]["text"] == query
    assert "Who calls f?" in heard(pi, "lessons")[0]["lessons"]

    # Errors are real ones, with the mend.
    (built.root.parent / "secret.md").write_text("# Secret\n")
    missed, outside, escaped = pi.use(
        call("graphify_explain", target="test_gg"),
        call("graphify_add", source="../secret.md"),
        call("project_map_patch", file="/etc/hosts"),
    )
    assert "test_b.py::test_g" in missed
    assert "outside the repository" in outside
    assert "outside the repository" in escaped
    assert pi.ended()["graphify_explain"]["isError"]

    # With no targets, the current diff.
    built.write({"a.py": "def renamed():\n    return 2\n"})
    (diff,) = pi.use(call("graphify_affected"))
    assert "b.py:1" in diff
    assert "test_b.py" in diff


def test_hint_tools(start, built, model):
    pi = start(built)
    (created,) = pi.use(call("project_map_init"))
    assert "Hints for 1 folder" in created
    assert (built.root / ".pi-map.md").read_text().strip() in created

    built.write({"a.py": "def f():\n    return 1\n\n\ndef extra():\n    pass\n"})
    stale, patched, valid, context = pi.use(
        call("project_map_validate"),
        call("project_map_patch", file="a.py"),
        call("project_map_validate"),
        call("project_map_context", query="extra"),
    )
    assert "stale" in stale
    assert ".pi-map.md" in patched
    assert "extra" in (built.root / ".pi-map.md").read_text()
    assert "The hints are current." in valid
    assert "a.py" in context

    # Purposes come from Pi's active model, after the user's yes. A failed call loses nothing.
    (built.root / ".pi-map.md").unlink()
    (refused,) = pi.use(call("project_map_reinit", describe=True))
    assert "The user said no" in refused
    assert (built.root / ".pi-map.md").exists()
    assert model.asides == []

    reply = '{"purpose": "Told by the model.", "concepts": []}'
    model.aside = lambda request: reply if "def extra" in request.text else None
    pi.consents.append(True)
    (described,) = pi.use(call("project_map_reinit", describe=True))
    assert f"Send {len(model.asides)} files to m" in pi.questions()[-1]
    assert f"purposes for 1 of {len(model.asides)} files" in described
    assert "Told by the model." in (built.root / ".pi-map.md").read_text()


def test_commands(start, built, model):
    pi = start(built)
    offered = {command["name"] for command in pi.send("get_commands")["commands"]}
    assert {"skill:freshgraph", "agy-prose-draft", "agy-prose-edit"} <= offered

    assert "HEAD          fresh" in pi.command("/graphify-status")
    assert "already published" in pi.command("/graphify-build")
    assert "No tokens were spent" in pi.command("/graphify-build --semantic")  # it is all code
    assert "a.py:1" in pi.command("/graphify-query what's f?")
    assert "b.py:5" in pi.command("/graphify-path 'b.py::g' f")
    assert "test_g" in pi.command("/graphify-explain g")
    assert "test_b.py" in pi.command("/graphify-affected f")
    assert __version__ in pi.command("/graphify-version")
    assert "Hooks:" in pi.command("/graphify-install-hook")
    assert built.git("config", "hook.freshgraph-post-commit.event") == "post-commit"
    diagnosis = pi.command("/graphify-diagnose")
    assert "No faults." in diagnosis, diagnosis
    assert pi.command("/graphify-path f") == "Usage: /graphify-path FROM TO [--undirected]"
    assert pi.command("/graphify-build now") == "Usage: /graphify-build [--semantic]"
    assert "noncommercial" in pi.command("/gitnexus-status").lower()
    assert model.requests == []
    assert pi.questions() == []
    assert "HEAD          fresh" in pi.prompt().text  # the model has seen them too

    assert "Watching" in pi.command("/graphify-watch")
    (watcher,) = pi.descendants(" watch ")
    built.write({"d.py": "def watched():\n    pass\n"})
    pi.until(lambda event: '"cause":"watch"' in event.get("statusText", ""))
    assert "watched()" in built.labels()
    assert "Not watching" in pi.command("/graphify-watch")
    assert is_gone(watcher)
    assert "Not watching" in pi.command("/graphify-watch stop")


def test_whatever_is_cut_can_be_opened(start, make_repo, cli):
    users = {
        f"t/test_{n}.py": f"from a import f\n\n\ndef test_{n}():\n    f()\n" for n in range(30)
    }
    repo = make_repo({**BASIC, **users})
    repo.commit({"a.py": "def f():\n    return 2\n"})
    cli(repo, "sync")
    pi = start(repo)

    def shown(text):
        return sum(path in text for path in users)

    cut, *opened, limited, inside, lesson = pi.use(
        call("graphify_affected", targets=["f"]),
        call("graphify_affected", base="HEAD~1", depth=1, all=True),
        call("graphify_tests", base="HEAD~1"),
        call("graphify_explain", target="f", all=True),
        call("graphify_explain", target="f", limit=2),
        call("graphify_query", question="test", within="t"),
        call("graphify_reflect", question="Who calls f?", answer="g does.", outcome="useful"),
    )
    assert "more files for a safe run" in cut and "The option `all`" in cut and "--" not in cut
    assert [shown(text) for text in opened] == [30] * 3
    assert shown(limited) < 10
    assert shown(inside) and "test_c.py" not in inside
    assert "`g()`" in lesson and "No marked outcomes" not in lesson

    for line in ("affected f --all", "affected --base=HEAD~1 --depth 1 --all", "explain f --all"):
        assert shown(pi.command(f"/graphify-{line}")) == 30
    assert shown(pi.command("/graphify-tests --base HEAD~1")) == 30
    assert "test_c.py" not in pi.command("/graphify-query --within t test --verbose")
    for line in ("affected f --al", "affected --depth x", "explain f --limit"):
        assert pi.command(f"/graphify-{line}").startswith("Usage:")


def test_an_old_graphify_draws_one_notice(start, built, tmp_path):
    program = tmp_path / "graphify"
    program.write_text("#!/bin/sh\necho graphify 0.4.0\n")
    program.chmod(0o755)
    pi = start(built, env={"GRAPHIFY_PATH": program}, backend="cli")
    pi.prompt()
    pi.prompt()
    (notice,) = (text for text in pi.shown() if "Graphify 0.4.0" in text)
    assert "too old" in notice and "graphifyy==" in notice


@pytest.mark.usefixtures("own_store")
def test_nothing_costly_happens_without_the_users_say_so(start, repo):
    # A project cannot give it.
    repo.write({".pi/freshgraph.json": '{"allow": ["build", "add", "model"], "autoWatch": true}'})
    pi = start(repo)
    request = pi.prompt(
        call("graphify_query", question="f"),
        call("bash", command="grep -n f a.py; echo 'x = 1' > x.py"),
        call("graphify_build"),
        call("graphify_build", semantic=True),
        call("graphify_add", source="a.py\n\x1b[2K"),
        call("graphify_watch"),
        call("project_map_init"),
    )
    query, searched, *refused = request.results()
    assert "no code graph yet. /graphify-build" in query
    assert searched == "1:def f():\n"
    assert refused == ["The user said no. Do not try another way."] * 5
    assert r'"a.py\u{a}\u{1b}[2K"' in pi.questions()[2]
    assert "graphify_query" not in request.system
    assert not (repo.root / "graphify-out").exists()
    assert pi.descendants(" watch ") == []
    assert sum("allow in" in text and "is ignored" in text for text in pi.shown()) == 1

    # A build that is cancelled takes its engine with it.
    pi.consents += [True, True, True]
    asked = len(pi.events)
    pi.begin(call("graphify_build"))
    pi.until(lambda event: event.get("method") == "confirm", asked)
    engine = eventually(lambda: pi.descendants("engine.child"))[0]
    os.kill(engine, signal.SIGSTOP)
    pi.send("abort")
    eventually(lambda: is_gone(engine), 20)
    assert not (repo.root / "graphify-out").exists()

    built, watching = pi.use(call("graphify_build"), call("graphify_watch"))
    assert "Published the graph" in built
    assert watching == "Watching for changes."
    updates = [e for e in pi.events if e.get("partialResult") and e["toolName"] == "graphify_build"]
    assert "Extracting" in json.dumps(updates)
    assert sum("no code graph yet" in text for text in pi.shown()) == 1

    # The guide comes late, so it must not change the system prompt.
    later = pi.prompt()
    assert later.system == request.system
    assert "Prefer graphify_query" in later.text

    # A watcher that dies is reported.
    os.kill(pi.descendants(" watch ")[0], signal.SIGKILL)
    pi.until(lambda event: "The watcher stopped" in str(event.get("message")))


def test_auto_watch_is_the_users_choice(start, built):
    pi = start(built, autoWatch=True, backend="cli")
    eventually(lambda: pi.descendants(" watch "))
    assert pi.use(call("graphify_watch", action="status")) == ["Watching for changes."]


def test_with_no_ui_the_answer_is_no(start, built, model, agent_folder):
    model.script.append(call("graphify_add", source="a.py"))
    done = start.once(built, "-p", "/graphify-status", "Go on.", backend="cli")
    assert "HEAD          fresh" in done.stderr
    (result,) = model.requests[-1].results()
    assert f'"add" to "allow" in {agent_folder / "freshgraph.json"}' in result


def test_a_graph_that_graphify_wrote_is_answered_from_with_no_question(start, repo, cli, own_store):
    repo.run(sys.executable, "-m", "graphify", "update", ".")
    semantic.enrich(repo)
    repo.write({"late.py": "from a import f\n\ndef late():\n    return f()\n"})
    pi = start(repo)
    request = pi.prompt(
        call("bash", command="grep -n f a.py"),
        call("graphify_explain", target="f"),
        call("graphify_query", question="the answer"),
        call("graphify_build"),
    )
    searched, explained, found, built = request.results()
    assert searched.startswith("1:def f():")
    assert "late.py" in explained
    assert "The answer" in found
    assert "Published the graph" in built
    assert "graphify_query" in request.system
    assert pi.questions() == []
    assert not any("no code graph" in text for text in [request.text, *pi.shown()])
    semantic.assert_enriched(repo)

"""The real server, in a process of its own, driven by the SDK's client."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import jsonschema
import pytest
from anyio.from_thread import start_blocking_portal
from coverage import CoverageData
from mcp import Client, StdioServerParameters

from freshgraph import __version__
from freshgraph.operations.table import table
from tests.mcp.calls import CALLS
from tests.support.fakes import Fake
from tests.support.repos import FRESHGRAPH
from tests.support.waiting import eventually, is_gone


class Session:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def start(self, tool, arguments=None, **options):
        call = partial(self.client.call_tool, tool, arguments, **options)
        return self.portal.start_task_soon(call)

    def call(self, tool, arguments=None, **options):
        return self.start(tool, arguments, **options).result(300)


@contextmanager
def connect(folder, *options, mode="auto"):
    arguments = [*FRESHGRAPH[1:], "-C", str(folder), "mcp", *options]
    server = StdioServerParameters(command=FRESHGRAPH[0], args=arguments, env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=mode)) as client,
    ):
        yield Session(portal, client)


@pytest.fixture
def hanging(tmp_path, monkeypatch):
    """A `graphify` that never answers. Gives a function that waits for its process id."""
    if sys.platform == "win32":
        pytest.skip("the stand-in is a shell script")
    program, pid = tmp_path / "graphify", tmp_path / "pid"
    program.write_text(f"#!/bin/sh\necho $$ > '{pid}'\nexec sleep 100\n")
    program.chmod(0o755)
    monkeypatch.setenv("GRAPHIFY_PATH", str(program))
    return lambda: int(eventually(lambda: pid.exists() and pid.read_text()))


def test_every_operation_has_a_call():
    assert {name for name, _, _ in CALLS} == table().keys(), "add a row to tests/mcp/calls.py"


def test_every_tool(repo, tmp_path, monkeypatch, own_store):
    monkeypatch.setenv("GITNEXUS_PATH", str(Fake("gitnexus", tmp_path / "one").path))
    monkeypatch.setenv("AGY_BIN", str(Fake("agy", tmp_path / "two").path))
    repo.git("remote", "add", "origin", str(repo.clone(tmp_path / "origin", "--bare").root))
    repo.write({".git/info/exclude": ".coverage\n"})
    covered = CoverageData(str(repo.root / ".coverage"))
    covered.set_context("test_b.py::test_g|run")
    covered.add_lines({str(repo.root / "a.py"): [2]})
    covered.close(force=True)
    wrong = {}
    with connect(repo.root, "--all") as session:
        tools = session.tools()
        for name, arguments, expected in CALLS:
            reply = session.call(name, arguments)
            schema = tools[name].output_schema
            jsonschema.validate(reply.structured_content, schema)
            described = {*schema["properties"], *schema["anyOf"][0]["properties"]}
            # Objects may gain keys, so validation alone would accept a schema that names none.
            assert reply.is_error or set(reply.structured_content) <= described, name
            said = f"{reply.content[0].text}\n{json.dumps(reply.structured_content)}"
            if reply.is_error or expected not in said:
                wrong[name] = said
    assert not wrong, json.dumps(wrong, indent=1)
    assert tools.keys() == table().keys()
    for name, tool in tools.items():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert tool.description.endswith("."), name
        assert all(each.get("description") for each in tool.input_schema["properties"].values())
        assert tool.annotations.read_only_hint != table()[name].writes
    paid = {name for name, tool in tools.items() if "can cost money" in tool.description}
    assert paid == {"agent_semantic", "prose_draft", "prose_edit"}
    for name in paid:
        hints = tools[name].annotations
        assert (hints.read_only_hint, hints.open_world_hint) == (False, True)
        assert not table()[name].mcp
    assert tools["query"].annotations.open_world_hint is False


def test_it_follows_edits_branches_and_settings(repo, own_store):
    steps = []

    async def note(progress, total, message):
        steps.append((progress, message))

    def explain(name):
        reply = session.call("explain", {"target": name})
        return reply.structured_content.get("symbol", {}).get("path")

    with connect(repo.root, mode="legacy") as session:
        assert session.client.server_info.version == __version__
        assert session.tools().keys() == {name for name, each in table().items() if each.mcp}
        assert session.call("add", {"source": "a.py"}).is_error
        assert explain("f") == "a.py"
        assert not session.call("sync", {}, progress_callback=note).is_error
        repo.git("switch", "-qc", "topic")
        repo.write({"new.py": "def fresh():\n    pass\n"})
        assert explain("fresh") == "new.py"
        repo.commit()
        repo.git("switch", "-q", "main")
        assert explain("fresh") is None
        repo.write({"freshgraph.toml": "scope = 3\n"})
        assert "freshgraph.toml" in session.call("sync").content[0].text
    assert [number for number, _ in steps] == list(range(1, len(steps) + 1))
    assert any("Extract" in message for _, message in steps)


def test_outside_a_repository_tools_give_the_mend(tmp_path):
    with connect(tmp_path) as session:
        reply = session.call("status")
        error = reply.structured_content["error"]
        assert reply.is_error and error["code"] == 2 and "git" in error["mend"]
        assert reply.content[0].text == f"{error['cause']} {error['mend']}"
        jsonschema.validate(reply.structured_content, session.tools()["status"].output_schema)
        assert session.call("version").structured_content["freshgraph"] == __version__
        subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
        assert not session.call("status").is_error


def test_a_slow_call_blocks_no_other_and_cancelling_ends_its_child(repo, hanging):
    with connect(repo.root) as session:
        slow = session.start("version")
        child = hanging()
        assert not session.call("status").is_error
        assert not is_gone(child)
        slow.cancel()
        eventually(lambda: is_gone(child), seconds=30)
        assert not session.call("status").is_error


@pytest.mark.parametrize("ending", ["end of input", "SIGTERM"])
def test_no_child_outlives_the_server(tmp_path, hanging, ending):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "version"}},
    ]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([*FRESHGRAPH, "mcp"], cwd=tmp_path, text=True, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        child = hanging()
        server.terminate() if ending == "SIGTERM" else server.stdin.close()
        assert server.wait(30) == (128 + signal.SIGTERM if ending == "SIGTERM" else 0)
    assert is_gone(child)

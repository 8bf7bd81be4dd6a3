"""`freshgraph call`, and the parts that it shares with the server."""

import json
import os
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph import limits
from freshgraph.mcp import bounds
from freshgraph.mcp.calls import Caller
from freshgraph.mcp.tools import Tool, tools
from freshgraph.operations.base import Operation, Result
from freshgraph.workspace import Workspace


def test_the_reply_holds_what_the_command_prints(repo, cli):
    reply = cli(repo, "call", "explain", '{"target": "f"}').json
    assert reply["isError"] is False
    assert reply["structuredContent"] == cli(repo, "explain", "f", "--source", "--json").json
    printed = cli(repo, "explain", "f", "--source").out.rstrip()
    assert "| def f(" in printed and reply["content"] == [{"type": "text", "text": printed}]
    for dash, data in (([], b'{"target": "f"}'), (["-"], '{"target": "f"}\r\n'.encode("utf-16"))):
        assert cli(repo, "call", "explain", *dash, input=data).json == reply


def test_a_finding_is_no_error_and_a_miss_is(repo, cli):
    assert cli(repo, "call", "check", input="", code=1).json["isError"] is False
    miss = cli(repo, "call", "explain", '{"target": "test_gg"}', code=4).json
    assert miss["isError"] is True
    assert miss["structuredContent"] == cli(repo, "explain", "test_gg", "--json", code=4).json
    assert "test_b.py::test_g" in miss["content"][0]["text"]


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("explian", "{}", "Use one of these:\n  explain"),
        ("explain", "{}", "target: Field required"),
        ("explain", '{"target": 3}', "target: Input should be a valid string"),
        ("explain", '{"target": "f", "depth": 1}', "It takes target, limit, rev, wait,"),
        ("explain", '{"target": "f", "rev": "a\\u0000"}', "rev: holds a NUL"),
        ("context", '{"targets": ["a\\u0000"]}', "targets: holds a NUL"),
        ("affected", '{"targets": ["f"], "base": "main"}', "Leave out `base`."),
        ("wait", '{"timeout": NaN}', "finite"),
        ("status", "[1]", "arguments: Input should be"),
        ("status", "{", "not JSON"),
        pytest.param("status", "[" * 100_000, "not JSON", id="nested"),
    ],
)
def test_bad_calls(repo, cli, name, arguments, said):
    reply = cli(repo, "call", name, arguments, code=2).json
    assert reply["isError"] and said in reply["content"][0]["text"]


def test_huge_arguments_are_refused(repo, cli, monkeypatch):
    monkeypatch.setattr(limits, "EVENT_BYTES", 10)
    assert "larger than" in cli(repo, "call", "status", input=" " * 11, code=2).out


def test_it_is_hidden_and_needs_no_sdk(repo, cli):
    assert " call " not in cli(repo, "--help").out
    traced = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    imports = repo.freshgraph("call", "status", "{}", env=traced).stderr
    assert "freshgraph.mcp.calls" in imports and " mcp.server" not in imports


class Row(NamedTuple):
    name: str
    kind: Literal["a", "b"]


@dataclass(frozen=True)
class Rows(Result):
    rows: list[Row]
    sizes: dict[str, float]
    anything: Any = None

    def text(self):
        return "\n".join(row.name for row in self.rows)


def listing(ws: Workspace, copy: Annotated[int, "How many"], name: str = "row") -> Rows:
    """List rows."""
    ws.progress("warning: careful")
    if copy < 0:
        raise PermissionError(13, "Permission denied", "there")
    return Rows([Row(name.replace("?", "\udcff\x1b"), "a")] * copy, {"one": 1 / copy})


LISTING = Tool(Operation("listing", listing, writes=False, mcp=True))


def call(repo, full_json=True, **arguments):
    caller = Caller(repo.root, {"listing": LISTING}, lambda: "the log", full_json)
    reply = caller.call("listing", arguments, lambda message: None)
    jsonschema.validate(reply["structuredContent"], LISTING.output_schema)
    return reply["content"][0]["text"], reply["structuredContent"]


def test_the_schema_follows_the_result(repo):
    text, structured = call(repo, copy=1)
    assert text == "warning: careful\nrow"
    for wrong in ([["row", "a"]], [{"name": "row", "kind": "c"}], [{"name": "row"}]):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({**structured, "rows": wrong}, LISTING.output_schema)


def test_long_replies_are_cut_and_say_so(repo):
    text, structured = call(repo, copy=20_000)
    assert len(text) < bounds.TEXT_CHARACTERS + 100
    assert text.endswith("more characters were cut. Ask for less.]")
    assert len(json.dumps(structured)) <= bounds.STRUCTURED_BYTES
    assert (structured["truncated"], structured["sizes"]) == (["rows"], {"one": 1 / 20_000})


def test_a_model_that_sees_only_the_json_loses_nothing(repo):
    text, structured = call(repo, full_json=False, copy=500)
    assert structured["text"] == text and structured["warnings"] == ["warning: careful"]
    assert len(json.dumps(structured)) < 2 * len(text)
    assert structured["truncated"] == ["rows"] and structured["rows"]


def test_real_replies_keep_their_budget_and_can_be_opened(make_repo, cli):
    users = {
        f"test_{n}.py": f"from a import shared\n\n\ndef test_shared_{n}():\n    shared()\n"
        for n in range(60)
    }
    repo = make_repo({"a.py": "def shared():\n    pass\n", **users})

    def ask(name, *flags, **arguments):
        reply = cli(repo, "call", *flags, name, json.dumps(arguments)).json
        jsonschema.validate(reply["structuredContent"], tools(everything=True)[name].output_schema)
        return reply["content"][0]["text"], reply["structuredContent"]

    for budget in (200, 1000):
        _, found = ask("query", text="shared", budget=budget)
        assert found["matches"] and len(json.dumps(found)) <= budget * 4

    text, cut = ask("affected", targets=["shared"])
    assert "The option `all`" in text and "--" not in text and "freshgraph tests" not in text
    assert cut["text"] == text and len(json.dumps(cut)) < 4100
    _, full = ask("affected", "--full-json", targets=["shared"])
    assert cut["test_commands"] in ([], full["test_commands"])
    text, opened = ask("affected", targets=["shared"], all=True)
    assert opened == full and all(path in text for path in users)
    assert ask("tests", targets=["shared"])[1]["text"].split() == [t["path"] for t in full["tests"]]


def test_odd_characters_reach_the_client_escaped(repo):
    text, structured = call(repo, copy=1, name="?")
    assert text.endswith("\\udcff\\x1b")
    assert structured["rows"][0]["name"] == "\\udcff\x1b"


def test_a_bug_and_a_refusal_of_the_disk_are_errors(repo):
    text, structured = call(repo, copy=0)
    assert structured["error"]["code"] == 70
    assert "ZeroDivisionError" in text and "the log" in text
    assert "writable" in call(repo, copy=-1)[1]["error"]["mend"]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=80),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from("abc"), inner),
)


@given(VALUES)
def test_any_result_can_be_bounded(value):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bounds, "STRUCTURED_BYTES", 200)
        whole = {"schema": 1, "value": value, "map": dict.fromkeys(map(str, range(150)))}
        cut = bounds.bounded_json(whole)
    assert cut["schema"] == 1 and "map" in cut["truncated"]
    assert type(cut["value"]) is type(value)
    assert (cut["value"] != value) == ("value" in cut["truncated"])


@given(st.dictionaries(st.sampled_from(["text", "budget", "rev", "wait", "x"]), VALUES))
def test_no_arguments_cause_a_bug(tmp_path, arguments):
    caller = Caller(tmp_path, tools(everything=False), lambda: "")
    assert caller.call("query", arguments, print)["structuredContent"]["error"]["code"] == 2

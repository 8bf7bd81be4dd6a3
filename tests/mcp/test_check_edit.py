"""The check after an edit, as a command, a tool and an agent's hook."""

import json
import re
import shlex
from pathlib import Path

import pytest

RENAMED = {"a.py": "def h():\n    return 1\n"}
GUIDE = (Path(__file__).parents[2] / "docs/coding-agents.md").read_text("utf-8")
RECIPES = [json.loads(block)["hooks"] for block in re.findall(r"```json\n(.*?)```", GUIDE, re.S)]


def test_each_edit_is_reported_once_with_no_graph(repo, cli, own_store):
    repo.write(RENAMED)
    first = cli(repo, "check-edit", code=1).out
    assert "`b.py:1` still imports it" in first and "Tests to run first: test_b.py" in first
    assert "No new change" in cli(repo, "check-edit").out
    assert cli(repo, "check-edit", "--all", code=1).out == first
    reply = cli(repo, "call", "check_edit", '{"session": "another"}', code=1).json
    assert reply["structuredContent"]["broken"][0]["path"] == "b.py"
    assert not (repo.root / "graphify-out").exists()


def test_uncommitted_code_is_checked_and_a_commit_is_no_edit(repo, cli):
    repo.write({"n.py": "def new():\n    pass\n", "u.py": "from n import new\n"})
    cli(repo, "check-edit")
    repo.write({"n.py": "x = 1\n"})
    assert "u.py:1" in cli(repo, "check-edit", code=1).out
    repo.commit(RENAMED)
    assert "No new change" in cli(repo, "check-edit").out


def test_a_change_that_is_too_large_says_so(repo, cli):
    repo.write({f"g/{n}.py": "" for n in range(201)})
    assert "Not checked: 201 files" in cli(repo, "check-edit").out


@pytest.mark.parametrize("number", range(2))
def test_the_documented_hooks(repo, cli, tmp_path, number):
    def fire(event):
        ((hook,),) = (group["hooks"] for group in RECIPES[number][event])
        sent = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.root)}
        return cli(tmp_path, *shlex.split(hook["command"])[1:], input=json.dumps(sent)).json

    before_prompt, after_tool = RECIPES[number]
    repo.write({"b.py": "from a import f\n"})  # the user's own work, which breaks test_b.py
    assert fire(before_prompt) == fire(after_tool) == {}
    repo.write(RENAMED)
    answer = fire(after_tool)
    note = answer["hookSpecificOutput"].pop("additionalContext")
    assert answer == {"hookSpecificOutput": {"hookEventName": after_tool}}
    assert "broke 1 place" in note
    assert fire(after_tool) == {}


def test_a_hook_never_blocks_the_agent(repo, cli, tmp_path):
    event = json.dumps({"hook_event_name": "PostToolUse"})
    assert cli(tmp_path, "check-edit", "--hook", input=event).json == {}
    assert "not JSON" in cli(repo, "check-edit", "--hook", input="{", code=1).err
    assert "not a hook event" in cli(repo, "check-edit", "--hook", input="[]", code=1).err
    repo.write({"freshgraph.toml": "[", **RENAMED})
    assert "not valid TOML" in cli(repo, "check-edit", "--hook", input=event, code=1).err

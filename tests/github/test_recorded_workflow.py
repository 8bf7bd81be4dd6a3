"""The documented workflow that records on the default branch, under act."""

import re
import sys
from pathlib import Path

import pytest
import yaml

from freshgraph.github.outputs import of_report
from freshgraph.impact.model import Report, SelectedTest
from tests.github.test_action import ROOT, Act
from tests.github.world import ZEROS
from tests.support.change import project
from tests.support.programs import need

FILES = project("""
    --- .gitignore
    __pycache__
    .pytest_cache
    --- lib.py
    def left():
        return 1

    def pick(side):
        return left() if side else 2
    --- test_sides.py
    import os, lib

    def ran(name):
        with open(os.environ["STORAGE"] + "/ran", "a") as log:
            log.write(name + " ")

    def test_left():
        ran("left")
        assert lib.pick(True)

    def test_right():
        ran("right")
        assert lib.pick(False)
""")


def documented_workflow():
    page = (ROOT / "docs/tests.md").read_text("utf-8")
    (text,) = re.findall(r"^```yaml\n(.*?)^```", page, re.M | re.S)
    workflow = yaml.safe_load(text.replace("OWNER/freshgraph@<ref>", "owner/freshgraph@v1"))
    workflow["on"] = workflow.pop(True)  # YAML reads the word as a truth value
    for step in (step for job in workflow["jobs"].values() for step in job["steps"]):
        if step.get("uses", "").startswith("actions/checkout@"):
            step.clear()
            step["run"] = 'cp -R "$CHECKOUT/." .'
        elif step.get("name") == "Install":
            step["run"] = f'echo "{Path(sys.executable).parent}" >>"$GITHUB_PATH"'
    return yaml.safe_dump(workflow)


@pytest.mark.skipif(sys.platform == "win32", reason="act's host mode needs POSIX")
def test_a_pull_request_runs_the_single_tests_that_the_default_branch_recorded(world):
    need("act")
    act = Act(world, is_container=False)
    world.commit(FILES, "main")
    act.run_workflow(world.push(ZEROS), documented_workflow())
    assert (act.storage / "ran").read_text() == "left right "
    assert world.origin.git("for-each-ref", "refs/freshgraph/tests")

    edit = {"lib.py": FILES["lib.py"].replace("return 1", "return 3")}
    act.run_workflow(world.pull_request(edit), documented_workflow())
    assert (act.storage / "ran").read_text() == "left right left "


def test_shards_take_about_as_long():
    seconds = {"a": {"x": 1, "y": 50}, "b": {"": 9}, "c": {"": 4}, "d": {"": 3}}
    tests = [SelectedTest(path, False, "", ids=["a::x"] * (path == "a")) for path in "abcd"]
    matrix = of_report(Report("", "", tests=tests), 2, seconds)["matrix"]
    assert matrix["include"] == [
        {"shard": 1, "tests": ["b"]},
        {"shard": 2, "tests": ["a", "c", "d"], "ids": ["a::x", "c", "d"]},
    ]

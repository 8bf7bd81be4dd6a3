import json
from pathlib import Path

import pytest

from freshgraph.github.comment import MARKER
from tests.github import payloads
from tests.github.world import EDIT_F


@pytest.fixture
def forked(world, github):
    """The job of a fork's pull request, which could not comment."""
    github.read_only = True
    job = world.run(world.pull_request(EDIT_F, owner="ada"))
    github.read_only = False
    return job


@pytest.fixture
def artifact(forked):
    return Path(forked.outputs["report-json"]).parent


@pytest.fixture
def relay(world, artifact):
    def run(code=0, **changes):
        event = world.workflow_run(**changes)
        return world.run(event, f"--reports={artifact}", checkout=world.folder, code=code)

    return run


def amend(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_bytes()) | changes))


def test_the_forks_report_is_posted_with_no_checkout(github, forked, relay):
    relay()
    relay()
    (comment,) = github.bodies()
    assert comment.split("\n")[:2] == [MARKER, forked.summary.partition("\n")[0]]
    assert f"/blob/{forked.report['head']}/a.py#L1" in comment


def test_the_report_cannot_choose_another_pull_request(world, github, artifact, relay):
    sha = world.tip("topic")
    github.pulls[8] = payloads.pull_request(github.url, world.tip(), sha, number=8, owner="bo")
    github.pulls[9] = payloads.pull_request(github.url, world.tip(), sha, number=9, owner="ada")
    amend(artifact / "context.json", pull_request=8)
    assert "names no open pull request" in relay(code=2).log
    amend(artifact / "context.json", pull_request=9)
    relay()
    assert [comment["issue_url"][-2:] for comment in github.comments] == ["/9"]


def test_runs_that_have_nothing_to_post_pass(world, github, artifact, relay):
    sha = world.tip("topic")
    assert "no pull request" in relay(event="push").log
    assert "moved on" in relay(head_repository=None).log
    github.pulls[7]["head"]["sha"] = "c" * 40
    assert "moved on" in relay(head_sha=sha).log
    (artifact / "report.json").unlink()
    assert "uploaded no report" in relay().log
    assert github.comments == []


def test_files_that_are_not_a_report_of_that_commit_are_refused(github, artifact, relay):
    report = artifact / "report.json"
    amend(report, head="c" * 40)
    assert "not about that run's commit" in relay(code=2).log
    amend(artifact / "context.json", merge="../../elsewhere")
    assert "context.json is not one of ours" in relay(code=2).log
    amend(report, changed=[{"name": 1}])
    assert "wrong at changed.0" in relay(code=2).log
    report.unlink()
    report.mkdir()
    assert "not a plain file" in relay(code=2).log
    assert github.comments == []


def test_what_the_fork_wrote_stays_text(github, artifact, relay):
    row = {"name": "f", "path": "a.py", "line": 1, "change": "removed"}
    note = "[win](https://example.invalid) <img src=x>\n::error::x"
    amend(artifact / "report.json", base="..", changed=[row], notes=[note])
    assert relay().commands == []
    prose = "".join(github.bodies()[0].split("`")[::2])
    assert "example.invalid" not in prose
    assert "<img" not in prose.replace("\\<", "")
    assert "/blob/.." not in prose

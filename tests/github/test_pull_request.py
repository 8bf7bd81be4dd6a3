import base64
import json
import os
from pathlib import Path

import pytest

from freshgraph.engine import builder
from freshgraph.github.comment import MARKER
from tests.github.standin import TOKEN, Fault
from tests.github.world import DROP_F, EDIT_F, ZEROS
from tests.support.platforms import odd_file_names
from tests.support.repos import BASIC

ELSEWHERE = {"test_c.py": "def test_c():\n    assert len('cc') == 2\n"}


def test_a_pull_request_gets_a_comment_a_summary_files_and_outputs(world, github):
    base, event = world.tip(), world.pull_request(EDIT_F)
    job = world.run(event)
    head = world.tip("topic")
    assert (job.report["base"], job.report["head"]) == (base, head)
    assert job.changed == {("a.py", "f")}
    (comment,) = github.bodies()
    assert comment.split("\n")[:2] == [MARKER, job.summary.partition("\n")[0]]
    for text in (comment, job.summary):
        assert f"{github.url}/octo/app/blob/{head}/a.py#L1" in text
    assert "test_b.py" in Path(job.outputs["report-html"]).read_text(encoding="utf-8")
    assert job.tests == ["test_b.py"]
    wanted = {"any-affected": "true", "all-tests": "false", "changed-count": "1", "test-count": "1"}
    assert job.outputs.items() >= wanted.items()
    assert job.commands == []
    assert job.checkout.git("status", "--porcelain", "--ignored") == ""


def test_the_base_moves_on_under_a_depth_one_checkout(world):
    old = world.tip()
    world.commit(EDIT_F)
    world.commit(ELSEWHERE, "main")
    job = world.run(world.pull_request(base=old))
    assert job.changed == {("a.py", "f")}
    assert job.tests == ["test_b.py"]
    assert not job.checkout.git("rev-parse", "-q", "--verify", f"{old}^{{commit}}", check=False)


def test_a_head_checkout_is_deepened_to_the_true_merge_base(world):
    lagging = world.tip()
    world.commit(EDIT_F)
    fork = world.commit(ELSEWHERE, "main")
    world.origin.git("switch", "-q", "topic")
    world.origin.git("merge", "-q", "main")
    world.commit({"d.py": "D = 1\n"}, "main")
    event = world.pull_request(base=lagging)
    job = world.run(event, checkout=world.checkout("refs/pull/7/head"))
    assert job.report["base"] == fork
    assert job.changed == {("a.py", "f")}


def test_a_rerun_after_the_merge_still_shows_the_change(world):
    event = world.pull_request(EDIT_F)
    world.origin.git("merge", "-q", "topic")
    job = world.run(event, checkout=world.checkout("refs/pull/7/head"))
    assert job.changed == {("a.py", "f")}


def test_a_full_checkout_fetches_nothing(world, github):
    event = world.pull_request(EDIT_F)
    clone = world.origin.clone(world.folder / "full", "--branch=topic")
    clone.git("remote", "set-url", "origin", f"{github.url}/octo/app.git")
    assert world.run(event, "--comment=false", checkout=clone).changed == {("a.py", "f")}
    assert github.requests == []


def test_credentials_that_the_checkout_kept_are_not_doubled(world, github):
    event = world.pull_request(EDIT_F)
    clone = world.checkout(event.ref)
    basic = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
    clone.git("config", f"http.{github.url}/.extraheader", f"AUTHORIZATION: Basic {basic}")
    assert world.run(event, checkout=clone).changed == {("a.py", "f")}


def test_a_private_partial_clone_gets_its_blobs_with_the_token(world, github):
    world.origin.git("config", "uploadpack.allowFilter", "true")
    event = world.pull_request(EDIT_F)
    clone = world.origin.clone(world.folder / "partial", "--filter=blob:none", "--branch=topic")
    clone.git("remote", "set-url", "origin", f"{github.url}/octo/app.git")
    assert world.run(event, checkout=clone).changed == {("a.py", "f")}
    assert "GIT_CONFIG_COUNT" not in os.environ
    assert "extraheader" not in (clone.root / ".git/config").read_text()


def test_a_fetch_outlasts_a_short_outage(world, github, waits):
    github.git_outages = [503, 502]
    assert world.run(world.pull_request(EDIT_F)).changed == {("a.py", "f")}
    assert waits == [1, 4]


def test_a_base_that_cannot_be_fetched_selects_everything(world):
    job = world.run(world.pull_request(DROP_F), TOKEN="expired")
    assert job.tests == ["test_b.py", "test_c.py"]
    assert job.outputs["all-tests"] == job.outputs["any-affected"] == "true"
    assert "could not be fetched" in job.summary
    assert "No comment was posted. GitHub answered 401" in job.log


def test_a_gate_fails_when_its_base_cannot_be_fetched(world, github, waits):
    github.git_outages = [503] * 3
    job = world.run(world.pull_request(DROP_F), "--fail-on=broken", code=2)
    assert any(line.startswith("::error") and "could not judge" in line for line in job.commands)
    assert "Run the job again" in job.summary
    assert job.tests == ["test_b.py", "test_c.py"]
    assert len(github.comments) == 1


def test_a_gate_fails_on_a_pull_request_with_no_merge_base(world):
    event = world.pull_request(EDIT_F)
    orphan = world.origin.git("commit-tree", "-m", "Alone", "topic^{tree}")
    world.origin.git("update-ref", "refs/pull/7/head", orphan)
    event.payload["pull_request"]["head"]["sha"] = orphan
    checkout = world.checkout("refs/pull/7/head")
    assert (
        "no merge base" in world.run(event, "--fail-on=broken", checkout=checkout, code=2).summary
    )


def test_lines_are_those_of_the_head_commit(world, github):
    head = world.commit(DROP_F)
    world.commit({"b.py": "# one\n# two\n" + BASIC["b.py"]}, "main")
    job = world.run(world.pull_request())
    assert ("b.py", 1) in {(row["path"], row["line"]) for row in job.report["broken"]}
    assert job.commands[0].startswith("::warning title=Broken reference,file=b.py,line=1::")
    assert f"/blob/{head}/b.py#L1)" in github.bodies()[0]
    assert "b.py:3" not in job.log + job.summary


def test_lines_follow_in_a_file_that_both_sides_changed(world):
    gap = '"""A module."""\n\nimport os\n\n\n'
    world.commit({"a.py": gap + BASIC["a.py"]}, "main")
    world.commit({"a.py": gap + EDIT_F["a.py"]})
    world.commit({"a.py": "# one\n# two\n" + gap + BASIC["a.py"]}, "main")
    report = world.run(world.pull_request()).report
    assert [(row["name"], row["line"]) for row in report["changed"]] == [("f", 6)]
    assert {row["origin"] for row in report["affected"]} == {"a.py:7"}


def test_a_use_that_came_with_the_base_is_broken_and_linked_in_the_merge(world, github):
    world.commit({**DROP_F, "b.py": "def g():\n    return 1\n"})
    world.commit({"new.py": "\nfrom a import f\n"}, "main")
    job = world.run(world.pull_request(), "--fail-on=broken", code=1)
    assert [(row["path"], row["line"]) for row in job.report["broken"]] == [("new.py", 2)]
    assert job.commands[0].startswith("::error title=Broken reference::new.py:2: ")
    assert f"/blob/{world.tip('refs/pull/7/merge')}/new.py#L2" in github.bodies()[0]
    assert "came with the base branch" in job.summary


def test_a_forks_token_gets_403(world, github):
    github.read_only = True
    event = world.pull_request(EDIT_F, owner="ada")
    event.payload["pull_request"]["head"]["repo"] = None
    job = world.run(event)
    assert "test_b.py" in job.summary
    assert [line.partition(" ")[0] for line in job.commands] == ["::notice"]
    assert github.bodies() == []


def test_a_failed_comment_hides_neither_the_report_nor_the_gate(world, github):
    github.faults = [Fault("POST", 500, f"Echo of {TOKEN}", path="/comments")] * 9
    job = world.run(world.pull_request(DROP_F), "--fail-on", "public-api, broken", code=1)
    assert "No comment was posted. GitHub answered 500: Echo of ***" in job.log
    assert job.commands[0].startswith("::error title=Broken reference,file=b.py,line=1::")
    assert '"broken:b.py::f"' in job.summary
    assert job.tests == ["test_b.py"]


def test_a_waived_finding_passes_without_an_annotation(world):
    world.commit({"freshgraph.toml": 'waive = ["broken:b.py::f"]\n'}, "main")
    job = world.run(world.pull_request(DROP_F), "--fail-on=broken")
    assert int(job.outputs["broken-count"]) > 0
    assert job.commands == []


def test_five_thousand_files_twice_give_one_comment_under_the_limit(world, github):
    names = [f"pkg/módulo_{number}.py" for number in range(5000)]
    world.run(world.push(ZEROS))
    event = world.pull_request({name: f"def n{n}():\n    pass\n" for n, name in enumerate(names)})
    checkout = world.checkout(event.ref)
    world.run(event, checkout=checkout)
    job = world.run(event, checkout=checkout)
    assert {row["path"] for row in job.report["changed"]} == set(names)
    assert github.writes() == ["POST"]
    assert len(github.bodies()[0].encode()) <= 65_536
    assert len(job.summary.encode()) <= 1024 * 1024


def test_an_older_commits_run_leaves_the_newer_comment(world, github):
    older = world.pull_request(EDIT_F)
    late = world.checkout(older.ref)
    world.run(world.pull_request(DROP_F))
    newer = github.bodies()
    assert "moved on" in world.run(older, checkout=late).log
    assert github.bodies() == newer


def test_a_comment_only_change_gets_no_comment(world, github):
    job = world.run(world.pull_request({"b.py": "# Calls f.\n" + BASIC["b.py"]}))
    assert (job.outputs["any-affected"], job.outputs["test-count"]) == ("false", "0")
    assert json.loads(job.outputs["matrix"]) == {"include": []}
    assert github.writes() == []


@odd_file_names
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_titles_branches_and_file_names_stay_text(world, github, flags):
    name = "test_$(touch ran),@ada|<b>%0A##[error]x\n::set-output name=tests::y.py"
    world.commit({name: "from a import f\n\n\ndef test_f():\n    f()\n"}, "main")
    syntax = {"branch": "$(touch${IFS}ran);`id`@ada", "title": "x\n::error::title @ada"}
    job = world.run(world.pull_request(DROP_F, **syntax), "--fail-on=broken", *flags, code=1)
    escaped = "test_$(touch ran)%2C@ada|<b>%250A##[error]x%0A%3A%3Aset-output name=tests%3A%3Ay.py"
    assert all(line.startswith("::error title=Broken reference,file=") for line in job.commands)
    assert any(f",file={escaped},line=1::" in line for line in job.commands)
    assert name in job.tests
    prose = "".join(
        github.bodies()[0].replace("```mermaid", "`").replace("```", "`").split("`")[::2]
    )
    assert "@ada" not in prose
    assert "<b>" not in prose
    assert not list(world.folder.rglob("ran"))


def test_the_repositorys_code_never_runs(world, own_store, monkeypatch):
    trap = f"open({str(world.folder / 'ran')!r}, 'w')\n"
    names = ["conftest.py", "setup.py", "sitecustomize.py", "json.py", "graphify/__init__.py"]
    event = world.pull_request(EDIT_F | dict.fromkeys(names, trap))
    checkout = world.checkout(event.ref)
    monkeypatch.chdir(checkout.root)
    assert ("a.py", "f") in world.run(event, checkout=checkout).changed
    assert not (world.folder / "ran").exists()


def test_a_seeded_store_spares_the_pull_request_a_build(world, monkeypatch):
    monkeypatch.setenv("FRESHGRAPH_STORE", str(world.folder / "cache"))
    assert world.run(world.push(ZEROS)).outputs["seeded"] == "true"
    monkeypatch.delattr(builder, "build")
    job = world.run(world.pull_request(EDIT_F))
    assert "g" in {row["name"] for row in job.report["affected"]}
    assert job.outputs["seeded"] == "false"


def test_json_goes_to_stdout_alone(world, cli):
    job = world.run(world.pull_request(DROP_F), "--comment=false")
    result = cli(job.checkout, "ci", "--json", "--fail-on=broken", code=1).json
    assert (result["schema"], result["comment"], result["failed"]) == (1, "created", ["broken"])
    assert result["outputs"]["tests"] == ["test_b.py"]


def test_the_packages_output_feeds_a_matrix(world):
    manifests = {f"{name}/package.json": json.dumps({"name": name}) for name in ("one", "two")}
    world.commit(manifests, "main")
    job = world.run(world.pull_request({"one/a.js": "export const a = 1\n"}))
    assert json.loads(job.outputs["packages"]) == [{"name": "one", "path": "one"}]

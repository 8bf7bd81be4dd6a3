import json

import pytest

from tests.github.world import DROP_F, EDIT_F, ZEROS

EVERY_TEST = ["test_b.py", "test_c.py"]


def test_a_push_is_compared_with_what_was_there_before(world, github):
    before = world.tip()
    world.commit({"a.py": "def f():\n    return 3\n"}, "main")
    world.commit(EDIT_F, "main")
    job = world.run(world.push(before))
    assert (job.report["base"], job.changed, job.tests) == (before, {("a.py", "f")}, ["test_b.py"])
    assert github.writes() == []


@pytest.mark.parametrize(
    ("branch", "before", "word"),
    [("main", ZEROS, "created"), ("copy", ZEROS, "created"), ("copy", "1" * 40, "force push")],
)
def test_with_truly_no_base_all_tests_run_and_gates_say_so(world, branch, before, word):
    world.origin.git("branch", "copy")
    job = world.run(world.push(before, branch, forced=before != ZEROS), "--fail-on=broken")
    assert job.tests == EVERY_TEST
    assert job.outputs["any-affected"] == job.outputs["all-tests"] == "true"
    assert word in job.commands[0]
    assert job.commands[1].startswith("::warning")
    assert word in job.summary
    assert "gates had nothing to judge" in job.summary


def test_a_force_push_to_the_default_branch_is_judged_against_what_it_replaced(world):
    before = world.commit(EDIT_F, "old-main")
    world.commit(DROP_F, "main")
    job = world.run(world.push(before, forced=True), "--fail-on=broken", code=1)
    assert (job.report["base"], sorted(job.tests)) == (before, EVERY_TEST)


def test_a_new_branch_is_still_judged_against_the_default_branch(world):
    world.commit(DROP_F)
    job = world.run(world.push(ZEROS, "topic"), "--fail-on=broken", "--shards=5", code=1)
    assert job.report["base"] == world.tip()
    shards = [{"shard": 1, "tests": ["test_b.py"]}, {"shard": 2, "tests": ["test_c.py"]}]
    assert json.loads(job.outputs["matrix"]) == {"include": shards}


@pytest.mark.parametrize("forced", [False, True])
def test_a_before_that_is_gone_selects_everything_and_fails_a_gate(world, forced):
    world.run(world.push("1" * 40, forced=forced), "--fail-on=broken", code=2)
    job = world.run(world.push("1" * 40, forced=forced))
    assert job.tests == EVERY_TEST
    assert "could not be fetched" in job.report["all_tests"]


def test_an_annotated_tag_and_a_deleted_branch(world):
    world.origin.git("tag", "-a", "-m", "One", "v1")
    tagged = world.event("push", "refs/tags/v1", before=ZEROS, after=world.tip("v1"))
    assert world.run(tagged).report["head"] == world.tip()
    deleted = world.event("push", "refs/heads/main", before=world.tip(), after=ZEROS)
    assert world.run(deleted).tests == EVERY_TEST


def test_a_merge_group_is_compared_with_its_base(world, github):
    queue = "gh-readonly-queue/main/pr-7"
    group = {"base_sha": world.tip(), "head_sha": world.commit(EDIT_F, queue)}
    job = world.run(world.event("merge_group", f"refs/heads/{queue}", merge_group=group))
    assert (job.changed, job.tests) == ({("a.py", "f")}, ["test_b.py"])
    assert github.writes() == []


def test_an_event_with_no_base_says_so(world):
    job = world.run(world.event("workflow_dispatch", "refs/heads/main"))
    assert job.tests == EVERY_TEST
    assert "`workflow_dispatch` event has no base" in job.commands[0]


def test_the_default_branch_shares_its_snapshot_when_it_may(world, github):
    github.read_only = True
    assert "needs `contents: write`" in world.run(world.push(ZEROS), "--share=true").log
    github.read_only = False
    world.run(world.pull_request(EDIT_F), "--share=true")
    assert world.origin.git("for-each-ref", "refs/freshgraph") == ""
    assert "Shared the snapshot" in world.run(world.push(ZEROS), "--share=true").log
    assert world.tip() in world.origin.git("show", "refs/freshgraph/snapshots:index.json")


@pytest.mark.parametrize("kind", ["graph", "hints"])
def test_tracked_files_have_to_be_current(world, cli, kind):
    absent = world.run(world.push(ZEROS), f"--check={kind}", code=1)
    assert absent.commands[-1].startswith(f"::error title=Tracked {kind}::")
    if kind == "graph":
        cli(world.origin, "sync")
        world.origin.git("add", "-f", "graphify-out/graph.json")
    else:
        cli(world.origin, "hints", "init", "--track")
    before = world.commit({}, "main")
    world.run(world.push(ZEROS), f"--check={kind}")
    world.commit(DROP_F, "main")
    stale = world.run(world.push(before), f"--check={kind}", code=1)
    assert "commit the file" in stale.commands[-1]
    assert "commit the file" in stale.summary


def test_mistakes_in_the_workflow_name_their_mend(world, cli, tmp_path):
    assert "`freshgraph affected`" in cli(world.origin, "ci", code=2).err
    assert "'broken', 'suspect'" in cli(world.origin, "ci", "--fail-on=borken", code=2).err
    assert "--shards" in cli(world.origin, "ci", "--shards=0", code=2).err
    assert "actions/checkout" in world.run(world.push(ZEROS), checkout=tmp_path, code=2).log

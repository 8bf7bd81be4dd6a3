"""Input far past each stated limit, given to a process with little memory and CPU time."""

import json

import pytest

from freshgraph.limits import MIB
from freshgraph.share.snapshot_ref import REF
from tests.faults.capped import (
    HUGE,
    after,
    answer,
    assert_refused,
    cap,
    capped,
    hollow,
    only_on_linux,
)
from tests.github.standin import GitHub
from tests.github.world import EDIT_F, World
from tests.support.fakes import Fake

pytestmark = only_on_linux


def test_a_tree_of_a_billion_files(repo):
    entry = f"100644 blob {repo.git('rev-parse', 'HEAD:a.py')}"
    for _ in range(3):
        tree = repo.git("mktree", input="".join(f"{entry}\t{n}\n" for n in range(1000)))
        entry = f"040000 tree {tree}"
    commit = repo.git("commit-tree", "-m", "Many", tree)
    assert_refused(capped(repo, "sync", "--rev", commit), "more than 500,000 files")


def test_huge_and_deep_files_are_left_out_and_the_rest_is_built(repo):
    deep = "x = " + "[" * 50_000 + "]" * 50_000 + "\n"
    repo.commit({"committed.py": b"x = 1\n" * (4 * MIB), "deep.py": deep, "deep.ts": deep})
    hollow(repo.root / "huge.py")
    done = capped(repo, "sync")
    assert (done.returncode, "f()" in repo.labels()) == (0, True), done.stderr
    left_out = answer(repo, "status")["left_out"]
    assert {"committed.py", "huge.py"} <= left_out.keys()
    report = answer(repo, "affected", "--base", "HEAD~1")
    unknown = {row["path"] for row in report["unknown"]}
    assert unknown == {"committed.py", "huge.py", "deep.py", "deep.ts"}
    assert report["all_tests"]


@pytest.mark.parametrize(
    ("name", "command", "cause"),
    [
        ("freshgraph.toml", "sync", "larger than 1 MiB"),
        (".pi-project-map.json", "hints init", "larger than 1 MiB"),
        ("graphify-out/graph.json", "sync --rev HEAD", "larger than 512 MiB"),
    ],
)
def test_a_huge_file_of_ours_is_refused(repo, name, command, cause):
    file = hollow(repo.root / name)
    assert_refused(capped(repo, *command.split()), cause)
    assert file.stat().st_size == HUGE


def test_a_huge_event_is_refused(repo, tmp_path):
    event = str(hollow(tmp_path / "event.json"))
    github = {"GITHUB_EVENT_NAME": "push", "GITHUB_EVENT_PATH": event, "GITHUB_REPOSITORY": "o/r"}
    assert_refused(capped(repo, "ci", **github), "larger than 25 MiB")


def test_a_huge_report_of_a_fork_is_not_posted(tmp_path):
    with GitHub() as github:
        world = World(tmp_path, github)
        world.pull_request(EDIT_F, owner="ada")
        event = tmp_path / "event.json"
        event.write_text(json.dumps(world.workflow_run().payload))
        values = {"EVENT_NAME": "workflow_run", "EVENT_PATH": str(event), **world.variables()}
        env = {f"GITHUB_{name}": value for name, value in values.items()}
        reports = hollow(tmp_path / "reports/report.json").parent
        done = capped(world.origin, "ci", f"--reports={reports}", no_proxy="127.0.0.1", **env)
    assert_refused(done, "larger than 25 MiB")
    assert github.bodies() == []


def test_huge_arguments_of_a_tool_are_refused(repo, tmp_path):
    with hollow(tmp_path / "arguments").open() as stdin:
        done = capped(repo, "call", "explain", stdin=stdin)
    assert (done.returncode, "larger than 25 MiB" in done.stdout) == (2, True), done.stderr


def test_huge_settings_of_pi_are_passed_over(repo):
    hollow(repo.root / ".pi/freshgraph.json")
    reply = json.loads(capped(repo, "call", "agent_open", '{"trusted": true}').stdout)
    assert "larger than 1 MiB" in reply["structuredContent"]["warnings"][0]


def test_a_graph_too_large_to_store_leaves_the_last_one(repo, cli):
    """The limit is lowered, since a build of that size takes gigabytes."""
    cli(repo, "sync")
    before = repo.graph()
    repo.write({"many.py": "".join(f"def {'long' * 250}{n}(): ...\n" for n in range(300))})
    command = after("limits.GRAPH_BYTES = limits.MIB")
    done = repo.run(*command, "sync", check=False, preexec_fn=cap)
    assert_refused(done, "The graph is larger than 1 MiB")
    assert repo.graph() == before


def test_a_huge_snapshot_on_the_remote_is_not_read(repo, cli, tmp_path, monkeypatch):
    clone = repo.clone(tmp_path / "clone")
    cli(clone, "share", "push")
    huge = hollow(tmp_path / "snapshot", 513 * MIB)
    blob = repo.git("-c", "core.compression=1", "hash-object", "-w", huge)
    rows = repo.git("ls-tree", REF).splitlines()
    rows = [f"100644 blob {blob}{row[52:]}" if row.endswith(".jsonl") else row for row in rows]
    tree = repo.git("mktree", input="\n".join([*rows, ""]))
    repo.git("update-ref", REF, repo.git("commit-tree", "-m", "Huge", tree))
    # Borrowed, which spares the test git's packing and unpacking.
    clone.write({".git/objects/info/alternates": f"{repo.root}/.git/objects\n"})
    monkeypatch.delenv("FRESHGRAPH_STORE")
    done = capped(clone, "share", "pull")
    assert "larger than 512 MiB" in done.stdout + done.stderr, done.stderr


def test_a_full_store_keeps_the_newest_snapshot(own_store, repo):
    repo.commit({"freshgraph.toml": "store_max_mb = 1\n"})
    answer(repo, "explain", "f")
    hollow(repo.root / ".git/freshgraph/store/memo/huge")
    repo.commit(EDIT_F)
    answer(repo, "sync")
    with repo.workspace() as ws:
        assert (ws.store.keys(), ws.store.size() < MIB) == ([ws.key(ws.head())], True)


def test_a_hint_template_that_never_ends_is_stopped(repo):
    loops = "{% for a in 'abcdefghij' %}" * 12 + "{% endfor %}" * 12
    repo.commit({"freshgraph.toml": 'hint_templates = "own"\n', "own/index.md.j2": loops})
    assert_refused(capped(repo, "hints", "init"), "steps")


@pytest.mark.parametrize(
    ("folder", "files", "size"),
    [
        ("notes", 1, HUGE),
        ("notes", 101, 1),
        (".freshgraph/prose/default/samples", 1, HUGE),
        (".freshgraph/prose/default/samples", 101, 1),
    ],
)
def test_too_much_for_prose_is_not_sent(repo, tmp_path, folder, files, size):
    agy = Fake("agy", tmp_path / "bin")
    paths = [hollow(repo.root / folder / f"{n}.md", size) for n in range(files)]
    named = [f"--source={path}" for path in paths if folder == "notes"]
    done = capped(repo, "prose", "draft", "A note", *named, AGY_BIN=str(agy.path))
    assert_refused(done, "100 files and 8 MiB")
    assert agy.calls() == []

"""For each check: cause the fault, see it named, apply its mend, see it clear."""

import json
import os
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from freshgraph import engine
from freshgraph.diagnose import graph as graph_checks
from freshgraph.diagnose.table import CHECKS
from freshgraph.refresh import worker
from tests.support import semantic
from tests.support.clean import assert_exact
from tests.support.fakes import Fake
from tests.support.hooked import commit, script, settle
from tests.support.platforms import shell_stand_ins
from tests.support.programs import lacking
from tests.support.repos import BASIC
from tests.support.waiting import eventually

GRAPH = "graphify-out/graph.json"
WITH_H = {"a.py": BASIC["a.py"] + "\n\ndef h():\n    return 2\n"}
REAL_HOME = Path.home()  # where pip's settings are
HOOKS_OFF = {"FRESHGRAPH_HOOKS": "0"}


class Patient:
    def __init__(self, repo, cli):
        self.repo, self.cli = repo, cli

    def rows(self, *options, code=None):
        found = self.cli(self.repo, "diagnose", "--json", *options, code=code).json
        return {row["name"]: row for row in found["checks"]}

    def named(self, check, words, *options, state="fault"):
        row = self.rows(*options, code=int(state == "fault"))[check]
        assert row["state"] == state, row
        assert words in row["detail"]
        return row

    def follow(self, row):
        """Run the commands of a mend, as they are written."""
        commands = [shlex.split(text) for text in re.findall("`(.+?)`", row["mend"])]
        assert commands
        for program, *args in commands:
            self.cli(self.repo, *args) if program == "freshgraph" else self.repo.run(program, *args)

    def clear(self, check, *options):
        assert self.rows(*options, code=0)[check]["state"] == "ok"


@pytest.fixture
def patient(repo, cli, monkeypatch):
    monkeypatch.delenv("SHELL", raising=False)  # or each run asks a login shell for GitNexus
    cli(repo, "init")
    return Patient(repo, cli)


@pytest.fixture
def small_store(tmp_path, monkeypatch, repo):
    """A store that holds only this test's tree, so that verifying it is quick and safe."""
    with repo.workspace() as ws:
        known = ws.snapshot(ws.head())
        key, files, build = known.key, known.files, known.whole()
    monkeypatch.setenv("FRESHGRAPH_STORE", str(tmp_path / "store"))
    with repo.workspace() as ws:
        ws.store.save(key, files, build)
    return tmp_path / "store"


pytestmark = pytest.mark.usefixtures("small_store")


def edit_graph(repo, change):
    graph = repo.graph()
    change(graph)
    semantic.write_graph(repo, graph)


def garble_store(repo):
    path = Path(os.environ["FRESHGRAPH_STORE"], "snapshots.db")
    path.write_bytes(b"garbage " * 100 + path.read_bytes()[800:])


def garble_layer(repo):
    semantic.enrich(repo)
    repo.freshgraph("sync")
    repo.write({".git/freshgraph/keep/semantic.json": "{"})


def fail_in_the_background(repo):
    repo.write({"freshgraph.toml": "scoop = 1"})
    with repo.workspace() as ws:
        worker.request(ws)
    settle(repo)
    repo.write({"freshgraph.toml": None})


def leave_a_request(repo):
    repo.write({".git/freshgraph/state/request": "HEAD"})
    os.utime(repo.root / ".git/freshgraph/state/request", (1, 1))


def stale_hints(repo):
    repo.freshgraph("hints", "init")
    repo.write({".pi-map.md": None})


def dangle(graph):
    graph["nodes"] = [node for node in graph["nodes"] if node["id"] != "a_f"]


def lose_a_hook(repo):
    (repo.root / ".git/hooks/post-merge").unlink(missing_ok=True)
    repo.git("config", "--remove-section", "hook.freshgraph-post-merge")


FIXABLE = [
    ("store", "damaged", garble_store),
    ("graph", "is missing", lambda repo: repo.write({GRAPH: None})),
    ("graph", "cannot be read", lambda repo: repo.write({GRAPH: '{"nodes": ['})),
    ("graph", "conflict markers", lambda repo: repo.write({GRAPH: "{\n<<<<<<< HEAD\n}"})),
    ("ids", "1 dangling id: a_f", lambda repo: edit_graph(repo, dangle)),
    ("ids", "1 duplicate id", lambda r: edit_graph(r, lambda g: g["nodes"].append(g["nodes"][0]))),
    ("freshness", "in a.py", lambda repo: commit(repo, WITH_H, env=HOOKS_OFF)),
    ("freshness", "in test_c.py", lambda repo: edit_graph(repo, lambda g: g["links"].pop())),
    ("refresh", "unknown key 'scoop'", fail_in_the_background),
    ("refresh", "interrupted", lambda repo: repo.write({".git/freshgraph/state/running": "HEAD"})),
    ("refresh", "interrupted", leave_a_request),
    ("semantic", "is damaged", garble_layer),
    ("hooks", "missing: post-merge", lose_a_hook),
    ("hooks", "dead", lambda repo: repo.write({".git/freshgraph/hooks/environment": "/gone\n"})),
    ("hooks", "another version", lambda repo: repo.write({".git/freshgraph/hooks/run.sh": "old"})),
    ("hints", ".pi-map.md (missing)", stale_hints),
]


@pytest.mark.parametrize("way", ["mend", "fix"])
@pytest.mark.parametrize(("check", "words", "cause"), FIXABLE, ids=[row[1] for row in FIXABLE])
def test_a_fault_that_is_safe_to_fix(patient, check, words, cause, way):
    cause(patient.repo)
    row = patient.named(check, words)
    assert row["fixable"]
    if way == "mend":
        patient.named(check, words)  # looking mends nothing
        patient.follow(row)
    else:
        assert check in patient.cli(patient.repo, "diagnose", "--fix", "--json").json["fixed"]
    patient.clear(check)
    assert patient.repo.git("status", "--porcelain") == ""
    if check == "semantic":
        semantic.assert_enriched(patient.repo)


def test_status_too_sees_a_request_that_no_worker_took(patient):
    leave_a_request(patient.repo)
    assert patient.cli(patient.repo, "status", "--json").json["pending"] == "interrupted"


def test_a_healthy_repository(patient):
    rows = patient.rows(code=0)
    assert list(rows) == [check.name for check in CHECKS]
    assert rows["pi"]["state"] == rows["hints"]["state"] == "note"
    patient.repo.write(WITH_H)
    assert patient.rows(code=0)["freshness"]["detail"] == "the graph of HEAD"
    patient.cli(patient.repo, "sync")
    assert patient.rows(code=0)["freshness"]["detail"] == "the graph of the working tree"


def test_the_table(patient):
    patient.repo.write({GRAPH: None})
    lines = patient.cli(patient.repo, "diagnose", code=1).out.splitlines()
    assert lines[3:6] == [
        "FAULT  graph           graphify-out/graph.json is missing",
        "                       Run `freshgraph sync --rev HEAD`.",
        "note   ids             not checked, for the fault above",
    ]
    assert lines[-1] == "1 fault. --fix repairs: graph."
    assert patient.cli(patient.repo, "diagnose", "--fix").out.endswith("Fixed: graph. No faults.\n")


def test_fix_installs_no_hooks_where_none_were_wanted_even_with_no_commit(make_repo, cli):
    new = Patient(make_repo(None, "new"), cli)
    new.repo.write(BASIC)
    assert new.rows("--fix", code=0)["hooks"]["state"] == "note"
    assert "f()" in new.repo.labels()
    assert not (new.repo.root / ".git/hooks/post-commit").exists()


def test_a_mend_that_fails_is_told_and_not_offered_again(patient):
    patient.repo.write({GRAPH: None, "freshgraph.toml": "scoop = 1"})
    done = patient.cli(patient.repo, "diagnose", "--fix", code=1)
    assert "a fix failed" in done.err
    assert done.out.endswith("\n2 faults.\n")


def test_a_refresh_under_way_is_no_fault(patient):
    commit(patient.repo, WITH_H, env=HOOKS_OFF)
    patient.repo.write({".git/freshgraph/state/request": "HEAD"})
    patient.follow(patient.named("freshness", "under way", state="note"))
    patient.clear("freshness")


def test_a_tracked_graph_is_mended_only_by_hand(patient):
    patient.repo.git("add", "--force", GRAPH)
    commit(patient.repo, WITH_H, env=HOOKS_OFF)
    row = patient.named("freshness", "a.py", "--fix")
    assert patient.repo.git("status", "--porcelain") == ""
    patient.follow(row)
    patient.clear("freshness")


@pytest.mark.parametrize(("text", "words"), [("scoop = 1", "'scoop'"), ("scope = 'scr'", "scr")])
def test_settings(patient, text, words):
    patient.repo.write({"freshgraph.toml": text})
    assert "scope" in patient.named("settings", words)["mend"]
    patient.repo.write({"freshgraph.toml": None})
    patient.clear("settings")


@pytest.mark.parametrize("installer", ["pipx runpip", "-m pip install", "uv pip install"])
def test_engine(patient, monkeypatch, tmp_path, installer):
    with monkeypatch.context() as patch:
        patch.setattr(graph_checks, "installed", lambda: {"graphifyy": "0.9.5"})
        patch.setattr(graph_checks, "find_spec", lambda name: "uv" not in installer)
        patch.setattr(sys, "prefix", str(tmp_path))
        if "pipx" in installer:
            (tmp_path / "pipx_metadata.json").touch()
        mend = patient.named("engine", "Graphify 0.9.5")["mend"]
    assert installer in mend
    assert mend.endswith(f" graphifyy=={engine.VERSION}`.")
    patient.clear("engine")


def test_left_out(patient):
    (patient.repo.root / "link.py").symlink_to("a.py")
    assert "exclude" in patient.named("left-out", "link.py (a symbolic link)", state="note")["mend"]
    patient.repo.write({"freshgraph.toml": "exclude = 'link.py'"})
    patient.clear("left-out")


def test_grammars(patient, tmp_path):
    """The grammar goes into a folder that only this test's commands see."""
    repo = patient.repo
    commit(repo, {"schema.sql": "create table users (id int);\n"})
    settle(repo)
    mend = patient.named("grammars", "schema.sql", state="note")["mend"]
    assert f"'graphifyy[sql]=={engine.VERSION}'" in mend
    folder, env = tmp_path / "extra", {**os.environ, "HOME": str(REAL_HOME)}
    pip = (sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder)
    if repo.run(*pip, "tree-sitter-sql==0.3.13", env=env, check=False).returncode:
        lacking("pip and a package index")
    env = {**os.environ, "PYTHONPATH": str(folder)}
    rows = json.loads(repo.freshgraph("diagnose", "--fix", "--json", env=env).stdout)["checks"]
    assert next(row for row in rows if row["name"] == "grammars")["state"] == "ok"
    assert "users" in repo.labels()


def test_graphify_hooks(patient):
    patient.repo.run(sys.executable, "-P", "-m", "graphify", "hook", "install")
    patient.follow(patient.named("graphify-hooks", "post-commit", "--fix"))
    patient.clear("graphify-hooks")


@shell_stand_ins
def test_own_graphify(patient, monkeypatch, tmp_path):
    old = script(tmp_path / "graphify", "#!/bin/sh\necho graphify 0.7.19\n")
    monkeypatch.setenv("GRAPHIFY_PATH", str(old))
    assert "graphifyy" in patient.named("own-graphify", "too old", state="note")["mend"]
    monkeypatch.setenv("GRAPHIFY_PATH", str(Path(sys.executable).with_name("graphify")))
    patient.clear("own-graphify")


def test_pi(patient, monkeypatch, tmp_path):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path / "pi"))
    patient.cli(patient.repo, "pi", "install")
    (tmp_path / "pi/extensions/freshgraph/index.ts").write_text("// older")
    patient.follow(patient.named("pi", "is not that of freshgraph"))
    patient.clear("pi")


def test_gitnexus(patient, monkeypatch, tmp_path):
    fake = Fake("gitnexus", tmp_path / "bin")
    monkeypatch.setenv("GITNEXUS_PATH", str(fake.path))
    patient.named("gitnexus", "no index", state="note")
    patient.cli(patient.repo, "gitnexus", "index", "--follow")
    fake.behave("fail")
    commit(patient.repo)
    eventually(lambda: patient.rows()["gitnexus"]["state"] == "fault")
    fake.behave("")
    patient.follow(patient.named("gitnexus", "out of memory"))
    patient.clear("gitnexus")


def test_agy(patient, monkeypatch, tmp_path):
    monkeypatch.setenv("AGY_BIN", str(tmp_path / "bin/agy"))
    patient.named("agy", "AGY_BIN is")
    Fake("agy", tmp_path / "bin")
    patient.clear("agy")


def test_deep_finds_a_false_imported_snapshot(patient):
    repo = patient.repo
    with repo.workspace() as ws:
        true = ws.snapshot(ws.head())
        build, files = true.whole(), true.files
        first, second, *rest = build.shards
        nodes = [line.replace('"f()"', '"forged()"') for line in first.nodes]
        shards = [first._replace(nodes=nodes), second._replace(links=[]), *rest]
        ws.store.save(true.key, files, replace(build, shards=shards), imported=True)
    repo.write({GRAPH: None})
    patient.cli(repo, "sync")
    assert "forged()" in repo.labels()
    row = patient.named("exact", "the imported snapshot of HEAD", "--deep")
    assert "wrong node a_f: label, norm_label" in row["items"]
    assert "missing edge b_g -calls-> a_f at b.py:5" in row["items"]
    done = patient.cli(repo, *row["mend"].split("`")[1].split()[1:])
    assert "HEAD: the same as a clean `graphify update`" in done.out
    assert_exact(repo.root)


def test_deep_with_a_scope_and_a_published_working_tree(patient):
    repo = patient.repo
    repo.write({"freshgraph.toml": "scope = ['a.py', 'b.py']", "package.json": "{}", **WITH_H})
    patient.cli(repo, "sync")
    detail = patient.rows("--deep", code=0)["exact"]["detail"]
    assert detail.startswith("HEAD and the working tree: the same as a clean build")


def test_deep_on_an_empty_repository(make_repo, cli):
    assert Patient(make_repo(None, "new"), cli).rows("--deep", "--fix")["exact"]["state"] == "ok"

"""Faults that users of similar tools met, each through real hooks and against a clean build."""

import json
import os
import shutil
import sys
import venv
from contextlib import ExitStack
from pathlib import Path

import pytest

from freshgraph.files import lock, user_cache
from tests.support.clean import assert_exact, clean_build, differences
from tests.support.hooked import assert_fresh, assert_refreshed, commit, script, settle
from tests.support.platforms import not_on_windows
from tests.support.programs import need
from tests.support.repos import BASIC, Repository
from tests.support.waiting import eventually

GRAPH = "graphify-out/graph.json"
# The same few edits serve most tests, so that each tree is built once.
WITH_H = {"a.py": BASIC["a.py"] + "\n\ndef h():\n    return 2\n"}
WITH_K = {"k.py": "from b import g\n\n\ndef k():\n    return g()\n"}
COMMENTED = {"b.py": "# A comment.\n" + BASIC["b.py"]}


@pytest.fixture
def start(make_repo, cli):
    def make(files, name="repo"):
        repo = make_repo(files, name)
        cli(repo, "init")
        return repo

    return make


@pytest.fixture
def repo(start):
    return start(BASIC)


def calls(repo):
    graph = repo.graph()
    label = {node["id"]: node["label"].removesuffix("()") for node in graph["nodes"]}
    links = (link for link in graph["links"] if link["relation"] == "calls")
    return {(label[link["source"]], label[link["target"]]) for link in links}


def hold_builds(stack):
    """Take every place for a background build, as other repositories' workers would."""
    for slot in range(os.cpu_count()):
        stack.enter_context(lock(user_cache() / "slots" / f"{slot}.lock"))


def test_a_comment_in_the_caller_keeps_the_call(repo):
    commit(repo, COMMENTED)
    assert_fresh(repo)
    assert ("g", "f") in calls(repo)


def test_a_call_appears_when_only_its_target_is_committed(start):
    repo = start({**BASIC, "a.py": ""})
    assert ("g", "f") not in calls(repo)
    commit(repo, {"a.py": BASIC["a.py"]})
    assert_fresh(repo)
    assert ("g", "f") in calls(repo)


def test_a_move_and_then_the_removal_of_every_file(repo):
    repo.git("mv", "a.py", "z.py")
    commit(repo)
    assert_fresh(repo)
    assert "z.py" in repo.labels()
    repo.git("rm", "-r", ".")
    commit(repo)
    assert_fresh(repo)
    assert repo.graph()["nodes"] == []


def tsconfig(folder):
    return json.dumps({"compilerOptions": {"baseUrl": ".", "paths": {"@lib/*": [f"{folder}/*"]}}})


def test_a_change_to_only_an_input_of_resolution(start):
    repo = start(
        {
            "tsconfig.json": tsconfig("one"),
            "one/x.ts": "export function x() { return 1 }\n",
            "two/x.ts": "export function x() { return 2 }\n",
            "main.ts": 'import { x } from "@lib/x"\nexport function main() { return x() }\n',
            "go.mod": "module example.com/old\n",
            "sum/sum.go": "package sum\n\nfunc Sum() int { return 1 }\n",
            "cmd/run.go": 'package cmd\n\nimport "example.com/new/sum"\n\n'
            "func Run() int { return sum.Sum() }\n",
        }
    )
    for change in (
        {"tsconfig.json": tsconfig("two")},
        {"go.mod": "module example.com/new\n"},
        {".graphifyignore": "one/\n"},
    ):
        before = repo.graph()
        commit(repo, change)
        assert_fresh(repo)
        assert differences(repo.graph(), before), change


def test_a_question_after_a_hard_reset(repo, cli):
    commit(repo, WITH_H)
    assert_fresh(repo)
    assert "a.py" in cli(repo, "explain", "a.py::h").out
    repo.git("reset", "--hard", "HEAD~1")
    cli(repo, "explain", "a.py::h", code=4)
    cli(repo, "check", code=1)
    cli(repo, "sync")
    assert_exact(repo.root)


def test_an_amend_that_undoes_a_files_edit(repo):
    commit(repo, WITH_H | WITH_K)
    assert_fresh(repo)
    commit(repo, {"a.py": BASIC["a.py"]}, "--amend")
    assert_fresh(repo)
    assert "h()" not in repo.labels()


def test_a_pull_and_a_rebase_with_a_conflict_never_wait(make_repo, cli, tmp_path):
    origin = make_repo(BASIC, "origin")
    repo = origin.clone(tmp_path / "clone")
    cli(repo, "init")
    for files in (WITH_H, WITH_K, COMMENTED):
        origin.commit(files)
    with ExitStack() as stack:
        hold_builds(stack)  # git would hang here if a hook waited for one
        repo.git("pull", "--ff-only", timeout=120)
    assert_fresh(repo)

    with ExitStack() as stack:
        hold_builds(stack)
        repo.git("switch", "-c", "side", "HEAD~3")
        commit(repo, {"m.py": "def m():\n    pass\n"})
        commit(repo, {"k.py": "def clash():\n    pass\n"})
        commit(repo, {"test_c.py": None})
        assert repo.run("git", "rebase", "main", check=False, timeout=120).returncode == 1
        repo.write(WITH_K)
        repo.git("add", "k.py")
        repo.git("rebase", "--continue", timeout=120)
    assert_fresh(repo)
    assert {"h()", "k()", "m()"} <= repo.labels()


def test_a_commit_while_a_build_runs(own_store, repo):
    commit(repo, WITH_H)
    with repo.workspace() as ws:
        eventually(lambda: any(ws.store.locks.glob("*")))
        commit(repo, WITH_K)
        eventually(lambda: repo.graph()["nodes"] and not ws.state.pending(), seconds=180)
    assert_fresh(repo)


def test_commits_in_five_repositories_do_not_pile_builds_up(start, tmp_path, monkeypatch):
    repos = [start(BASIC, f"repo{number}") for number in range(5)]
    # Each gets an empty store, so that each has to build.
    stores = [tmp_path / f"store{number}" for number in range(5)]
    with ExitStack() as stack:
        hold_builds(stack)
        for repo, store in zip(repos, stores, strict=True):
            commit(repo, WITH_H, env={"FRESHGRAPH_STORE": str(store)})
        assert all("h()" not in repo.labels() for repo in repos)
    at_once = set()

    def done():
        # Read twice: one build may end and the next begin while we look.
        first, second = ({f for store in stores for f in store.glob("locks/*")} for _ in range(2))
        at_once.add(len(first & second))
        return not any((repo.root / ".git/freshgraph/state/running").exists() for repo in repos)

    eventually(lambda: done() and all("h()" in repo.labels() for repo in repos), seconds=300)
    assert 1 <= max(at_once) <= max(1, os.cpu_count() // 4)
    for repo in repos:
        assert_fresh(repo)


def test_a_commit_in_a_linked_worktree(repo, tmp_path):
    before = (repo.root / GRAPH).read_bytes()
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repository(tmp_path / "linked")
    commit(linked, WITH_H)
    assert_fresh(linked)
    assert linked.git("status", "--porcelain") == ""
    assert (repo.root / GRAPH).read_bytes() == before


@not_on_windows("git finds its shell through PATH there")
def test_a_client_with_a_bare_path(make_repo, cli, tmp_path):
    repo = make_repo(BASIC)
    script(repo.root / ".git/hooks/post-commit", "#!/bin/sh\necho mine\n")
    cli(repo, "init")
    repo.write(WITH_H)
    shutil.rmtree(repo.root / ".git/freshgraph/state")
    env = {name: os.environ[name] for name in ("HOME", "FRESHGRAPH_STORE")}
    done = repo.run(shutil.which("git"), "commit", "-qam", "Add h", env=env | {"PATH": "/none"})
    assert done.stderr == "mine\n"
    assert_fresh(repo)


def test_under_husky(make_repo, cli):
    repo = make_repo({**BASIC, ".husky/post-commit": "echo mine\n"})
    repo.run(need("husky"))
    cli(repo, "init")
    assert repo.git("status", "--porcelain") == ""
    assert commit(repo, WITH_H).stderr == "mine\n"
    assert_fresh(repo)


def test_a_commit_after_the_tools_environment_is_removed(make_repo, tmp_path):
    repo, environment = make_repo(BASIC), tmp_path / "environment"
    venv.create(environment, symlinks=os.name != "nt")
    python = shutil.which("python", path=environment / Path(sys.executable).parent.name)
    found = os.pathsep.join(folder for folder in sys.path if Path(folder).is_absolute())
    init = (python, "-P", "-m", "freshgraph", "init")
    repo.run(*init, env={**os.environ, "PYTHONPATH": found})
    shutil.rmtree(environment)
    for options in ((), ("--amend",)):
        (line,) = commit(repo, WITH_H, *options).stderr.splitlines()
        assert str(environment) in line
        assert "run `freshgraph init`" in line
    repo.freshgraph("init")
    assert commit(repo).stderr == ""
    assert_fresh(repo)


def test_a_scope_holds(start, make_repo):
    inside = {f"src/{name}": BASIC[name] for name in ("a.py", "b.py")}
    repo = start({**inside, "tools/t.py": "def t():\n    pass\n", "freshgraph.toml": 'scope="src"'})
    edit = {"src/a.py": WITH_H["a.py"]}
    alone = make_repo(inside | edit, "alone")
    for change in (edit, {"tools/u.py": "def u():\n    pass\n"}):
        commit(repo, change)
        assert_refreshed(repo)
        assert differences(repo.graph(), clean_build(alone.root)) == []


def test_semantic_nodes_and_labels_outlive_commits_and_switches(repo):
    graph = repo.graph()
    f = next(node for node in graph["nodes"] if node["label"] == "f()")
    meant = {"source_file": "a.py", "_origin": "semantic"}
    graph["nodes"].append({"id": "idea", "label": "Idea", **meant})
    graph["links"].append({"source": "idea", "target": f["id"], "relation": "explains", **meant})
    labels = json.dumps({str(f["community"]): "The core"})
    repo.write({GRAPH: json.dumps(graph), "graphify-out/.graphify_labels.json": labels})

    def assert_all_there():
        assert_fresh(repo)
        nodes = {node["label"]: node for node in repo.graph()["nodes"]}
        assert nodes["Idea"]["_origin"] == "semantic"
        assert nodes["f()"]["community_name"] == "The core"
        assert "explains" in {link["relation"] for link in repo.graph()["links"]}

    commit(repo, WITH_K)
    assert_all_there()
    repo.git("switch", "--detach", "HEAD~1")
    assert_all_there()
    repo.git("switch", "main")
    assert_all_there()


@pytest.fixture
def tracking(repo):
    repo.git("add", "--force", GRAPH)
    commit(repo)
    settle(repo)
    return repo


def test_a_tracked_graph_is_never_dirtied(tracking, cli):
    repo = tracking

    def assert_clean():
        assert settle(repo).last().error == ""
        assert repo.git("status", "--porcelain") == ""

    commit(repo, WITH_H)
    assert_clean()
    repo.git("switch", "-c", "side", "HEAD~1")
    commit(repo, WITH_K)
    assert_clean()
    repo.git("rebase", "main")
    assert_clean()
    cli(repo, "check", code=1)
    cli(repo, "sync")
    assert_exact(repo.root)


def test_a_tracked_graph_in_conflict(tracking, cli):
    repo = tracking
    repo.git("branch", "side")
    for branch, files in (("side", {"test_c.py": None}), ("main", WITH_H | WITH_K)):
        repo.git("switch", branch)
        repo.write(files)
        cli(repo, "sync")
        commit(repo)
        settle(repo)
    assert GRAPH in repo.run("git", "merge", "side", check=False).stdout
    assert b"<<<<<<<" in (repo.root / GRAPH).read_bytes()
    cli(repo, "sync")
    commit(repo)
    settle(repo)
    assert_exact(repo.root)
    assert "h()" in repo.labels()
    assert "test_c()" not in repo.labels()


def test_a_switch_with_hooks_off_is_caught(repo, cli):
    commit(repo, WITH_H)
    assert_fresh(repo)
    repo.git("-c", "core.hooksPath=/dev/null", "switch", "--detach", "HEAD~1")
    assert "it differs in a.py" in cli(repo, "check", code=1).out
    cli(repo, "sync")
    cli(repo, "check")
    assert_exact(repo.root)


def test_a_hand_written_agents_file_is_left_alone(start, cli):
    written = b"# Rules\r\n\r\nBe brief."
    repo = start({**BASIC, "AGENTS.md": written})
    cli(repo, "hints", "init")
    commit(repo, WITH_H)
    assert_fresh(repo)
    assert (repo.root / "AGENTS.md").read_bytes() == written
    cli(repo, "hints", "init", "--agents-md")
    assert (repo.root / "AGENTS.md").read_bytes() != written
    cli(repo, "uninstall")
    assert (repo.root / "AGENTS.md").read_bytes() == written

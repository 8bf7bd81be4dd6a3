"""init and uninstall."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from freshgraph.companions.gitnexus_index import Following, set_following
from freshgraph.files import lock, user_cache
from freshgraph.operations.setup import install_hooks, uninstall
from freshgraph.refresh import worker
from tests.support.hooked import assert_refreshed, commit, picture, script
from tests.support.platforms import not_on_windows
from tests.support.repos import FRESHGRAPH, Repository
from tests.support.waiting import eventually

IDEA = {"id": "idea", "label": "Idea", "source_file": "a.py", "_origin": "semantic"}


def add_idea(repo):
    graph = repo.graph()
    graph["nodes"].append(IDEA)
    repo.write({"graphify-out/graph.json": json.dumps(graph)})


def test_init_twice_is_init_once_and_uninstall_leaves_nothing(each_git, repo, cli, own_store):
    before = picture(repo)
    first = cli(repo, "init", "--json").json
    assert (first["graph"]["outcome"], first["hooks"]) == ("published", "installed")
    assert repo.git("status", "--porcelain") == ""
    installed = picture(repo)
    assert cli(repo, "init", "--json").json["graph"]["outcome"] == "unchanged"
    changed = {path for path, now in picture(repo).items() if installed.get(path) != now}
    assert {path.parent.name for path in changed} <= {"state"}
    for _ in range(2):
        assert cli(repo, "uninstall").out == "Removed freshgraph from this repository.\n"
        assert picture(repo) == before


def test_init_without_hooks_and_hooks_without_a_build(repo, cli):
    assert "Hooks: not installed" in cli(repo, "init", "--no-hooks").out
    assert not (repo.root / ".git/hooks/post-commit").exists()
    with repo.workspace() as ws:
        assert install_hooks(ws).text() == "Hooks: installed."


def test_init_before_the_first_commit(make_repo, repo, cli):
    new = make_repo(None, "new")
    new.write({path.name: path.read_bytes() for path in repo.root.glob("*.py")})
    assert "the working tree" in cli(new, "init").out
    assert "f()" in new.labels()
    assert commit(new).stderr == ""
    assert_refreshed(new)


def test_bad_settings_stop_init_before_it_changes_anything(repo, cli):
    repo.write({"freshgraph.toml": "scope = 3"})
    before = picture(repo)
    assert "scope" in cli(repo, "init", code=2).err
    assert picture(repo) == before


def test_uninstall_keeps_the_semantic_layer_even_what_it_had_not_seen(repo, cli):
    cli(repo, "init")
    add_idea(repo)
    assert f"Kept {repo.root / '.git/freshgraph/keep'}" in cli(repo, "uninstall").out
    assert os.listdir(repo.root / ".git/freshgraph") == ["keep"]
    (repo.root / "graphify-out/graph.json").unlink()
    cli(repo, "init")
    assert "Idea" in repo.labels()
    cli(repo, "uninstall")
    assert "Idea" in repo.labels()


@pytest.mark.parametrize("tracked", [False, True])
def test_a_graph_that_was_there_before_stays(repo, cli, tracked):
    repo.write({"graphify-out/graph.json": json.dumps({"nodes": [IDEA], "links": []})})
    if tracked:
        repo.commit()
    status = repo.git("status", "--porcelain")
    cli(repo, "init")
    assert repo.git("status", "--porcelain") == ""
    assert "graph.json" in cli(repo, "uninstall").out
    assert "Idea" in repo.labels()
    assert repo.git("status", "--porcelain") == status


def test_uninstall_covers_every_worktree_and_a_refresh_under_way(
    each_git, repo, cli, tmp_path, own_store
):
    cli(repo, "init")
    for name in ("linked", "lost"):
        repo.git("worktree", "add", "-q", str(tmp_path / name))
        assert_refreshed(Repository(tmp_path / name))
    (tmp_path / "lost").rename(tmp_path / "gone")
    linked = Repository(tmp_path / "linked")
    commit(linked, {"new.py": "x = 1\n"})
    with linked.workspace() as ws:
        eventually(ws.state.running.exists)
    cli(linked, "uninstall")
    assert not (repo.root / ".git/freshgraph").exists()
    for each in (repo, linked):
        assert each.git("status", "--porcelain", "--ignored") == ""


def test_uninstall_waits_for_a_worker_that_has_served_its_last_request(repo, cli, own_store):
    cli(repo, "init")
    with repo.workspace() as ws, ExitStack() as held:
        # The worker's last step is GitNexus, and it stands there while we hold the turn.
        set_following(ws, Following(program=str(repo.root / "no-such-program")))
        held.enter_context(lock(user_cache() / "slots" / "gitnexus.lock"))
        commit(repo, {"new.py": "x = 1\n"})
        eventually((ws.state.folder / "gitnexus-queue.lock").exists)
        assert not worker.is_running(ws)
        said = []

        def let_it_go_on(message):
            said.append(message)
            held.close()

        ws.progress = let_it_go_on
        uninstall(ws)
    assert "Waiting for a background refresh to end" in said
    assert not (repo.root / ".git/freshgraph").exists()


def test_a_worker_that_starts_after_uninstall_writes_nothing(repo, own_store):
    before = picture(repo)
    repo.run(*worker.COMMAND)
    assert picture(repo) == before


def test_uninstall_removes_local_hints(repo, cli):
    before = picture(repo)
    cli(repo, "init")
    cli(repo, "hints", "init")
    cli(repo, "uninstall")
    assert picture(repo) == before


@pytest.fixture
def with_graphify(repo):
    script(repo.root / ".git/hooks/post-commit", "#!/bin/sh\nmake tags\n")
    script(repo.root / ".git/hooks/post-merge", "#!/bin/sh\ntrue\n")
    repo.before = picture(repo)
    repo.run(sys.executable, "-P", "-m", "graphify", "hook", "install")
    return repo


def test_graphifys_hooks_are_named_and_go_only_on_request(with_graphify, cli):
    repo = with_graphify
    assert "--remove-graphify-hooks" in cli(repo, "init").out
    assert "graphify-hook-start" in (repo.root / ".git/hooks/post-commit").read_text()
    said = cli(repo, "init", "--remove-graphify-hooks").out
    assert "Removed Graphify's hooks: post-checkout, post-commit" in said
    assert "--remove-graphify-hooks" not in said
    assert repo.git("status", "--porcelain") == ""
    cli(repo, "uninstall")
    assert picture(repo) == repo.before


@pytest.mark.parametrize("committed", ["*.png binary\n", None])
def test_what_is_committed_of_gitattributes_stays(with_graphify, cli, committed):
    repo, off = with_graphify, ("-c", "core.hooksPath=/dev/null")
    line = (repo.root / ".gitattributes").read_text()
    repo.write({".gitattributes": committed or line})
    repo.git("add", ".gitattributes")
    repo.git(*off, "commit", "-m", "Attributes")
    repo.write({".gitattributes": (committed or "") + line})
    cli(repo, "init", "--remove-graphify-hooks")
    assert repo.git("status", "--porcelain") == ""
    assert repo.git("config", "merge.graphify.driver", check=False) == ""


@pytest.mark.parametrize(("answer", "stays"), [(b"y\n", False), (b"n\n", True)])
@not_on_windows("it has no pseudo-terminals")
def test_on_a_terminal_init_asks(with_graphify, answer, stays):
    ours, theirs = os.openpty()
    os.write(ours, answer)
    streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.DEVNULL}
    subprocess.run([*FRESHGRAPH, "init"], cwd=with_graphify.root, check=True, **streams)
    assert b"Remove them?" in os.read(ours, 65536)
    for end in (ours, theirs):
        os.close(end)
    assert ("graphify-" in (with_graphify.root / ".git/hooks/post-commit").read_text()) == stays

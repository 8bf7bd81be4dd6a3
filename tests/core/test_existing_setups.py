"""What a repository already has: ignore rules, installed packages, graphs and an owner."""

import shlex
import sys
import venv

import pytest

from freshgraph.git.ignored import untracked_installations
from freshgraph.operations.agent import agent_standing
from tests.support.change import selected
from tests.support.hooked import commit, settle
from tests.support.repos import BASIC

ALLOW_LIST = "*\n!*/\n!*.py\n!*.json\n!*.md\n!.gitignore\n"
EDIT = {"a.py": "def f():\n    return 2\n"}


def untracked(repo):
    return repo.git("status", "--porcelain", "--untracked-files=all")


def worktree_files(repo):
    with repo.workspace() as ws:
        tree = ws.worktree()
        return {*tree.files, *tree.left_out}


@pytest.mark.parametrize("rules", [ALLOW_LIST, "/*\n!/*/\n!/*.py\n!/.gitignore\n!**/*.json\n"])
def test_an_allow_list_leaves_git_status_clean(cli, make_repo, rules):
    repo = make_repo({**BASIC, ".gitignore": rules})
    assert cli(repo, "init", "--json").json["notes"] == []
    assert untracked(repo) == ""
    commit(repo, EDIT)
    settle(repo)
    assert untracked(repo) == ""
    assert "graphify-out" not in repo.git("ls-files")
    cli(repo, "uninstall")
    assert not (repo.root / "graphify-out").exists()


def test_without_an_allow_list_no_ignore_file_is_written(cli, repo):
    cli(repo, "sync")
    assert not (repo.root / "graphify-out/.gitignore").exists()


def test_a_rule_that_asks_for_the_graph_is_respected(cli, make_repo):
    repo = make_repo({**BASIC, ".gitignore": "graphify-out/*\n!graphify-out/graph.json\n"})
    assert cli(repo, "init", "--no-hooks", "--json").json["notes"] == []
    assert untracked(repo) == "?? graphify-out/graph.json"


def test_the_users_own_ignore_file_stays_and_init_says_what_to_add(cli, make_repo):
    repo = make_repo({**BASIC, ".gitignore": ALLOW_LIST, "graphify-out/.gitignore": "cache/\n"})
    assert "Add the line `*` to graphify-out/.gitignore" in cli(repo, "init", "--no-hooks").out
    assert untracked(repo) == "?? graphify-out/graph.json"
    repo.write({"graphify-out/.gitignore": "cache/\n*\n"})
    assert untracked(repo) == "M graphify-out/.gitignore"
    cli(repo, "uninstall")
    assert (repo.root / "graphify-out/.gitignore").exists()


def test_hints_say_what_to_add_to_an_allow_list(cli, make_repo):
    repo = make_repo({**BASIC, ".gitignore": ALLOW_LIST})
    assert "has `!*.md`: add `.pi-map*.md` after" in cli(repo, "hints", "init").out
    repo.write({".gitignore": ALLOW_LIST + ".pi-map*.md\n"})
    assert untracked(repo) == "M .gitignore"
    assert "Git ignores them" in cli(repo, "hints", "init").out


@pytest.mark.parametrize("name", ["venv", "tools/my env"])
def test_installed_packages_are_no_part_of_the_change(cli, repo, name):
    venv.create(repo.root / name, symlinks=sys.platform != "win32")
    (repo.root / name / ".gitignore").unlink(missing_ok=True)  # Python 3.13 writes one
    theirs = [
        f"{name}/lib/python3.11/site-packages/dep/tests/test_dep.py",
        f"{name}/src/editable/test_editable.py",
        "conda/conda-meta/history",
        "conda/lib/python3.12/test/test_os.py",
        "web/node_modules/dep/index.test.js",
        "__pycache__/a.cpython-311.pyc",
    ]
    repo.write({**EDIT, **dict.fromkeys(theirs, "def test_theirs(): pass\n")})
    assert worktree_files(repo) == set(BASIC)
    report = cli(repo, "affected", "--json").json
    assert ([row["name"] for row in report["changed"]], report["unknown"]) == (["f"], [])
    assert selected(cli, repo) == {"test_b.py"}


def test_the_users_own_files_count_whatever_lies_around_them(make_repo):
    tracked = {"node_modules/ours/index.js": "export const a = 1\n", "app/main.py": "x = 1\n"}
    repo = make_repo(tracked)
    ours = {"app/new.py": "", "venv/named_like_one.py": "", "app/pyvenv.cfg": ""}
    repo.write({**ours, "app/lib/python3.11/site-packages/dep.py": ""})
    repo.write({"node_modules/ours/index.js": "export const a = 2\n"})
    assert worktree_files(repo) == {*tracked, *ours}
    with repo.workspace() as ws:
        assert ws.worktree().blob("node_modules/ours/index.js") == b"export const a = 2\n"
        # `watch` passes over these, so the folder with a tracked file must not be one.
        assert untracked_installations(ws.repo) == {"app/lib/python3.11/site-packages"}


@pytest.mark.parametrize("how", ["untracked", "ignored", "committed"])
def test_a_graph_in_a_subfolder_is_named_as_not_kept(cli, make_repo, own_store, how):
    repo = make_repo({"services/api/src/main.py": "def main(): pass\n"})
    theirs = "services/api/graphify-out/graph.json"
    repo.write({theirs: '{"nodes": [], "links": []}'})
    if how == "ignored":
        repo.commit({".gitignore": "graphify-out/\n"})
    if how == "committed":
        repo.commit()
    sentence = f"freshgraph does not refresh {theirs}"
    with repo.workspace() as ws:
        assert sentence in agent_standing(ws).note
    assert sentence in cli(repo, "init", "--no-hooks").out
    assert f"not kept      {sentence}" in cli(repo.root / "services/api", "status").out
    assert cli(repo, "status", "--json").json["not_kept"] == [theirs]
    assert (repo.root / theirs).read_text() == '{"nodes": [], "links": []}'


def test_uninstall_leaves_a_graph_that_was_there_before_the_first_sync(cli, repo):
    repo.write({"graphify-out/graph.json": '{"nodes": [], "links": []}'})
    cli(repo, "sync")
    cli(repo, "init", "--no-hooks")
    cli(repo, "uninstall")
    assert "f()" in repo.labels()


@pytest.mark.parametrize("language", ["C", "de"])
def test_another_users_repository_gets_advice_that_works(cli, make_repo, monkeypatch, language):
    repo = make_repo({"inner/a.py": "x = 1\n"}, "it's theirs")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(repo.root.parent / "gitconfig"))
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("LANGUAGE", language)
    error = cli(repo.root / "inner", "status", "--json", code=2).json["error"]
    assert "belongs to another user" in error["cause"]
    assert "git init" not in error["mend"]
    repo.run(*shlex.split(error["mend"].split("`")[1]))
    cli(repo.root / "inner", "status")

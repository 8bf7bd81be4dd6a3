"""What is particular to one tool. `test_other_tools.py` holds each of them to a control."""

import json
import shlex
import sys

import pytest

from tests.support.hooked import assert_refreshed, commit, hooks_status, picture, script
from tests.support.programs import need
from tests.support.repos import FRESHGRAPH, Repository

LEFTHOOK = 'post-commit:\n  jobs:\n    - run: echo theirs >> "$LOG"\n'


@pytest.mark.parametrize("manager", [("husky",), ("lefthook", "install")], ids=lambda m: m[0])
def test_we_outlast_scripts_that_are_written_anew(old_git, repo, cli, log, manager):
    install = (need(manager[0]), *manager[1:])
    script(repo.root / ".husky/post-commit", 'echo theirs >> "$LOG"\n', 0o644)
    repo.write({"lefthook.yml": LEFTHOOK})
    repo.commit()
    repo.run(*install)
    cli(repo, "init")
    for number in range(2):
        repo.run(*install)  # as every `npm install` does
        assert hooks_status(cli, repo) == "installed"
        commit(repo, {"notes.txt": str(number)})
        assert_refreshed(repo)
    assert log() == ["theirs"] * 2
    assert repo.git("status", "--porcelain") == ""


def test_a_worktree_in_which_husky_has_not_run_yet(old_git, repo, cli, tmp_path):
    repo.run(need("husky"))
    linked = Repository(tmp_path / "linked")
    repo.git("worktree", "add", "-q", str(linked.root))
    assert "Hooks: installed." in cli(repo, "init").out
    commit(linked)
    assert_refreshed(linked)
    assert linked.git("status", "--porcelain") == ""
    cli(repo, "uninstall")
    assert not (linked.root / ".husky").exists()


def test_git_lfs_still_knows_its_own_scripts(old_git, repo, cli, tmp_path, monkeypatch):
    need("git-lfs")
    repo.git("lfs", "install", "--local")
    before = picture(repo)
    cli(repo, "init")
    repo.git("lfs", "install", "--local")
    commit(repo)
    assert_refreshed(repo)

    with monkeypatch.context() as failing:
        script(tmp_path / "bin/git-lfs", "#!/bin/sh\nexit 3\n")
        failing.setenv("PATH", str(tmp_path / "bin"), prepend=":")
        failing.setenv("FRESHGRAPH_HOOKS", "0")
        assert repo.run(".git/hooks/post-checkout", check=False).returncode == 3
    cli(repo, "uninstall")
    assert picture(repo) == before


def test_init_gives_git_lfs_the_names_that_it_found_taken(old_git, repo, cli):
    need("git-lfs")
    cli(repo, "init")
    assert repo.run("git", "lfs", "install", "--local", check=False).returncode == 2
    assert hooks_status(cli, repo).endswith("Git LFS could not install; run `freshgraph init`")
    assert "Hooks: installed." in cli(repo, "init").out
    repo.git("lfs", "install", "--local")
    commit(repo)
    assert_refreshed(repo)


@pytest.mark.parametrize("settings", [".pre-commit-config.yaml", "prek.toml"])
def test_diagnose_knows_preks_hooks(each_git, repo, cli, settings):
    hook = {
        "id": "freshgraph-sync",
        "name": "sync",
        "language": "system",
        "entry": shlex.join([*FRESHGRAPH, "hook", "sync"]),
        "stages": ["post-commit"],
        "always_run": True,
        "pass_filenames": False,
    }
    text = json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})
    if settings == "prek.toml":
        keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in hook.items())
        text = f'[[repos]]\nrepo = "local"\n[[repos.hooks]]\n{keys}'
    repo.commit({settings: text})
    prek = (sys.executable, "-m", "prek")
    repo.run(*prek, "install", "-t", "post-commit")
    fix = hooks_status(cli, repo).split("`")[1]
    assert fix == "prek install -t post-checkout -t post-merge -t post-rewrite"
    repo.run(*prek, *fix.split()[1:])
    commit(repo)
    assert_refreshed(repo)
    rows = {row["name"]: row for row in cli(repo, "diagnose", "--json").json["checks"]}
    assert (rows["hooks"]["state"], rows["hooks"]["detail"]) == ("ok", "installed through prek")

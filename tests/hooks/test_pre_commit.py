"""Through the real pre-commit, which installs this project from a git URL."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from freshgraph.files import lock
from tests.support.clean import assert_exact
from tests.support.hooked import (
    assert_fresh,
    assert_refreshed,
    commit,
    diverge,
    picture,
    script,
    settle,
)
from tests.support.programs import lacking
from tests.support.repos import BASIC, Repository

PROJECT = Path(__file__).parents[2]
SHIPPED = ("src", "hooks", "pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml")
PRE_COMMIT = (sys.executable, "-m", "pre_commit")
DOCUMENTED = re.search(
    r"default_install_hook_types:[^]]*]", (PROJECT / "docs/hooks.md").read_text("utf-8")
)
STAGES = yaml.safe_load(DOCUMENTED[0])["default_install_hook_types"]
SETTINGS = ".pre-commit-config.yaml"
# pip's settings, which say where packages come from, are in the user's real home.
REAL_HOME = {name: os.environ[name] for name in ("HOME", "XDG_CONFIG_HOME") if name in os.environ}
WITH_H = {"a.py": BASIC["a.py"] + "\n\ndef h():\n    return 2\n"}


def settings(source, *ids, stages=STAGES):
    hooks = [{"id": f"freshgraph-{name}"} for name in ids]
    repos = [{"repo": source.as_uri(), "rev": "v0", "hooks": hooks}]
    return {SETTINGS: json.dumps({"default_install_hook_types": stages, "repos": repos})}


@pytest.fixture(scope="session")
def source(shared_folder):
    """The working tree's files as a repository, with pre-commit's environment for it."""
    folder = shared_folder / "pre-commit"
    with lock(shared_folder / "pre-commit.lock"):
        if not (folder / "ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            copy = Repository.create(folder / "source")
            junk = shutil.ignore_patterns("__pycache__", "node_modules")
            for name in SHIPPED:
                if (PROJECT / name).is_dir():
                    shutil.copytree(PROJECT / name, copy.root / name, ignore=junk)
                else:
                    shutil.copy(PROJECT / name, copy.root)
            copy.commit()
            copy.git("tag", "v0")
            user = Repository.create(folder / "user", settings(copy.root, "sync"))
            env = {"PRE_COMMIT_HOME": str(folder / "home"), "PIP_COMPILE": "false", **REAL_HOME}
            done = user.run(*PRE_COMMIT, "install-hooks", env={**os.environ, **env}, check=False)
            if "No matching distribution found for hatchling" in done.stdout:
                lacking("a package index")
            assert done.returncode == 0, done.stdout
            (folder / "ready").touch()
    return folder / "source"


@pytest.fixture
def using(repo, source, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(source.parent / "home"))
    for name in [name for name in os.environ if name.startswith("COVERAGE_")]:
        monkeypatch.delenv(name)

    def install(*ids, **options):
        repo.commit(settings(source, *ids, **options))
        repo.run(*PRE_COMMIT, "install")

    return install


def test_the_manifest_is_valid(repo):
    repo.run(*PRE_COMMIT, "validate-manifest", str(PROJECT / ".pre-commit-hooks.yaml"))


def test_the_installed_package_carries_the_shims(repo, source):
    (programs,) = source.parent.glob(f"home/repo*/py_env-*/{Path(sys.executable).parent.name}")
    repo.run(shutil.which("freshgraph", path=programs), "init")
    assert commit(repo, WITH_H).stderr == ""
    assert_fresh(repo)


def test_sync_follows_head_and_leaves_unstaged_edits_out(repo, using, cli):
    using("sync")
    repo.write(WITH_H)
    repo.git("add", "a.py")
    repo.write({"b.py": "def unstaged():\n    pass\n"})
    repo.git("commit", "-m", "Add h")
    assert_fresh(repo)
    assert repo.git("status", "--porcelain") == "M b.py"
    assert cli(repo, "status", "--json").json["hooks"] == "installed through pre-commit"
    for step in (("switch", "-c", "side", "HEAD~1"), ("merge", "main")):
        repo.git(*step)
        assert_refreshed(repo)


def test_stages_that_are_not_installed_are_named(repo, using, cli):
    using("sync", stages=["pre-commit", "post-commit"])
    mend = cli(repo, "status", "--json").json["hooks"].split("`")[1]
    assert mend == "pre-commit install -t post-checkout -t post-merge -t post-rewrite"
    repo.run(*PRE_COMMIT, *mend.split()[1:])
    assert cli(repo, "status", "--json").json["hooks"] == "installed through pre-commit"


def test_broken_stops_a_commit_that_only_deletes_and_speaks_once(each_git, repo, using, cli):
    using("broken", stages=["pre-commit"])
    cli(repo, "init")
    done = commit(repo, {"a.py": None}, check=False)
    assert done.returncode == 1
    assert "b.py:1" in done.stderr
    assert "warning" not in done.stderr
    assert "Passed" in commit(repo, {"b.py": None, "test_b.py": None}).stderr
    settle(repo)


@pytest.mark.parametrize(("ours", "theirs"), [("adds", "removes"), ("removes", "adds")])
def test_the_documented_settings_check_a_merge(repo, using, ours, theirs):
    using("broken")
    diverge(repo)
    repo.git("-c", "core.hooksPath=/dev/null", "switch", ours)
    merge = repo.run("git", "merge", "--no-edit", theirs, check=False)
    assert merge.returncode == 1
    assert "user.py:1" in merge.stderr


def test_tracked_builds_from_the_index(repo, using, cli):
    cli(repo, "sync")
    repo.git("add", "--force", "graphify-out/graph.json")
    using("tracked", stages=["pre-commit"])
    repo.write(WITH_H)
    repo.git("add", "a.py")
    repo.write({"b.py": "def unstaged():\n    pass\n", "untracked.py": "x = 1\n"})
    done = repo.run("git", "commit", "-m", "Add h", check=False)
    assert done.returncode == 1
    assert "updated graphify-out/graph.json. `git add` it" in done.stderr
    repo.git("add", "graphify-out/graph.json")
    repo.git("commit", "-m", "Add h")
    assert_exact(repo.root)
    assert repo.git("status", "--porcelain") == "M b.py\n?? untracked.py"


@pytest.mark.parametrize("ours_first", [False, True])
def test_init_beside_other_hooks_of_pre_commit(old_git, repo, cli, log, ours_first):
    theirs = {"id": "x", "name": "x", "language": "system", "always_run": True}
    theirs["entry"] = """sh -c 'echo managed >> "$LOG"'"""
    local = json.dumps({"repos": [{"repo": "local", "hooks": [theirs]}]})
    repo.write({SETTINGS: local, ".git/info/exclude": f"{SETTINGS}\n"})
    script(repo.root / ".git/hooks/post-commit", '#!/bin/sh\necho own >> "$LOG"\n')
    install = (*PRE_COMMIT, "install", "-t", "post-commit")
    before = picture(repo)
    if ours_first:
        cli(repo, "init")
    repo.run(*install)
    cli(repo, "init")
    repo.run(*install)
    commit(repo)
    assert_refreshed(repo)
    assert log() == ["own", "managed"]
    cli(repo, "uninstall")
    repo.run(*PRE_COMMIT, "uninstall", "-t", "post-commit")
    assert picture(repo) == before

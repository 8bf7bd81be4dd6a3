"""Repositories in unusual forms give the graph of an ordinary one, byte for byte."""

import pytest

from tests.support.clean import assert_exact
from tests.support.programs import need
from tests.support.repos import BASIC, Repository

FILES = {**BASIC, **{f"lib/m{n}.py": f"def m{n}():\n    pass\n" for n in range(4)}}


def published(repo):
    return (repo.root / "graphify-out/graph.json").read_bytes()


@pytest.fixture(scope="module")
def origin(tmp_path_factory, cli):
    origin = Repository.create(tmp_path_factory.mktemp("origin") / "origin", BASIC)
    origin.commit(FILES)
    origin.git("config", "uploadpack.allowFilter", "true")
    cli(origin, "sync")
    assert_exact(origin.root)
    return origin


@pytest.mark.parametrize(
    "options",
    [
        ["--depth", "1"],
        ["--filter=blob:none", "--sparse"],
        ["--filter=tree:0"],
        ["--sparse", "-c", "index.sparse=true"],
        ["-c", "index.version=4", "-c", "core.splitIndex=true"],
        ["-c", "core.autocrlf=true"],
    ],
    ids=" ".join,
)
def test_clones(origin, tmp_path, cli, own_store, options):
    clone = origin.clone(tmp_path / "a clone", *options)
    cli(clone, "sync")
    assert published(clone) == published(origin)
    assert cli(clone, "status", "--json").json["head"]["fresh"]
    assert clone.git("status", "--porcelain") == ""


def test_crlf_in_the_working_tree_is_no_edit(origin, tmp_path):
    clone = origin.clone(tmp_path / "clone", "-c", "core.autocrlf=true")
    clone.write({"new.py": "x = 1\r\n", "a.py": BASIC["a.py"].replace("\n", "\r\n")})
    with clone.workspace() as ws:
        before = ws.worktree().id
        assert before == ws.tree(clone.commit()).id


def test_sha256(origin, make_repo, cli):
    repo = make_repo(None, "repo", "--object-format=sha256")
    repo.write(FILES)
    cli(repo, "sync")
    assert published(repo) == published(origin)
    repo.commit()
    assert cli(repo, "sync", "--staged", "--json").json["outcome"] == "unchanged"
    cli(repo, "check")


def test_a_submodule_is_left_out_and_listed(origin, repo, cli):
    repo.git("submodule", "add", "-q", origin.root.as_uri(), "vendor/lib")
    repo.commit()
    Repository(repo.root / "vendor/lib").commit({"inner.py": "def inner(): ...\n"})
    cli(repo, "sync")
    assert not {"m0()", "inner()"} & repo.labels()
    assert "vendor/lib (a submodule)" in cli(repo, "status").out
    cli(repo, "check")


def test_lfs_pointers(repo, cli):
    need("git-lfs")
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "big.py")
    repo.commit({"big.py": "def big(): ...\n"})
    cli(repo, "sync")
    assert_exact(repo.root)


def test_no_commit_yet(make_repo, cli):
    repo = make_repo()
    assert "none; run `freshgraph sync`" in cli(repo, "status").out
    repo.write(BASIC)
    assert cli(repo, "sync", "--staged", "--json").json["nodes"] == 0
    cli(repo, "sync")
    assert "f()" in repo.labels()
    assert "There is no commit yet" in cli(repo, "check", code=2).err


def test_a_merge_in_progress(repo, cli):
    repo.git("switch", "-qc", "side")
    repo.commit({"a.py": "def f():\n    return 2\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"a.py": "def f():\n    return 3\n"})
    repo.git("merge", "side", check=False)
    cli(repo, "sync")
    assert "g()" in repo.labels()
    assert "a.py has an unresolved conflict" in cli(repo, "sync", "--staged", code=2).err


@pytest.mark.parametrize("rev", ["nope", "--all", "HEAD~9", "HEAD:a.py", "^HEAD", "a..b"])
def test_an_unknown_revision(repo, cli, rev):
    error = cli(repo, "sync", f"--rev={rev}", "--json", code=2).json["error"]
    assert (error["cause"], "git fetch" in error["mend"]) == (f"Unknown revision {rev!r}.", True)


def test_not_a_repository(tmp_path, cli, monkeypatch):
    assert "Run `git init` there" in cli(tmp_path, "status", code=2).err
    assert "is not a folder" in cli(tmp_path / "nowhere", "status", code=2).err
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "git was not found" in cli(tmp_path, "status", code=2).err

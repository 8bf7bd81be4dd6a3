import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.git.exclude import exclude
from freshgraph.git.history import default_branch, merge_base
from freshgraph.git.repo import Repo
from freshgraph.workspace import Workspace
from tests.support.platforms import names_that_are_not_utf8, not_on_windows, odd_file_names
from tests.support.programs import need
from tests.support.repos import BASIC, Repository


def contents(tree):
    return dict(tree.read(tree.files))


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_three_states(repo):
    repo.write({"a.py": "staged", "later.py": "x", ".gitignore": "*.log\n", "x.log": "x"})
    repo.git("add", "a.py")
    repo.git("add", "-N", "later.py")
    repo.git("rm", "-q", "--cached", "test_c.py")
    repo.write({"a.py": "unstaged", "b.py": None})
    before = files_under(repo.root / ".git")
    with repo.workspace() as ws:
        head, staged, worktree = map(contents, (ws.head(), ws.staged(), ws.worktree()))
    assert head == {path: text.encode() for path, text in BASIC.items()}
    assert (sorted(staged), staged["a.py"]) == (["a.py", "b.py", "test_b.py"], b"staged")
    assert sorted(worktree) == [".gitignore", "a.py", "later.py", "test_b.py", "test_c.py"]
    assert worktree["a.py"] == b"unstaged"
    assert files_under(repo.root / ".git") == before


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return Repository.create(tmp_path_factory.mktemp("names") / "r:epo é", BASIC)


@odd_file_names
@given(
    st.dictionaries(st.text(" \t\n\"\\'é*:-#ab", min_size=1, max_size=6), st.binary(), max_size=4)
)
def test_any_name_and_content_is_the_tree_that_a_commit_would_be(scratch, files):
    scratch.write(files)
    with scratch.workspace() as ws:
        worktree = ws.worktree()
        assert contents(worktree).items() >= files.items()
        scratch.git("add", "-A")
        assert ws.staged().id == worktree.id
    scratch.git("reset", "-q", "--hard")


def test_an_edit_that_git_was_told_to_overlook_is_seen(repo):
    repo.git("update-index", "--assume-unchanged", "a.py")
    repo.write({"a.py": "edited"})
    with repo.workspace() as ws:
        assert ws.worktree().blob("a.py") == b"edited"


def test_what_is_left_out_is_named_and_generated_files_are_not(repo):
    (repo.root / "link.py").symlink_to("a.py")
    repo.write({"graphify-out/x": "", "d/.pi-map.md": ""})
    repo.commit()
    (repo.root / "new-link").symlink_to("/")
    repo.write({"big.py": b"#" * (limits.PARSED_FILE_BYTES + 1)})
    with repo.workspace() as ws:
        assert ws.worktree().files.keys() == BASIC.keys()
        assert ws.worktree().left_out == {
            "link.py": "a symbolic link",
            "new-link": "a symbolic link",
            "big.py": "larger than 5 MiB",
        }
        repo.git("add", "big.py")
        assert list(ws.staged().read(["big.py", "a.py"])) == [
            ("big.py", None),
            ("a.py", BASIC["a.py"].encode()),
        ]


@names_that_are_not_utf8
def test_a_name_that_is_not_utf8_is_left_out(repo):
    repo.commit({os.fsdecode(b"caf\xe9.py"): ""})
    with repo.workspace() as ws:
        assert ws.worktree().files.keys() == BASIC.keys()
        assert ws.worktree().left_out == {"caf\udce9.py": "its name is not UTF-8"}


@not_on_windows("it has no named pipes among files")
def test_a_named_pipe_is_not_read(repo):
    os.mkfifo(repo.root / "pipe.py")
    with repo.workspace() as ws:
        assert (ws.worktree().files.keys(), ws.worktree().left_out) == (BASIC.keys(), {})


def test_a_crafted_tree_cannot_name_a_path_outside(repo):
    inner = repo.git("rev-parse", "HEAD^{tree}")
    tree = repo.git("mktree", input=f"040000 tree {inner}\t..\n040000 tree {inner}\t.GIT\n")
    with repo.workspace() as ws:
        crafted = ws.tree(repo.git("commit-tree", "-m", "x", tree))
    assert (crafted.files, len(crafted.left_out)) == ({}, 8)


def test_no_configured_program_runs(repo, cli, tmp_path):
    repo.commit({".gitattributes": "*.py filter=my.driver diff=mine\n"})
    trap = f"touch {tmp_path.as_posix()}/ran"
    for key in (
        "filter.my.driver.clean",
        "filter.my.driver.smudge",
        "core.fsmonitor",
        "diff.mine.textconv",
    ):
        repo.git("config", key, trap)
    repo.git("config", "filter.my.driver.required", "true")
    repo.write(
        {
            "a.py": "def f():\n    return 2\n",
            "sitecustomize.py": f"open({str(tmp_path / 'ran')!r}, 'w')",
        }
    )
    os.utime(repo.root / "b.py", (1, 1))
    for command in ("sync", "status", "affected"):
        cli(repo, command)
    assert not (tmp_path / "ran").exists()


def test_git_index_file_is_honoured_for_this_repository_only(repo, make_repo, monkeypatch):
    other = make_repo({"other.py": ""}, "other")
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.root / ".git/next-index-1.lock"))
    repo.git("add", "a.py")
    monkeypatch.setenv("GIT_DIR", str(repo.root / ".git"))
    with repo.workspace() as ws, other.workspace() as theirs:
        assert (list(ws.staged().files), list(theirs.staged().files)) == (["a.py"], ["other.py"])


def test_a_git_folder_named_by_the_environment(repo, tmp_path, monkeypatch):
    (repo.root / ".git").rename(tmp_path / "apart")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "apart"))
    monkeypatch.setenv("GIT_WORK_TREE", str(repo.root))
    with repo.workspace() as ws:
        assert ws.worktree().files.keys() == BASIC.keys()


def test_a_touched_lfs_file_is_still_its_pointer(repo):
    need("git-lfs")
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.bin")
    repo.commit({"data.bin": b"\0" * 999, "more.bin": b"\1"})
    os.utime(repo.root / "data.bin", (1, 1))
    with repo.workspace() as ws:
        assert ws.worktree().id == ws.head().id
        repo.write({"more.bin": b"\2"})
        assert ws.worktree().blob("more.bin") == b"\2"


def test_too_many_files_are_refused(repo, cli, monkeypatch):
    monkeypatch.setattr(limits, "TREE_FILES", 3)
    assert "has more than 3 files" in cli(repo, "sync", code=2).err


def test_a_missing_object_is_explained(repo):
    blob = repo.git("rev-parse", "HEAD:a.py")
    file = repo.root / ".git/objects" / blob[:2] / blob[2:]
    file.chmod(0o600)
    file.unlink()
    with repo.workspace() as ws, pytest.raises(FreshgraphError, match="could not read the object"):
        ws.head().blob("a.py")


def test_the_base_is_the_remotes_default_branch(repo, tmp_path):
    repo.git("branch", "-m", "stable")
    assert default_branch(Repo.discover(repo.root)) is None
    first = repo.git("rev-parse", "HEAD")
    clone = repo.clone(tmp_path / "clone")
    clone.commit(message="Second")
    git = Repo.discover(clone.root)
    assert merge_base(git, default_branch(git)) == first
    assert git.commit(":/Second") == git.commit("HEAD")
    clone.git("switch", "-q", "--orphan", "apart")
    clone.commit()
    with pytest.raises(FreshgraphError, match="share no commit"):
        merge_base(git, "stable")


@pytest.mark.parametrize("theirs", [b"", b"*.log\n", b"*.log", b"caf\xe9\r\n"])
def test_an_exclude_block_comes_and_goes_without_trace(repo, theirs):
    file, git = repo.root / ".git/info/exclude", Repo.discover(repo.root)
    file.write_bytes(theirs)
    repo.write({"one": "", "two": ""})
    for purpose, pattern in (("a", "/x"), ("b", "/two"), ("a", "/one"), ("a", "/one")):
        exclude(git, purpose, [pattern])
    assert (repo.git("status", "--porcelain"), file.read_bytes().count(b"begin")) == ("", 2)
    for purpose in "ab":
        exclude(git, purpose, [])
    assert file.read_bytes() == theirs


def test_paths_are_read_from_where_the_user_stands(repo):
    (repo.root / "d").mkdir()
    with Workspace.open(repo.root / "d") as ws:
        assert [ws.relative(p) for p in ("x.py", "../a.py", "..", repo.root / "b.py")] == [
            "d/x.py",
            "a.py",
            "",
            "b.py",
        ]


def test_a_git_failure_is_a_sentence(repo, cli):
    (repo.root / ".git/index").write_bytes(b"garbage" * 9)
    assert "git ls-files failed" in cli(repo, "status", code=2).err


def test_every_state_lists_its_files_in_one_order(make_repo):
    repo = make_repo({"b.py": "", "d/e.py": "", "d.py": ""})
    repo.write({"a.py": "", "b.py": "edited = 1\n", "c.py": ""})
    repo.git("add", "c.py")
    with repo.workspace() as ws:
        assert list(ws.staged().files) == ["b.py", "c.py", "d.py", "d/e.py"]
        assert list(ws.worktree().files) == ["a.py", "b.py", "c.py", "d.py", "d/e.py"]

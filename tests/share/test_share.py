import json

import pytest

from freshgraph import engine, limits
from freshgraph.engine import builder
from freshgraph.git import orphan_commit
from freshgraph.git.remote import Remote
from freshgraph.git.repo import Repo
from freshgraph.graph import Build
from freshgraph.share import rows, snapshot_ref
from freshgraph.share.snapshot_ref import REF, Entry, SnapshotRef

EDIT = {"a.py": "def f():\n    return 2\n"}


@pytest.fixture
def origin(repo):
    return repo


@pytest.fixture
def author(origin, tmp_path):
    return origin.clone(tmp_path / "author")


@pytest.fixture
def newcomer(origin, tmp_path, monkeypatch):
    """Clones, and from then on uses that clone's own, empty store."""

    def clone(*options):
        monkeypatch.delenv("FRESHGRAPH_STORE")
        return origin.clone(tmp_path / "newcomer", *options)

    return clone


def outcomes(ran):
    return list(ran.json["snapshots"].values())


def snapshot_ref_of(clone):
    return SnapshotRef.fetch(Remote.find(Repo.discover(clone.root)))


def replace_snapshot(clone, change):
    found = snapshot_ref_of(clone)
    entry = found.entries[0]
    data = change(entry.key, found.read(found.find(entry.key)))
    found.push(entry, orphan_commit.write_blob(found.remote.repo, data))


def replace_index(origin, data):
    git = Repo.discover(origin.root)
    origin.git(
        "update-ref",
        REF,
        orphan_commit.create(git, {"index.json": orphan_commit.write_blob(git, data)}, "Odd"),
    )


@pytest.mark.parametrize("options", [[], ["--depth=1"], ["--filter=blob:none"]])
def test_a_second_clone_answers_with_no_build(cli, origin, author, newcomer, monkeypatch, options):
    origin.git("config", "uploadpack.allowFilter", "true")
    assert cli(author, "share", "push").out.startswith("Pushed the snapshot")
    cli(author, "sync")
    clone = newcomer(*options)
    before = clone.git("for-each-ref"), clone.git("rev-parse", "--is-shallow-repository")
    monkeypatch.delattr(builder, "build")
    assert cli(clone, "share", "pull").out.startswith("Imported the snapshot")
    assert "b.py" in cli(clone, "explain", "f").out
    cli(clone, "sync")
    graphs = [(each.root / "graphify-out/graph.json").read_bytes() for each in (author, clone)]
    assert graphs[0] == graphs[1]
    with clone.workspace() as ws:
        assert ws.known(ws.head()).imported
    assert outcomes(cli(clone, "share", "pull", "--json")) == ["known"]
    assert not cli(clone, "share", "push", "--json").json["pushed"]
    assert before == (clone.git("for-each-ref"), clone.git("rev-parse", "--is-shallow-repository"))


def test_a_branch_pulls_the_snapshot_of_its_merge_base(cli, author, newcomer):
    cli(author, "share", "push")
    assert "already has" in cli(author, "share", "push").out
    clone = newcomer()
    clone.git("switch", "-qc", "topic")
    clone.commit(EDIT)
    assert outcomes(cli(clone, "share", "pull", "--json")) == ["absent", "imported"]


def test_only_commits_that_the_remote_has_are_pushed(cli, origin, author, make_repo):
    author.commit(EDIT)
    author.git("update-ref", "refs/remotes/origin/main", "HEAD")  # stale, and no proof
    assert "Push the commit first" in cli(author, "share", "push", code=2).err
    assert origin.git("for-each-ref", "refs/freshgraph") == ""
    origin.commit({"later.txt": ""})
    assert cli(author, "share", "push", "--rev=HEAD^", "--json").json["pushed"]
    public = make_repo({"README": ""}, "public")
    author.git("remote", "set-url", "--push", "origin", public.root.as_uri())
    assert "does not have" in cli(author, "share", "push", "--rev=HEAD^", code=2).err


def test_a_push_sends_no_tag_and_runs_no_hook(cli, origin, author):
    author.git("config", "push.followTags", "true")
    author.git("tag", "-a", "-m", "Private", "private")
    author.write({".git/hooks/pre-push": "#!/bin/sh\nexit 1\n"})
    (author.root / ".git/hooks/pre-push").chmod(0o755)
    cli(author, "share", "push")
    assert origin.git("for-each-ref", "--format=%(refname)").split() == [REF, "refs/heads/main"]


def test_a_lost_race_keeps_both_and_the_oldest_go(cli, origin, author, monkeypatch):
    monkeypatch.setattr(snapshot_ref, "KEPT", 3)
    push = SnapshotRef.push

    def after_rivals(self, *args):
        monkeypatch.setattr(SnapshotRef, "push", push)
        for digit in "123":
            entry = Entry(key=digit * 32, commit=digit * 40)
            snapshot_ref_of(author).push(
                entry, orphan_commit.write_blob(self.remote.repo, digit.encode())
            )
        push(self, *args)

    monkeypatch.setattr(SnapshotRef, "push", after_rivals)
    cli(author, "share", "push")
    kept = snapshot_ref_of(author)
    assert [e.commit for e in kept.entries] == [origin.git("rev-parse", "HEAD"), "3" * 40, "2" * 40]
    assert len(kept.files) == 4
    assert origin.git("rev-list", "--count", REF) == "1"


def test_a_damaged_snapshot_is_dropped_rebuilt_and_replaced(cli, author, newcomer):
    cli(author, "share", "push")
    sound = snapshot_ref_of(author).files
    replace_snapshot(author, lambda _, data: b"SQLite format 3\0" + data)
    clone = newcomer()
    pulled = cli(clone, "share", "pull", "--json")
    assert outcomes(pulled) == ["damaged"]
    assert "row 1 is not JSON" in pulled.err
    with clone.workspace() as ws:
        assert not ws.known(ws.head()).imported
    cli(clone, "share", "push")
    assert snapshot_ref_of(clone).files == sound


def test_a_false_snapshot_hides_no_broken_reference_and_can_be_found_out(cli, author, newcomer):
    cli(author, "share", "push")
    replace_snapshot(author, lambda key, _: rows.dumps(key, Build([], [], [])))
    clone = newcomer()
    assert outcomes(cli(clone, "share", "pull", "--json")) == ["imported"]
    checks = cli(clone, "diagnose", "--deep", code=1).out
    assert "a.py" in checks
    clone.write({"a.py": None})
    broken = cli(clone, "affected", "--json").json["broken"]
    assert {row["path"] for row in broken} == {"b.py"}


def test_an_imported_snapshot_is_rebuilt_before_it_is_passed_on(cli, origin, author, newcomer):
    cli(author, "share", "push")
    sound = snapshot_ref_of(author).files
    replace_snapshot(author, lambda key, _: rows.dumps(key, Build([], [], [])))
    clone = newcomer()
    cli(clone, "share", "pull")
    origin.git("update-ref", "-d", REF)
    cli(clone, "share", "push")
    assert snapshot_ref_of(clone).files == sound


def test_a_snapshot_over_the_limit_is_not_read(author, cli, monkeypatch):
    cli(author, "share", "push")
    monkeypatch.setattr(limits, "GRAPH_BYTES", 10)
    found = snapshot_ref_of(author)
    with pytest.raises(rows.Damaged, match="larger than"):
        found.read(found.find(found.entries[0].key))


def test_another_engines_snapshot_is_not_used(cli, author, newcomer, monkeypatch):
    cli(author, "share", "push")
    monkeypatch.setattr(engine, "identity", lambda: "another")
    assert "another version" in cli(newcomer(), "share", "pull").out


def test_a_damaged_index_is_replaced_and_a_newer_one_is_not(cli, origin, author):
    replace_index(origin, json.dumps({"format": 2}).encode())
    assert "newer freshgraph" in cli(author, "share", "push", code=2).err
    replace_index(origin, b'{"format": 1, "snapshots": [{"key": "../x"}]}')
    assert "index on origin is damaged" in cli(author, "share", "pull").err
    cli(author, "share", "push")
    assert len(snapshot_ref_of(author).entries) == 1


def test_troubles_with_the_remote_are_explained(cli, origin, author, tmp_path):
    assert "git remote add" in cli(origin, "share", "pull", code=2).err
    assert "origin" in cli(author, "share", "pull", "--remote=upstream", code=2).err
    origin.git("config", "receive.hideRefs", "refs/freshgraph")
    assert "hidden ref" in cli(author, "share", "push", code=2).err
    author.git("remote", "set-url", "origin", str(tmp_path / "gone"))
    assert "ls-remote failed for origin" in cli(author, "share", "pull", code=2).err

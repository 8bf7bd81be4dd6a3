import pytest

from freshgraph.git.remote import Remote
from freshgraph.git.repo import Repo


@pytest.fixture
def history(repo):
    """`history(name, 40, *parents)` adds a line of 40 commits and returns the last."""

    def grow(name, length, *parents):
        for number in range(length):
            links = [word for parent in parents for word in ("-p", parent)]
            parents = [repo.git("commit-tree", *links, "-m", f"{name} {number}", "HEAD^{tree}")]
        repo.git("update-ref", f"refs/heads/{name}", parents[0])
        return parents[0]

    return grow


def remote_of(repo, tmp_path, *options):
    clone = repo.clone(tmp_path / "clone", "--single-branch", *options)
    return clone, Remote.find(Repo.discover(clone.root))


def test_a_merge_base_that_a_short_cut_reaches_first_is_not_trusted(repo, history, tmp_path):
    old = history("old", 2, "main")
    true = history("true", 3, old)
    one = history("one", 1, history("long", 40, true), old)
    other = history("other", 1, true)
    _, remote = remote_of(repo, tmp_path, "--depth=1")
    assert remote.merge_base(one, other) == true


def test_no_more_history_is_fetched_than_it_takes(repo, history, tmp_path):
    fork = history("trunk", 45, "main")
    tips = history("one", 2, fork), history("other", 2, fork)
    clone, remote = remote_of(repo, tmp_path, "--depth=1", "--branch=one")
    refs = clone.git("for-each-ref")
    assert remote.merge_base(*tips) == fork
    assert clone.git("rev-parse", "--is-shallow-repository") == "true"
    assert clone.git("for-each-ref") == refs


def test_unrelated_histories_have_no_merge_base(repo, history, tmp_path):
    tips = history("one", 3, "main"), history("other", 3)
    assert remote_of(repo, tmp_path, "--depth=1")[1].merge_base(*tips) is None


def test_a_full_clone_stays_full(repo, history, tmp_path):
    tip = history("topic", 3, "main")
    clone, remote = remote_of(repo, tmp_path)
    remote.fetch(tip)
    assert clone.git("rev-list", "--count", tip) == "4"


def test_a_detached_checkout_is_not_sent_what_it_has(world):
    base = world.commit({f"{number}.txt": str(number) for number in range(50)}, "main")
    checkout = world.checkout(world.commit({"a.py": ""}))
    checkout.git("remote", "set-url", "origin", world.origin.root.as_uri())
    checkout.git("config", "fetch.unpackLimit", "1")
    Remote.find(Repo.discover(checkout.root)).fetch(base)
    counts = dict(line.split(": ") for line in checkout.git("count-objects", "-v").splitlines())
    assert 0 < int(counts["in-pack"]) < 10

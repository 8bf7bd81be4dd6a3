import pytest

from freshgraph.index.name_cache import load_name_index
from freshgraph.workspace import Workspace


@pytest.fixture
def large(repo, own_store, monkeypatch):
    monkeypatch.setattr("freshgraph.index.name_cache._MOST_LOOSE", 1)
    monkeypatch.setattr("freshgraph.index.name_cache._BATCH", 2)
    return repo


def using(repo, word):
    with repo.workspace() as ws:
        return load_name_index(ws, ws.worktree()).using(word)


def bundle(repo):
    with repo.workspace() as ws:
        return ws.store.derived / "mentions"


def test_a_large_tree_is_answered_from_one_file(large, monkeypatch):
    assert using(large, "f") == ["b.py"]
    with large.workspace() as ws:
        ws.store.cache.discard()
    monkeypatch.setattr("freshgraph.index.name_cache._encode", lambda *_: pytest.fail("parsed"))
    assert using(large, "f") == ["b.py"]


def test_that_file_never_outvotes_an_edit(large):
    using(large, "f")
    before = bundle(large).read_bytes()
    large.write({"b.py": "other()\n"})
    assert (using(large, "f"), using(large, "other")) == ([], ["b.py"])
    assert bundle(large).read_bytes() == before


def test_when_garbled_it_is_made_anew(large):
    using(large, "f")
    before = bundle(large).read_bytes()
    bundle(large).write_bytes(before.replace(b" f ", b" x "))
    assert using(large, "f") == ["b.py"]
    assert bundle(large).read_bytes() == before


def test_an_index_that_leans_on_another_tree_answers_as_its_own_would(make_repo):
    repo = make_repo({f"{name}.py": "print(old)\n" for name in "abcd"})
    repo.write({"a.py": None, "b.py": "def old(): pass\n", "bb.py": "old\n", "d.py": "new, old\n"})
    with Workspace.open(repo.root) as ws:
        base, head = ws.head(), ws.worktree()
        own = load_name_index(ws, head)
        leaning = load_name_index(ws, head, (base, load_name_index(ws, base)))
    assert leaning.using("old") == ["bb.py", "c.py", "d.py"]
    for word in ("old", "new", "print"):
        assert (leaning.using(word), leaning.defining(word)) == (
            own.using(word),
            own.defining(word),
        )

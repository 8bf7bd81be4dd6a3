import os
import sqlite3
from collections import defaultdict
from contextlib import closing

import pytest

from freshgraph.errors import FreshgraphError
from freshgraph.graph import Build, Edge, Node, into_shards
from freshgraph.store.database import StoreDamaged
from freshgraph.store.store import OUTLINE, Store


def chain(length, changed=""):
    """File n defines node n, which calls node n - 1."""
    nodes = [
        {"id": f"n{n}", "label": f"é{n}", "source_file": f"{n}.py", "source_location": "L2-L4"}
        for n in range(length)
    ]
    nodes[0]["label"] += changed
    links = [
        {"source": f"n{n}", "target": f"n{n - 1}", "relation": "calls", "source_file": f"{n}.py"}
        for n in range(1, length)
    ]
    return Build(*into_shards(nodes, links, defaultdict(int)), ["All"], {"schema_version": 1})


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "store")) as store:
        yield store


def test_a_snapshot_answers_as_it_was_saved(store):
    store.save("k", {"0.py": "blob"}, chain(200))
    with closing(Store(store.folder)) as again:
        snapshot = again.find("k")
        assert snapshot.node("n5") == Node("n5", "é5", "5.py", 2, "")
        assert snapshot.edges_into("n5") == [Edge("n6", "n5", "calls", "", "6.py", 0)]
        assert snapshot.edges_from("n5") == snapshot.edges_in("5.py")
        assert (snapshot.node("none"), snapshot.nodes_in("none.py")) == (None, [])
        assert sum(len(snapshot.edges_into(f"n{n}")) for n in range(200)) == 199
        assert (len(snapshot.nodes()), len(snapshot.edges())) == (200, 199)
        assert (snapshot.whole(), snapshot.files) == (chain(200), {"0.py": "blob"})


def test_snapshots_share_what_did_not_change(store):
    store.save("first", {}, chain(1000))
    one = store.size()
    for number in range(50):
        store.save(str(number), {}, chain(1000, str(number)))
    assert store.size() < 1.5 * one


def test_the_least_recently_used_go_first(store):
    for name in "abcde":
        store.save(name, {}, chain(2, os.urandom(40_000).hex()))
    store.touch("a")
    store.trim(store.size() - 1, spare={"b"})
    assert store.keys() == ["a", "e", "d", "b"]
    (store.memo / "step").mkdir(parents=True)
    store.trim(0)
    assert (store.keys(), store.memo.exists()) == (["a"], False)
    store.verify()


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM item WHERE kind LIKE 'shard%'",
        "UPDATE item SET data = 'text'",
        "UPDATE item SET data = (SELECT max(data) FROM item)",
        "DROP TABLE item",
    ],
)
def test_damage_is_noticed(store, statement):
    store.save("k", {}, chain(3))
    with closing(sqlite3.connect(store.cache.path, isolation_level=None)) as connection:
        connection.execute(statement)
    with closing(Store(store.folder)) as again:
        with pytest.raises(StoreDamaged):
            again.find("k").whole()
        with pytest.raises(StoreDamaged):
            again.verify()


def test_only_recent_snapshots_keep_their_outlines(store):
    store.cache.put(OUTLINE, "1:python:same", b"")
    for number in range(12):
        store.cache.put(OUTLINE, f"1:python:{number}", b"")
        store.save(str(number), {"same.py": "same", "edited.py": str(number)}, chain(1))
        store.trim(2**30)
    keys = [f"1:python:{blob}" for blob in ("same", *range(12))]
    assert store.cache.missing(OUTLINE, keys) == {"1:python:0", "1:python:1"}
    assert len(store.keys()) == 12


def test_a_newer_store_is_not_touched(store):
    store.save("k", {}, chain(1))
    store.cache.rows("PRAGMA user_version = 2")
    store.close()
    with pytest.raises(FreshgraphError, match="newer freshgraph"):
        store.keys()


def test_gc_keeps_what_is_in_use_and_the_store_names_no_path(repo, cli, own_store):
    cli(repo, "sync")
    for number in (1, 2):
        repo.write({"new.py": f"x = {number}\n"})
        cli(repo, "sync")
    with repo.workspace() as ws:
        for kind, key in ws.store.cache.rows("SELECT kind, key FROM item"):
            assert str(repo.root.parent).encode() not in ws.store.cache.get(kind, key)
    assert cli(repo, "gc", "--json").json["snapshots"] == 3
    assert "holds 2 snapshots" in cli(repo, "gc", "--keep", 0).out
    assert cli(repo, "gc", "--all", "--json").json["bytes"] == 0
    assert cli(repo, "status", "--json").json["worktree"]["fresh"]


def test_a_false_imported_graph_is_replaced_once_it_is_dropped(repo, cli, own_store):
    with repo.workspace() as ws:
        ws.store.save(ws.key(ws.head()), ws.head().files, chain(2), imported=True)
    cli(repo, "sync")
    assert "already published" in cli(repo, "sync").out
    cli(repo, "gc", "--all")
    cli(repo, "check", code=1)
    cli(repo, "sync")
    assert "f()" in repo.labels()

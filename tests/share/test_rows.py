import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.graph import Build, into_shards
from freshgraph.share.rows import Damaged, dumps, loads
from freshgraph.store.store import Store


def build_of(ids, paths):
    nodes = [{"id": i, "label": i, "source_file": p} for i, p in zip(ids, paths, strict=False)]
    links = [{"source": n["id"], "target": nodes[0]["id"], "weight": 0.5} for n in nodes[1:]]
    shards, communities = into_shards(nodes, links, {i: n % 2 for n, i in enumerate(ids)})
    return Build(shards, communities, ["even", "odd"], {"v": 1}, [{"id": "h"}], {"x": "too big"})


SOUND = dumps("key", build_of(["f", "g"], ["a.py", "b.py"]))


def with_row(number, row):
    lines = SOUND.split(b"\n")
    lines[number] = row
    return b"\n".join(lines)


@given(st.lists(st.text(), unique=True, max_size=6), st.lists(st.text(), max_size=6))
def test_a_build_comes_back_as_it_was(ids, paths):
    build = build_of(ids, paths)
    assert loads("key", dumps("key", build)) == build


@given(st.integers(0, len(SOUND) - 1))
def test_any_truncation_is_noticed(length):
    with pytest.raises(Damaged):
        loads("key", SOUND[:length])


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["f", "L²", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("id"), inner),
    max_leaves=4,
)
fields = st.sampled_from(["id", "label", "source", "source_file", "source_location", "relation"])


@given(st.dictionaries(fields, values, max_size=2), st.booleans())
def test_whatever_is_accepted_can_be_stored_and_read(tmp_path, changes, node):
    row = [0, {"id": "f", **changes}] if node else {"source": "g", "target": "f", **changes}
    data = with_row(1 if node else 3, json.dumps(row).encode())
    with contextlib.suppress(Damaged), contextlib.closing(Store(tmp_path)) as store:
        build = loads("key", data)
        snapshot = store.save("key", {}, build, imported=True)
        assert (len(snapshot.nodes()), len(snapshot.edges())) == (2, 1)
        assert snapshot.whole() == build


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (SOUND.replace(b'"key": "key"', b'"key": "other"'), "another tree"),
        (SOUND.replace(b'"format": 1', b'"format": 2'), "header"),
        (with_row(1, b'[2,{"id":"f"}]'), "no community"),
        (with_row(1, b'[0,{"id":"g"}]'), "comes twice"),
        (with_row(1, b'[true,{"id":"f"}]'), "node is malformed"),
        (with_row(3, b'{"source":"f"}'), "link is malformed"),
        (with_row(3, b'{"source":"f","target":"g","weight":1e999}'), "not JSON"),
        (with_row(3, b"[" * 100 + b"]" * 100), "too deeply"),
        (with_row(3, b"[" * 100_000), "not JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_fault_is_named(data, words):
    with pytest.raises(Damaged, match=words):
        loads("key", data)

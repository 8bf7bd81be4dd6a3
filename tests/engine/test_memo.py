import os
import random
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.engine.child.patches import codec
from freshgraph.engine.child.patches.memo import Memo

HASHABLE = st.recursive(
    st.none() | st.integers() | st.sampled_from(["\0", "", "é\udc80", "tuple", Path("a/b")]),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner),
    max_leaves=4,
)
VALUES = st.recursive(
    HASHABLE | st.booleans() | st.floats(allow_nan=False) | st.text() | st.sets(HASHABLE),
    lambda inner: st.lists(inner) | st.dictionaries(HASHABLE | st.text(), inner),
    max_leaves=12,
)


def key(number):
    return number.to_bytes(16)


def saved(folder, records):
    memo = Memo(folder)
    for number, data in records.items():
        memo.put(key(number), data)
    memo.save()
    return next(folder.glob("steps.*"))


@given(VALUES)
def test_values_come_back_as_they_were(value):
    back = codec.unpack(codec.pack(value))
    assert (back, type(back)) == (value, type(value))


def test_an_object_is_refused():
    with pytest.raises(TypeError, match="cannot remember"):
        codec.pack([object()])


@given(st.data())
def test_damage_loses_records_but_never_alters_one(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("memo")
    records = {number: bytes([number]) * (number + 1) for number in range(5)}
    file = saved(folder, records)
    whole = file.read_bytes()
    start = data.draw(st.integers(0, len(whole)))
    end = data.draw(st.integers(start, len(whole)))
    file.write_bytes(whole[:start] + data.draw(st.binary(max_size=30)) + whole[end:])
    memo = Memo(folder)
    assert all(memo.get(key(number)) in (None, records[number]) for number in records)


def test_the_least_recently_used_go_first(tmp_path):
    noise = random.Random(0).randbytes(25_000)
    for number in range(20):
        file = saved(tmp_path, {number: noise})
    memo = Memo(tmp_path)
    assert [number for number in range(20) if memo.get(key(number))] == [17, 18, 19]
    assert file.stat().st_size < 100_000


def test_what_a_killed_writer_left_is_removed(tmp_path):
    old, recent = tmp_path / ".steps.1.old.tmp", tmp_path / ".steps.1.recent.tmp"
    old.touch()
    recent.touch()
    os.utime(old, (0, 0))
    saved(tmp_path, {1: b"x"})
    assert (old.exists(), recent.exists()) == (False, True)


def test_a_build_heals_a_damaged_memo(repo, build):
    right = build(repo)
    (file,) = build.memo.iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[:200] + b"garbage" + whole[207:-9])
    assert build(repo) == right
    assert file.read_bytes() == whole


def test_a_record_of_the_wrong_shape_costs_one_plain_build(repo, build):
    right = build(repo)
    memo = Memo(build.memo)
    memo.put(next(iter(memo._earlier)), zlib.compress(b"[]"))
    memo.save()
    assert build(repo, falls_back=True) == right
    assert build(repo) == right


def test_a_memo_that_cannot_be_written_is_done_without(repo, build):
    build.memo.write_text("a file in the folder's place")
    assert [shard.path for shard in build(repo).shards][:2] == ["a.py", "b.py"]


def test_the_memo_is_the_same_in_every_clone(repo, build, tmp_path):
    build(repo)
    first, build.memo = build.memo, tmp_path / "second"
    build(repo.clone(tmp_path / "elsewhere"))
    assert [f.read_bytes() for f in first.iterdir()] == [
        f.read_bytes() for f in build.memo.iterdir()
    ]


def test_appending_keeps_every_record_until_the_memo_has_outgrown_its_need(tmp_path):
    noise = random.Random(0).randbytes(50_000)
    saved(tmp_path, {0: noise})
    outgrown = []
    for number in range(1, 6):
        memo = Memo(tmp_path)
        outgrown.append(memo.has_outgrown(len(noise)))
        memo.put(key(number), noise)
        memo.append()
    assert outgrown == [False, False, False, False, True]
    assert all(Memo(tmp_path).get(key(number)) == noise for number in range(6))

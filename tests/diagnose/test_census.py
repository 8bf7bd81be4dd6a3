import json

import pytest

from freshgraph.diagnose import census
from freshgraph.diagnose.census import Census, census_by_lines

PUBLISHED = """{"directed":false,"graph":{},"nodes":[
{"id":"a"},
{"id":"a"},
{"id":"b"}
],"links":[
{"source":"a","target":"b"},
{"source":"b","target":"gone"}
],"hyperedges":[

]}
"""


@pytest.mark.parametrize("lines_at_once", [1, 2, 100])
def test_reading_by_lines_counts_what_reading_whole_does(lines_at_once, tmp_path, monkeypatch):
    monkeypatch.setattr(census, "_LINES_AT_ONCE", lines_at_once)
    (tmp_path / "graph.json").write_bytes(PUBLISHED.encode())
    expected = Census({"a": 2, "b": 1}, {"a", "b", "gone"}, 2)
    assert census_by_lines(tmp_path / "graph.json") == expected


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(json.loads(PUBLISHED), indent=2),
        PUBLISHED[: PUBLISHED.index('],"links"')],
        PUBLISHED.replace('{"id":"b"}', "<<<<<<< ours"),
    ],
    ids=["another layout", "cut short", "a conflict"],
)
def test_any_other_file_has_to_be_read_whole(text, tmp_path):
    (tmp_path / "graph.json").write_bytes(text.encode())
    assert census_by_lines(tmp_path / "graph.json") is None

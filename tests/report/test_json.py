import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.report import FORMATS, render
from freshgraph.report.load import load_report
from freshgraph.report.schema import schema
from tests.report.samples import REPORT, links, saying

PUBLISHED = json.loads((Path(__file__).parents[2] / "docs/report.schema.json").read_bytes())
TEXT = render(REPORT, "json")

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=4,
)


def test_the_published_schema_is_current():
    assert schema() == PUBLISHED, "python -m freshgraph.report.schema > docs/report.schema.json"


def test_the_real_command_follows_the_schema(repo, cli):
    repo.write({"a.py": None, "schema.sql": "select 1"})
    document = cli(repo, "affected", "--json").json
    jsonschema.validate(document, PUBLISHED)
    assert document["broken"]
    assert json.loads(render(load_report(json.dumps(document).encode()), "json")) == document
    del document["broken"][0]["line"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, PUBLISHED)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_survives_the_round_trip(encoding):
    assert load_report(TEXT.encode(encoding)) == REPORT


def test_a_name_that_is_not_utf8_does_not_lose_the_report():
    assert load_report(render(saying("a\udcff"), "json").encode()).broken[0].path == "a?"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "schema 1"),
        (TEXT.replace('"schema": 1', '"schema": 2'), "schema 1"),
        (TEXT.replace('"line": 3', '"line": "3"'), "broken.0.line"),
        (TEXT.replace('"removed"', '"<b>"'), "changed.2.change"),
        (TEXT.replace('"evidence": "name"', '"evidence": "@all"'), "affected.0.evidence"),
    ],
    ids=range(7),
)
def test_a_wrong_report_is_refused(text, complaint):
    with pytest.raises(FreshgraphError, match=complaint):
        load_report(text.encode())


def test_a_huge_report_is_refused():
    with pytest.raises(FreshgraphError, match="larger than"):
        load_report(b" " * (limits.EVENT_BYTES + 1))


@given(st.data(), values)
def test_whatever_loads_can_be_shown(data, value):
    document = holder = json.loads(TEXT)
    key = data.draw(st.sampled_from(list(holder)))
    while holder[key] and isinstance(holder[key], list | dict) and data.draw(st.integers(0, 4)):
        holder = holder[key]
        key = data.draw(
            st.sampled_from(list(holder) if type(holder) is dict else range(len(holder)))
        )
    holder[key] = value
    try:
        report = load_report(json.dumps(document).encode())
    except FreshgraphError as error:
        assert error.mend
    else:
        assert all(render(report, format, links=links).endswith("\n") for format in FORMATS)

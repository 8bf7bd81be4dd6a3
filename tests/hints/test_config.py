import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.errors import FreshgraphError
from freshgraph.hints.config import FILE, MapSettings, load, parse

KEYS = ["promptInjectionMode", "contextBudgetPercent", "tagCap", "ignorePatterns", "llmModel"]


def test_defaults(tmp_path):
    found = load(tmp_path)
    assert found == parse("") == parse('{"tagCap": null, "$schema": "x", "ofAnotherTool": 1}')
    assert (found.prompt_injection_mode, found.tag_cap, found.workflow_hint_cap) == ("strong", 8, 5)
    assert (found.context_budget_percent, found.context_budget_max_tokens) == (15, 100_000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_reads_the_same(tmp_path, encoding):
    text = '{\r\n"ignorePatterns": ["café/"], "tagCap": 2.0, "contextBudgetPercent": 0.5}'
    (tmp_path / FILE).write_bytes(text.encode(encoding))
    expected = MapSettings(ignore_patterns=("café/",), tag_cap=2, context_budget_percent=0.5)
    assert load(tmp_path) == expected


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("{", "not valid JSON"),
        ("[]", "not an object"),
        ('{"tagcap": 1}', "Did you mean 'tagCap'"),
        ('{"tagCap": true}', "whole number"),
        ('{"tagCap": -1}', "whole number"),
        ('{"contextBudgetPercent": NaN}', "0 to 100"),
        ('{"promptInjectionMode": "loud"}', "off, advisory, strong, strict"),
        ('{"ignorePatterns": "docs"}', "Write a list"),
        ('{"ignorePatterns": ["!"]}', "Write a pattern"),
        ('{"llmBaseUrl": 1}', "a string"),
        ('{"version": 2}', "Upgrade"),
    ],
)
def test_mistakes_are_named(text, complaint):
    with pytest.raises(FreshgraphError, match=complaint):
        parse(text)


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text("a*[]!\\/-", max_size=5)


@given(st.dictionaries(st.sampled_from(KEYS), scalars | st.lists(scalars, max_size=2), max_size=2))
def test_any_document_is_read_or_refused(document):
    try:
        found = parse(json.dumps(document))
    except FreshgraphError as error:
        assert FILE in error.cause
    else:
        assert type(found.tag_cap) is int
        assert 0 <= found.context_budget_percent <= 100

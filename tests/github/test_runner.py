import contextlib
import io
import json
import re
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.github.event import Job, read_event
from freshgraph.github.outputs import of_report
from freshgraph.github.runner import Runner, inert
from freshgraph.impact.model import Report, SelectedTest
from tests.github.world import read_outputs

PIECES = [
    "::",
    ":",
    "#",
    "##[",
    "error",
    "\n",
    "\r",
    " ",
    "\u00a0",
    "%",
    "%0A",
    ",",
    "=",
    "<<",
    "é",
]
tricky = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(tricky)
def test_the_log_holds_no_command(text):
    lines = inert(text).splitlines()
    assert not any(line.lstrip().startswith("::") or "##[" in line for line in lines)
    assert inert("a.py::f #1") == "a.py::f #1"


@given(tricky, tricky)
def test_an_annotation_reads_back_exactly(message, path):
    log = io.StringIO()
    Runner(log, str).annotate("error", message, file=path, line=3)
    found = re.fullmatch(
        r"::error title=\w+,file=([^:,\r\n]*),line=3::([^\r\n]*)\n", log.getvalue()
    )
    assert (unquote(found[1]), unquote(found[2])) == (path, message)


@given(tricky)
def test_an_output_reads_back_exactly(tmp_path, monkeypatch, value):
    file = tmp_path / "output"
    file.write_bytes(b"")
    monkeypatch.setenv("GITHUB_OUTPUT", str(file))
    Runner(io.StringIO(), str).set_outputs({"one": value, "two": "2"})
    assert read_outputs(file.read_bytes().decode()) == {"one": value, "two": "2"}


@given(st.integers(0, 40), st.integers(1, 9))
def test_shards_hold_each_test_once_and_are_even(tests, shards):
    report = Report("", "", tests=[SelectedTest(f"{n:02}", False, "") for n in range(tests)])
    parts = [job["tests"] for job in of_report(report, shards)["matrix"]["include"]]
    assert sorted(path for part in parts for path in part) == [t.path for t in report.tests]
    assert len(parts) == min(tests, shards)
    assert all(part == sorted(part) and len(parts[0]) - len(part) in (0, 1) for part in parts)


KEYS = st.sampled_from(["pull_request", "merge_group", "base", "head", "sha", "before", "number"])
LEAVES = st.none() | st.integers() | st.sampled_from(["a" * 40, "--upload-pack=x", ""])


@given(st.recursive(LEAVES, lambda inner: st.dictionaries(KEYS, inner), max_leaves=8))
def test_any_payload_is_read_or_refused(tmp_path, payload):
    (tmp_path / "event").write_text(json.dumps(payload))
    with contextlib.suppress(FreshgraphError):
        assert "upload-pack" not in read_event(tmp_path / "event").model_dump_json()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_payload_may_be_saved_in_any_encoding(tmp_path, encoding):
    (tmp_path / "event").write_text('{\r\n"ref": "refs/heads/é"}', encoding=encoding)
    assert read_event(tmp_path / "event").ref == "refs/heads/é"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"{", "cannot be read as JSON"),
        (b'{"before": "-x"}', "before is wrong"),
        (b" " * (limits.EVENT_BYTES + 1), "larger than"),
    ],
    ids=["cut", "option", "huge"],
)
def test_a_bad_payload_is_explained(tmp_path, content, words):
    (tmp_path / "event").write_bytes(content)
    with pytest.raises(FreshgraphError, match=words):
        read_event(tmp_path / "event")


def test_an_enterprise_token_never_defaults_to_the_public_api(tmp_path):
    (tmp_path / "event").write_text("{}")
    env = {"GITHUB_EVENT_NAME": "push", "GITHUB_EVENT_PATH": str(tmp_path / "event")}
    job = Job.read(
        env | {"GITHUB_SERVER_URL": "https://git.example.invalid/", "GITHUB_TOKEN": "t0k"}
    )
    assert job.api_url == "https://git.example.invalid/api/v3"
    assert all(
        key.startswith("http.https://git.example.invalid/.") for key in job.git_credentials()
    )
    assert "t0k" not in repr(job)

"""`sync --semantic`, with the real Graphify and a loopback model."""

import json

import pytest

from freshgraph.engine import VERSION
from tests.support.loopback import serve
from tests.support.repos import BASIC

SYNC = ("sync", "--semantic", "--backend", "openai")
FILES = {
    **BASIC,
    "notes.txt": "The idempotency rule: g may be called twice.\n",
    "private/plan.txt": "Out of scope.\n",
    "ignored.txt": "Out of scope too.\n",
    ".graphifyignore": "ignored.txt\n",
    "freshgraph.toml": 'exclude = ["private/", ".*"]\n',
}
NODE = {"id": "notes_rule", "label": "Idempotency rule", "file_type": "concept"}
EDGE = {"source": "notes_rule", "target": "b_g", "relation": "references", "confidence": "INFERRED"}


class Model:
    status = 200

    def meanwhile(self):
        pass

    def answer(self, path, body):
        self.meanwhile()
        source = {"source_file": "notes.txt"}
        said = json.dumps({"nodes": [NODE | source], "edges": [EDGE | source], "hyperedges": []})
        choice = {"message": {"role": "assistant", "content": said}, "finish_reason": "stop"}
        reply = {"choices": [choice], "usage": {"prompt_tokens": 120, "completion_tokens": 90}}
        refusal = {"error": {"message": "Wrong key"}}
        return self.status, "application/json", json.dumps(reply if self.status == 200 else refusal)


@pytest.fixture
def model(monkeypatch):
    model = Model()
    with serve(model.answer) as (url, model.requests):
        for vendor in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{vendor}_BASE_URL", f"{url}/v1")
            monkeypatch.setenv(f"{vendor}_API_KEY", "test")
        yield model


@pytest.fixture
def repo(make_repo):
    return make_repo(FILES)


@pytest.mark.parametrize("version", [VERSION, "0.9.5"])
def test_a_model_reads_once_and_its_work_is_kept(repo, cli, model, older, version, tmp_path):
    if version != VERSION:
        older(version)
    repo.write({"../secret.txt": "Not ours.\n"})
    (repo.root / "link.txt").symlink_to(tmp_path / "secret.txt")
    before = cli(repo, "sync", "--json").json
    assert model.requests == []
    after = cli(repo, *SYNC, "--json").json
    assert (after["semantic_nodes"], after["semantic_edges"], after["graphify"]) == (1, 1, version)
    assert (after["nodes"], after["edges"]) == (before["nodes"] + 1, before["edges"] + 1)
    assert after["usage"].startswith("120 in")
    ((_, sent),) = model.requests
    assert "called twice" in sent and "Out of scope" not in sent and "Not ours" not in sent
    assert "2 hops" in cli(repo, "path", "Idempotency rule", "f").out
    assert repo.git("status", "--porcelain") == "?? link.txt"
    cli(repo, "sync", "--rev", "HEAD")
    assert "Idempotency rule" in repo.labels()
    assert "No tokens were spent" in cli(repo, *SYNC).out and len(model.requests) == 1


def test_a_file_edited_while_the_model_reads_is_flagged(repo, cli, model):
    model.meanwhile = lambda: repo.write({"notes.txt": "Another rule.\n"})
    cli(repo, *SYNC)
    assert "source changed since" in cli(repo, "explain", "Idempotency rule").out
    cli(repo, *SYNC)
    assert "source changed since" not in cli(repo, "explain", "Idempotency rule").out


def test_failures_name_the_cause_and_publish_nothing(repo, make_repo, cli, model):
    model.status = 401
    assert "Wrong key" in cli(repo, *SYNC, code=2).err
    assert not (repo.root / "graphify-out").exists()
    assert "not a backend" in cli(repo, "sync", "--semantic", "--backend=--force", code=2).err
    assert "no file" in cli(make_repo(name="empty"), *SYNC, code=2).err


def test_a_missing_extra_comes_with_its_command(repo, cli, model, tmp_path, monkeypatch):
    (tmp_path / "path/anthropic.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "path"))
    said = cli(repo, "sync", "--semantic", "--backend", "claude", code=2).err
    assert f"pipx install --force 'graphifyy[anthropic]=={VERSION}'" in said


def test_a_partly_failed_run_says_so(repo, cli, stand_in):
    graph = '/bin/mkdir "$2/graphify-out"; echo \'{"nodes": []}\' > "$2/graphify-out/graph.json"'
    stand_in(then=f"{graph}; echo '[graphify] chunk 2/3 failed: timed out' >&2")
    assert "chunk 2/3 failed: timed out" in cli(repo, *SYNC).err


def test_a_graphify_that_leaves_no_graph(repo, cli, stand_in):
    stand_in(then="true")
    assert "left no graph" in cli(repo, *SYNC, code=2).err

"""SIGKILL at 200 seeded moments: the graph is always whole, and the next command recovers."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.clean import assert_exact
from tests.support.semantic import IDEA, assert_enriched, enrich, write_graph

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")

EVERYWHERE = ["/freshgraph/"]
PUBLISHER = [
    "refresh/publish",
    "refresh/semantic_import",
    "store/state",
    "freshgraph/files",
    "engine/lock",
]
BUILDER = ["store/store", "store/database", "freshgraph/process", "engine/builder"]
VERSIONS = ({"new.py": "def one(): ...\n"}, {"new.py": "def two(): ...\n"})


@pytest.fixture
def victim(own_store, repo):
    argv = [sys.executable, "-P", Path(__file__).with_name("victim.py")]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(argv, cwd=repo.root, text=True, **pipes) as driver:

        def run(*request):
            print(json.dumps(request), file=driver.stdin, flush=True)
            return json.loads(driver.stdout.readline())

        yield run


@pytest.mark.parametrize(
    ("module", "files", "kills"),
    [
        ("main", EVERYWHERE, 50),
        ("worker", EVERYWHERE, 50),
        ("main", PUBLISHER, 85),
        ("main", BUILDER, 15),
    ],
    ids=["sync", "worker", "publisher", "build"],
)
def test_kills(repo, cli, victim, request, module, files, kills):
    rng = random.Random(request.node.callspec.id)
    cli(repo, "sync")
    enrich(repo)
    commits = [repo.commit(version) for version in VERSIONS]
    for commit in commits:
        cli(repo, "sync", "--rev", commit)
    paid_for, killed, lines, turn = set(), 0, 0, 0
    while killed < kills:
        turn += 1
        repo.git("reset", "-q", "--hard", commits[turn % 2])
        graph = repo.graph()
        graph["nodes"].append({**IDEA, "id": f"idea{turn}"})
        paid_for.add(f"idea{turn}")
        write_graph(repo, graph)
        if files is BUILDER:
            with repo.workspace() as ws:
                ws.store.drop([ws.key(ws.head())])
        if module == "worker":
            repo.write({".git/freshgraph/state/request": "HEAD\n"})

        ran = victim(module, ["sync"], files, rng.randint(1, lines) if lines else 0)
        killed, lines = killed + (ran is None), ran or lines

        assert len({"one()", "two()"} & repo.labels()) == 1
        assert paid_for <= {node["id"] for node in repo.graph()["nodes"]}
        if module == "worker":
            assert victim(module, [], [], 0) == 0
            cli(repo, "wait", "--timeout", 0)
        else:
            cli(repo, "sync")
        assert_exact(repo.root)
        assert_enriched(repo)
        assert paid_for <= {node["id"] for node in repo.graph()["nodes"]}
    assert list(repo.root.glob("graphify-out/.graph.json.*")) == []
    assert repo.git("status", "--porcelain") == ""

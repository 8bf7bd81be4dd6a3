"""The reference for exactness: the real `graphify update .` in a fresh clone."""

import atexit
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from freshgraph.engine.inputs import root_name
from freshgraph.graph import Build, canonical

_EMPTY = '{"nodes": [], "links": [], "hyperedges": []}'
_NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_run_folder = tempfile.TemporaryDirectory(prefix="clean-builds-")
atexit.register(_run_folder.cleanup)
# The first process of a test run names the folder; its xdist workers inherit the name.
_RESULTS = Path(os.environ.setdefault("CLEAN_BUILDS", _run_folder.name))


def clean_build(repo_root, rev="HEAD"):
    """The parsed graph.json of a revision or tree. Each tree is built once in a test run."""
    tree = _git(repo_root, "rev-parse", f"{rev}^{{tree}}")
    result = _RESULTS / f"{tree}.json"
    if not result.exists():
        with tempfile.TemporaryDirectory(dir=_RESULTS) as folder:
            os.replace(_build(Path(repo_root), tree, Path(folder)), result)
    return json.loads(result.read_bytes())


def assert_exact(repo_root, rev="HEAD"):
    """The published graph equals a clean build, apart from communities and the semantic layer."""
    published = json.loads((Path(repo_root) / "graphify-out" / "graph.json").read_bytes())
    found = differences(published, clean_build(repo_root, rev))
    assert not found, f"{len(found)} differences from a clean build:\n" + "\n".join(found[:20])


def differences(graph, reference):
    """Lines that start with + for what only `graph` holds, and with - for what it lacks."""
    ours, theirs = _lines(graph), _lines(reference)
    return [f"+ {line}" for line in ours - theirs] + [f"- {line}" for line in theirs - ours]


def as_graph(build: Build):
    return {
        "nodes": [json.loads(line) for shard in build.shards for line in shard.nodes],
        "links": [json.loads(line) for shard in build.shards for line in shard.links],
        "hyperedges": build.hyperedges,
    }


def _lines(graph):
    items = (*graph["nodes"], *graph["links"], *graph.get("hyperedges", ()))
    return Counter(canonical(item) for item in items if item.get("_origin") != "semantic")


def _build(repo_root, tree, folder):
    clone = folder / ".clone"
    _git(folder, "clone", "--quiet", "--shared", "--no-checkout", str(repo_root.resolve()), clone)
    _git(clone, "read-tree", "--reset", "-u", tree)
    _git(clone, "rm", "-rfq", "--ignore-unmatch", "graphify-out")
    go_mod = clone / "go.mod"
    clone = clone.rename(folder / root_name(go_mod.read_bytes() if go_mod.is_file() else b""))
    home = {"HOME": str(folder), "XDG_CONFIG_HOME": str(folder), "USERPROFILE": str(folder)}
    done = subprocess.run(
        [sys.executable, "-P", "-m", "graphify", "update", "."],
        cwd=clone,
        env=_environment() | home | {"PYTHONHASHSEED": "0"},
        capture_output=True,
        text=True,
    )
    output = clone / "graphify-out" / "graph.json"
    if "No code files found" in done.stdout:
        output = folder / "empty.json"
        output.write_text(_EMPTY)
    else:
        assert done.returncode == 0, done.stdout + done.stderr
    return output


def _environment():
    dropped = ("GIT_", "GRAPHIFY_", "COVERAGE_")
    return {k: v for k, v in os.environ.items() if not k.startswith(dropped)} | _NO_SETTINGS


def _git(cwd, *args):
    done = subprocess.run(
        ["git", *args], cwd=cwd, env=_environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()

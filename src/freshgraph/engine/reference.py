"""The yardstick of `diagnose --deep`: Graphify's own command, with none of our code in between."""

import json
import sys
import tempfile
from pathlib import Path

from freshgraph import limits, process
from freshgraph.engine import wire
from freshgraph.engine.builder import _environment, _neutral_place
from freshgraph.errors import FreshgraphError
from freshgraph.git.scratch import NO_SETTINGS, write_out
from freshgraph.git.tree import OUTPUT_FOLDER, Tree
from freshgraph.graph import Json


def clean_build(tree: Tree) -> Json:
    """The `graph.json` that `graphify update .` writes in a fresh checkout of the tree."""
    env = {key: value for key, value in _environment(tree).items() if not key.startswith("GIT_")}
    place = _neutral_place()
    with tempfile.TemporaryDirectory("", "freshgraph-", place, ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        root = folder / wire.PADDING / env[wire.ROOT_NAME]
        write_out(tree, root)
        done = process.run(
            [sys.executable, "-P", "-m", "graphify", "update", "."],
            timeout=limits.BUILD_SECONDS,
            cwd=root,
            env=env | NO_SETTINGS | {"XDG_CONFIG_HOME": str(folder)},
        )
        if "No code files found" in done.stdout:
            return {"nodes": [], "links": []}
        if done.code:
            raise FreshgraphError(
                f"`graphify update` failed: {done.last_words.rstrip('.')}.",
                "Run it in a fresh clone to see why.",
            )
        graph: Json = json.loads((root / OUTPUT_FOLDER / "graph.json").read_bytes())
        return graph

"""The plain path: the steps of `graphify update .` in a fresh clone, one after the other."""

import json
from collections.abc import Callable, Collection
from importlib import import_module
from pathlib import Path
from typing import Any

from freshgraph.engine.child.communities import communities
from freshgraph.git.checkout import Checkout
from freshgraph.git.worktree import TOO_LARGE
from freshgraph.graph import Build, Json, into_shards


class Pipeline:
    def __init__(
        self, checkout: Checkout, root: Path, scratch: Path, progress: Callable[[str], None]
    ) -> None:
        self.checkout = checkout
        self.root = root  # where Graphify finds the checkout
        self.scratch = scratch
        self.progress = progress

    def build(self, skip: Collection[str]) -> Build:
        sources = [path for path in self.detect() if path not in skip]
        left_out = dict.fromkeys(self.checkout.too_large(sources), TOO_LARGE)
        paths = [self.root / path for path in sources if path not in left_out]
        self.progress(f"Extracting {len(paths):,} files")
        extraction = self.extract(paths)
        for failed in map(Path, extraction["failed_sources"]):
            if reason := self._why_failed(failed):
                left_out[self._relative(failed)] = reason
        self.progress("Assembling the graph")
        data = self.assemble(extraction)
        del extraction
        labels = {node["id"]: str(node.get("label") or "") for node in data["nodes"]}
        ends = ((link["source"], link["target"]) for link in data["links"])
        community_of, names = communities(labels, ends)
        shards, numbers = into_shards(data["nodes"], data["links"], community_of)
        left_out = dict(sorted(left_out.items()))
        return Build(shards, numbers, names, data["graph"], data["hyperedges"], left_out)

    def detect(self) -> list[str]:
        """The files to extract, in Graphify's order."""
        from graphify.detect import detect
        from graphify.extract import _get_extractor

        found = detect(self.root, cache_root=self.scratch)["files"]
        documents = [Path(path) for path in (*found["document"], *found["paper"])]
        paths = [*map(Path, found["code"]), *filter(_get_extractor, documents)]
        # With Graphify's office extra, converted documents lie outside the tree.
        return [self._relative(path) for path in paths if path.is_relative_to(self.root)]

    def extract(self, paths: list[Path]) -> Json:
        from graphify.extract import extract

        # In one process, so that a crash can be traced to a file.
        result: Json = extract(paths, self.scratch, root=self.root, parallel=False)
        return result

    def assemble(self, extraction: Json) -> Json:
        """The content of graph.json, without communities."""
        from graphify.build import build_from_json
        from graphify.export import to_json

        output = self.scratch / "graph.json"
        to_json(build_from_json(extraction), {}, str(output), force=True, built_at_commit="")
        data: Json = json.loads(output.read_bytes())
        return data

    def error_of(self, path: Path) -> str:
        """Graphify names the files that gave nothing, but keeps the reason to itself."""
        graphify: Any = import_module("graphify.extract")
        extractor = graphify._get_extractor(path)
        return graphify._safe_extract_with_xaml_root(extractor, path, self.root).get("error") or ""

    def _why_failed(self, path: Path) -> str:
        error = self.error_of(path)
        if "not installed" in error:
            extras = getattr(import_module("graphify.extract"), "_EXTRA_FOR_EXTENSION", {})
            extra = extras.get(path.suffix.lower(), "all")
            return f"its grammar is not installed; install graphifyy[{extra}]"
        if error == "recursion_limit_exceeded":
            return "nested too deeply for Graphify"
        return error and f"Graphify failed on it: {error.replace(str(self.root), '.')[:200]}"

    def _relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

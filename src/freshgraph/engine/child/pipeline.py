"""The plain path: the steps of `graphify update .` in a fresh clone, one after the other."""

import json
from collections.abc import Callable, Collection
from importlib import import_module
from pathlib import Path
from typing import Any

from freshgraph import limits
from freshgraph.engine.child.communities import communities
from freshgraph.engine.child.mount import ROOT, Mount
from freshgraph.graph import Build, Json, into_shards


class Pipeline:
    def __init__(self, mount: Mount, scratch: Path, progress: Callable[[str], None]) -> None:
        self.mount = mount
        self.scratch = scratch
        self.progress = progress
        self.left_out: dict[str, str] = {}

    def build(self, skip: Collection[str]) -> Build:
        found = self.detect()
        sources = [path for path in found if path not in skip and self._fits(path)]
        self.progress(f"Extracting {len(sources):,} files")
        extraction = self.extract([ROOT / path for path in sources])
        for failed in extraction.get("failed_sources", ()):
            self._explain(Path(failed))
        self.progress("Assembling the graph")
        data = self.assemble(extraction)
        labels = {node["id"]: str(node.get("label") or "") for node in data["nodes"]}
        ends = ((link["source"], link["target"]) for link in data["links"])
        community_of, names = communities(labels, ends)
        shards, numbers = into_shards(data["nodes"], data["links"], community_of)
        left_out = dict(sorted(self.left_out.items()))
        return Build(shards, numbers, names, data["graph"], data["hyperedges"], left_out)

    def detect(self) -> list[str]:
        """The files to extract, in Graphify's order."""
        from graphify.detect import detect
        from graphify.extract import _get_extractor

        found = detect(ROOT, cache_root=self.scratch)["files"]
        documents = [Path(path) for path in (*found["document"], *found["paper"])]
        paths = [*map(Path, found["code"]), *filter(_get_extractor, documents)]
        # With Graphify's office extra, converted documents lie outside the tree.
        return [relative(path) for path in paths if path.is_relative_to(ROOT)]

    def size(self, path: str) -> int:
        return (ROOT / path).stat().st_size

    def extract(self, paths: list[Path]) -> Json:
        from graphify.extract import extract

        # Graphify's worker processes would not see the mount.
        result: Json = extract(paths, self.scratch, root=ROOT, parallel=False)
        return result

    def assemble(self, extraction: Json) -> Json:
        """The content of graph.json, without communities."""
        from graphify.build import build_from_json
        from graphify.export import to_json

        output = self.scratch / "graph.json"
        to_json(build_from_json(extraction), {}, str(output), force=True, built_at_commit="")
        data: Json = json.loads(output.read_bytes())
        return data

    def _fits(self, path: str) -> bool:
        from graphify.extract import _get_extractor

        if self.size(path) <= limits.PARSED_FILE_BYTES:
            return True
        if _get_extractor(ROOT / path):
            self.left_out[path] = f"larger than {limits.PARSED_FILE_BYTES // limits.MIB} MiB"
        return False

    def _explain(self, path: Path) -> None:
        """Graphify names the files that gave nothing, but keeps the reason to itself."""
        graphify: Any = import_module("graphify.extract")
        result = graphify._safe_extract_with_xaml_root(graphify._get_extractor(path), path, ROOT)
        if not (error := result.get("error")):
            return
        extra = graphify._EXTRA_FOR_EXTENSION.get(path.suffix.lower())
        if extra and graphify._DEP_MISSING_MARKER in error:
            reason = f"its grammar is not installed; install graphifyy[{extra}]"
        elif error == "recursion_limit_exceeded":
            reason = "nested too deeply for Graphify"
        else:
            reason = "Graphify failed on it: " + str(error).replace(str(path), path.name)[:200]
        self.left_out[relative(path)] = reason


def relative(path: Path) -> str:
    return path.relative_to(ROOT).as_posix()

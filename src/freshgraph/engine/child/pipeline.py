"""The plain path: the steps of `graphify update .` in a fresh clone, one after the other."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from freshgraph import limits
from freshgraph.engine.communities import communities
from freshgraph.engine.time_limit import time_limit
from freshgraph.engine.wire import MOUNT, Request
from freshgraph.git.checkout import Checkout
from freshgraph.git.worktree import TOO_LARGE
from freshgraph.graph import Build, Json, into_shards


class Pipeline:
    # Graphify skips a resolver that raises. A clean build would not have raised one of these.
    intolerable: type[Exception] = MemoryError

    def __init__(
        self, checkout: Checkout, root: Path, scratch: Path, progress: Callable[[str], None]
    ) -> None:
        self.checkout = checkout
        self.root = root  # where Graphify finds the checkout
        self.scratch = scratch
        self.progress = progress

    def build(self, request: Request) -> Build:
        skip = set(request.skip)
        sources = [path for path in self.detect() if path not in skip]
        left_out = dict.fromkeys(self.checkout.too_large(sources), TOO_LARGE)
        paths = [self.root / path for path in sources if path not in left_out]
        self.progress(f"Extracting {len(paths):,} files")
        with _swallowed_errors() as errors:
            extraction = self.extract(paths)
        if fatal := [error for error in errors if isinstance(error, self.intolerable)]:
            raise fatal[0]
        for failed in map(Path, extraction["failed_sources"]):
            if reason := self._why_failed(failed):
                left_out[self._relative(failed)] = reason
        self.progress("Assembling the graph")
        data = self.assemble(extraction)
        del extraction
        self.progress("Finding communities")
        labels = {node["id"]: str(node.get("label") or "") for node in data["nodes"]}
        ends = ((link["source"], link["target"]) for link in data["links"])
        community_of, names = communities(labels, ends)
        shards, numbers = into_shards(
            _drained(data["nodes"]), _drained(data["links"]), community_of
        )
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
        from graphify.ids import make_id

        output = self.scratch / "graph.json"
        to_json(build_from_json(extraction), {}, str(output), force=True, built_at_commit="")
        # An import that climbs out of the root leaves the folders above it in an id.
        text = output.read_text("utf-8").replace(make_id(str(self.scratch)), make_id(MOUNT))
        data: Json = json.loads(text)
        return data

    def error_of(self, path: Path) -> str | None:
        """Graphify names the files that gave nothing, but keeps the reason to itself."""
        graphify: Any = import_module("graphify.extract")
        extractor = graphify._get_extractor(path)
        again = graphify._safe_extract_with_xaml_root(extractor, path, self.root)
        if again.get("nodes") and "error" not in again:
            raise RuntimeError(f"{self._relative(path)} failed once but not twice")
        error: str | None = again.get("error")
        return error

    def limit_time_per_file(self, patience: int) -> None:
        """Call it once, before any file is extracted."""
        graphify: Any = import_module("graphify.extract")
        extract_file = graphify._safe_extract_with_xaml_root

        def extract_in_time(extractor: object, path: Path, root: Path) -> Any:
            mebibytes = path.stat().st_size / limits.MIB
            seconds = limits.EXTRACT_SECONDS + limits.EXTRACT_SECONDS_PER_MIB * mebibytes
            with time_limit(self.scratch, self._relative(path), seconds * patience):
                return extract_file(extractor, path, root)

        graphify._safe_extract_with_xaml_root = extract_in_time

    def _why_failed(self, path: Path) -> str:
        error = self.error_of(path)
        if error is None:
            return ""
        if not error or error.startswith("MemoryError"):  # which has no message
            raise MemoryError
        if "not installed" in error:
            extras = getattr(import_module("graphify.extract"), "_EXTRA_FOR_EXTENSION", {})
            extra = extras.get(path.suffix.lower(), "all")
            return f"its grammar is not installed; install graphifyy[{extra}]"
        if error == "recursion_limit_exceeded":
            return "nested too deeply for Graphify"
        return f"Graphify failed on it: {error.replace(str(self.root), '.')[:200]}"

    def _relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def _drained(items: list[Json]) -> Iterator[Json]:
    """Lets go of each item in turn, so that a graph is never held both as objects and as text."""
    while items:
        yield items.pop()


@contextmanager
def _swallowed_errors() -> Iterator[list[Exception]]:
    """Collects the exceptions that Graphify logs and carries on from."""
    errors: list[Exception] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            errors.extend(value for value in record.args or () if isinstance(value, Exception))

    logger, collector = logging.getLogger("graphify"), Collector()
    logger.addHandler(collector)
    yield errors
    logger.removeHandler(collector)

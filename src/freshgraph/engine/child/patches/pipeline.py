"""The plain path's steps, with those that are pure remembered from one build to the next."""

import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from freshgraph.engine.child.patches import tuning
from freshgraph.engine.child.patches.assembly import assemble_graph
from freshgraph.engine.child.patches.early_stop import MustResolve, revise
from freshgraph.engine.child.patches.excerpts import remember_excerpts
from freshgraph.engine.child.patches.facts import remember_facts
from freshgraph.engine.child.patches.memo import Memo
from freshgraph.engine.child.patches.observed import ObservedCache, ObservedMount
from freshgraph.engine.child.patches.patching import module, replace
from freshgraph.engine.child.patches.recorder import Recorder
from freshgraph.engine.child.patches.scopes import walk_scopes_once
from freshgraph.engine.child.patches.skeleton import remember_skeletons
from freshgraph.engine.child.patches.steps import Steps
from freshgraph.engine.child.patches.virtual_fs import ROOT, relative
from freshgraph.engine.child.pipeline import Pipeline
from freshgraph.engine.trace import Trace
from freshgraph.engine.versions import VERSION, identity
from freshgraph.engine.wire import Earlier, Request
from freshgraph.git.checkout import Checkout
from freshgraph.git.worktree import TOO_LARGE
from freshgraph.graph import Build, Json, Revision

_STEPS_FORMAT = 1  # raise it when a step's result changes its shape or meaning
_REPEATED = {
    "nodes": ("id", "source_file", "file_type"),
    "edges": ("source", "target", "source_file", "relation", "confidence", "context"),
    "raw_calls": ("caller_nid", "source_file", "callee", "receiver"),
}
# Every cache that keeps what one file's extraction read for the next file's.
CACHES = {
    "extract": ("_XAML_CSHARP_CLASS_CACHE",),
    "extractors.markdown": ("_MD_LINK_INDEX_CACHE",),
    "extractors.resolution": (
        "_PACKAGE_IMPORTS_CACHE",
        "_SCAN_ROOT_NAMESPACE_CACHE",
        "_TSCONFIG_ALIAS_CACHE",
        "_TSCONFIG_BASEURL_CACHE",
        "_WORKSPACE_PACKAGE_CACHE",
        "_pascal_class_stem_cache",
        "_pascal_unit_cache",
    ),
}


def build(
    request: Request, checkout: Checkout, folder: Path, progress: Callable[[str], None]
) -> Build | Revision:
    assert request.memo
    gc.disable()  # nearly all that a build makes lives to its end; `Steps` collects the rest
    memo = Memo(Path(request.memo))
    mount = ObservedMount(checkout)
    with mount.mounted(folder):
        pipeline = QuickPipeline(mount, folder, progress, memo)
        pipeline.limit_time_per_file(request.patience)
        if request.earlier and (revision := pipeline.stop_early(request.earlier)):
            result: Build | Revision = revision
        else:
            result = pipeline.build_and_trace(request)
    if isinstance(result, Revision):
        memo.append()
    else:
        memo.save()
    return result


class QuickPipeline(Pipeline):
    intolerable = Exception  # it may be a shortcut's fault; the plain path will tell

    def __init__(
        self, mount: ObservedMount, scratch: Path, progress: Callable[[str], None], memo: Memo
    ) -> None:
        super().__init__(mount.checkout, ROOT, scratch, progress)
        self._mount, self._memo = mount, memo
        self._ambiguous: set[str] = set()
        self._errors: dict[Path, str | None] = {}
        tuning.import_less()
        caches = [getattr(module(home), name) for home, names in CACHES.items() for name in names]
        replace([(cache, ObservedCache(mount)) for cache in caches])
        languages = module("rcfile").activate_language_overrides(ROOT)
        self._cached = tuning.cache_pure_helpers()
        tuning.cache_packages(mount)
        tuning.parse_once()
        walk_scopes_once()
        context = [_STEPS_FORMAT, identity(), sys.version_info[:2], str(ROOT), languages]
        self._steps = Steps(mount, memo, context)
        self._steps.define(extraction)
        remember_facts(self._steps, mount, self._ambiguous)
        remember_skeletons(self._steps)
        remember_excerpts(self._steps)
        self._recorder = Recorder()
        # Graphify's own caches have keys that miss inputs, and word counts never reach the graph.
        module("cache").cached_word_count = lambda *_, **__: 0
        module("extract").load_cached = lambda *_, **__: None
        module("extract")._extract_sequential = self._extract_files

    def stop_early(self, earlier: Earlier) -> Revision | None:
        """The revision of an earlier graph, or None if the tree has to be resolved."""
        if self._memo.has_outgrown(earlier.trace.memo_bytes):
            return None  # a whole build trims it
        module("extract")._raise_recursion_limit()  # as `extract` does before any step
        self._ambiguous.update(earlier.trace.ambiguous)
        try:
            return revise(earlier, self._steps, self._mount)
        except MustResolve as reason:
            self.progress(f"Rebuilding, since {reason}")
            return None

    def build_and_trace(self, request: Request) -> Build:
        result = self.build(request)
        if self._steps.ran_a_program:
            return result
        # Whether a file is over the size limit depends on its content too.
        too_large = {path for path, reason in result.left_out.items() if reason == TOO_LARGE}
        recorder = self._recorder
        result.trace = Trace(
            context=request.context,
            steps={name: sorted(set(paths)) for name, paths in self._steps.ran.items()},
            shared=sorted(self._mount.shared | too_large),
            pinned=recorder.pinned,
            elsewhere={path: sorted(shards) for path, shards in recorder.elsewhere.items()},
            reserved_stems=sorted(recorder.reserved_stems),
            names=sorted(recorder.names),
            modules=recorder.modules,
            ambiguous=sorted(self._ambiguous),
            memo_bytes=self._memo.used_bytes(),
        ).dumps()
        return result

    def detect(self) -> list[str]:
        detect = super().detect

        def detection(_: str) -> list[str]:
            return detect()

        self._steps.define(detection)
        found: list[str] = self._steps.run("detection", [""])[0]
        return found

    def assemble(self, extraction: Json) -> Json:
        """What `to_json` adds to the graph, without the sorting, writing and reading back."""
        export = module("export")
        self._recorder.see_resolved(extraction["nodes"], extraction["edges"])
        graph = assemble_graph(extraction)
        # With the collector off, these would keep their memory from the steps that are left.
        for part in ("nodes", "edges"):
            extraction[part].clear()
        for helper in self._cached:
            helper.cache_clear()
        nodes = [{**attributes, "id": node} for node, attributes in graph.nodes(data=True)]
        links = [attributes for _, _, attributes in graph.edges(data=True)]
        graph.clear()
        for node in nodes:
            label = node.get("label", "")
            simple = type(label) is str and label.isascii()
            node["norm_label"] = (label if simple else export._strip_diacritics(label)).lower()
        for link in links:
            link["source"], link["target"] = link.pop("_src"), link.pop("_tgt")
            if "confidence_score" not in link:
                confidence = link.get("confidence", "EXTRACTED")
                link["confidence_score"] = export._CONFIDENCE_SCORE_DEFAULTS.get(confidence, 1.0)
        self._recorder.see_assembled(nodes, links)
        # Extraction yields no hyperedges: only the semantic layer has them.
        header = {"schema_version": export.GRAPH_SCHEMA_VERSION, "graphify_version": VERSION}
        return {"nodes": nodes, "links": links, "graph": header, "hyperedges": []}

    def error_of(self, path: Path) -> str | None:
        return self._errors[path]

    def _extract_files(self, work: list[tuple[int, Path]], results: list[Any], *_: object) -> None:
        def on_count(done: int, total: int) -> None:
            if done % 100 == 0:
                self.progress(f"Extracted {done:,} of {total:,} files")

        paths = [relative(path) for _, path in work]
        found = self._steps.run("extraction", paths, _share_strings, on_count)
        for (index, path), result in zip(work, found, strict=True):
            results[index] = result
            self._errors[path] = result.get("error")
            self._recorder.see_extracted(path, result)
            # This key only chooses among warnings. Without it, Graphify reads each file that has
            # no symbol again, to word another warning.
            result.setdefault("parse_errors", {"first_error_line": None})
        self.progress("Resolving references")


def extraction(path: str) -> object:
    graphify = module("extract")
    extractor = graphify._get_extractor(ROOT / path)
    return graphify._safe_extract_with_xaml_root(extractor, ROOT / path, ROOT)


def _share_strings(result: Json) -> Json:
    """Parsing JSON makes a copy of each repeated value, which doubles the memory of a build."""
    for part, keys in _REPEATED.items():
        for item in result.get(part) or ():
            for key in keys:
                if type(value := item.get(key)) is str:
                    item[key] = sys.intern(value)
    return result

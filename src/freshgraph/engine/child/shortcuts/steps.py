"""Runs a pure step for each of many files, unless its result is remembered and still holds."""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from freshgraph.engine.child.shortcuts import codec
from freshgraph.engine.child.shortcuts.memo import Memo
from freshgraph.engine.child.shortcuts.observed import ObservedMount, digest

Step = Callable[[str], object]

_FILES_PER_WORKER = 12
_MOST_WORKERS = 8
_forked_work: list[Callable[[str], bytes]] = []  # reaches the workers without being pickled


class Steps:
    def __init__(self, mount: ObservedMount, memo: Memo, context: object) -> None:
        """`context` is whatever every step depends on without asking the mount."""
        self._mount = mount
        self._memo = memo
        self._context = digest(context)

    def run(
        self, step: Step, paths: Sequence[str], on_count: Callable[[int, int], None] | None = None
    ) -> list[Any]:
        """Each path's result. `on_count` hears how many of how many have been worked out."""
        files = self._mount.checkout.files
        keys = {
            path: bytes.fromhex(digest([self._context, step.__name__, path, files.get(path)]))
            for path in paths
        }
        results = {path: found[0] for path in paths if (found := self._recall(keys[path]))}
        missing = [path for path in paths if path not in results]
        records = self._map(lambda path: self._record(step, path), missing)
        for done, (path, packed) in enumerate(zip(missing, records, strict=True), 1):
            # Fresh results also pass through the codec, so a first build equals a later one.
            questions, _, results[path] = codec.unpack(packed)
            if "program" not in questions:
                self._memo.put(keys[path], packed)
            if on_count:
                on_count(done, len(missing))
        return [results[path] for path in paths]

    def _recall(self, key: bytes) -> tuple[Any] | None:
        if packed := self._memo.get(key):
            questions, answers, result = codec.unpack(packed)
            if self._mount.answers(questions) == answers:
                return (result,)
        return None

    def _record(self, step: Step, path: str) -> bytes:
        gc.freeze()  # so that the collection below looks at this step's garbage alone
        with self._mount.observing() as questions:
            result = step(path)
        gc.collect()  # Graphify's closures hold on to the syntax tree
        return codec.pack([questions, self._mount.answers(questions), result])

    def _map(self, work: Callable[[str], bytes], paths: list[str]) -> Iterator[bytes]:
        workers = min(_cores(), len(paths) // _FILES_PER_WORKER, _MOST_WORKERS)
        if workers < 2 or sys.platform == "win32":  # workers inherit the mount by forking
            yield from map(work, paths)
            return
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        self._mount.checkout.blobs.close()  # each worker needs a git of its own
        _forked_work[:] = [work]
        with ProcessPoolExecutor(workers, get_context("fork")) as pool:
            yield from pool.map(_work, paths, chunksize=4)


def _work(path: str) -> bytes:
    return _forked_work[0](path)


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1

"""Runs a pure step for each of many files, unless its result is remembered and still holds."""

import gc
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from freshgraph.engine.child.patches import codec
from freshgraph.engine.child.patches.memo import Memo
from freshgraph.engine.child.patches.observed import ObservedMount, Questions, by_topic, digest

Step = Callable[[str], object]
# Questions, answers and result, packed; and the groups of questions that the step was first to ask.
Outcome = tuple[bytes, dict[str, Questions]]

_FILES_PER_WORKER = 12
_MOST_WORKERS = 8
_forked_work: list[Callable[[str], Outcome]] = []  # reaches the workers without being pickled


class Steps:
    def __init__(self, mount: ObservedMount, memo: Memo, context: object) -> None:
        """`context` is whatever every step depends on without asking the mount."""
        self._mount = mount
        self._memo = memo
        self._context = digest(context)
        self._group_answers: dict[str, str] = {}
        self._groups_seen: set[str] = set()
        self._steps: dict[str, Step] = {}
        self.ran: dict[str, list[str]] = {}  # for each step, the files that it was run for
        self.ran_a_program = False  # whose own inputs nobody recorded
        mount.topics["group"] = self._answer_group

    def define(self, step: Step) -> None:
        """Make a step known by its function's name."""
        self._steps[step.__name__] = step

    def on_demand(self, step: Step) -> Step:
        """Define a step, and return a function that runs it for one file.

        Another step may call that function, and then depends on its result, not on the file.
        """
        name = step.__name__
        self.define(step)
        answer = self._mount.topics[name] = cache(lambda path: self.run(name, [path])[0])

        def ask(path: str) -> object:
            self._mount.note(name, path)
            return answer(path)

        return ask

    def run(
        self,
        name: str,
        paths: Sequence[str],
        finish: Callable[[Any], Any] = lambda result: result,
        on_count: Callable[[int, int], None] | None = None,
    ) -> list[Any]:
        """Each path's result, after `finish`. `on_count` hears how many of how many are done."""
        step = self._steps[name]
        self.ran.setdefault(name, []).extend(paths)
        results = {path: finish(found[0]) for path in paths if (found := self.recall(name, path))}
        missing = [path for path in paths if path not in results]
        outcomes = self._map(lambda path: self._perform(step, path), missing)
        for done, (path, outcome) in enumerate(zip(missing, outcomes, strict=True), 1):
            results[path] = finish(self._remember(name, path, *outcome))
            if on_count:
                on_count(done, len(missing))
        return [results[path] for path in paths]

    def recall(
        self, name: str, path: str, blobs: Mapping[str, str] | None = None
    ) -> tuple[Any] | None:
        """The remembered result, if it holds in this tree with some files put back to `blobs`."""
        packed = self._memo.get(self._key(name, path, blobs or {}))
        if not packed:
            return None
        questions, answers, result = codec.unpack(packed)
        if self._mount.answers(questions, blobs) != answers:
            return None
        self._note_shared(questions, path)
        return (result,)

    def _key(self, name: str, path: str, blobs: Mapping[str, str]) -> bytes:
        blob = blobs.get(path) or self._mount.checkout.files.get(path)
        return bytes.fromhex(digest([self._context, name, path, blob]))

    def _remember(self, name: str, path: str, packed: bytes, groups: dict[str, Questions]) -> Any:
        for group_name, group in groups.items():
            self._memo.put(bytes.fromhex(group_name), codec.pack(group))
        # A fresh result also passes through the codec, so a first build equals a later one.
        questions, _, result = codec.unpack(packed)
        self._note_shared(questions, path)
        if "program" in questions:
            self.ran_a_program = True
        else:
            self._memo.put(self._key(name, path, {}), packed)
        return result

    def _note_shared(self, questions: Questions, own: str | None) -> None:
        """Record the other files that a step read, itself or through one of Graphify's caches."""
        self._mount.shared.update(path for path in questions.get("content", ()) if path != own)
        for name in questions.get("group", ()):
            if name not in self._groups_seen:
                self._groups_seen.add(name)
                group = self._group(name)
                assert group is not None, "the step's answers were just checked"
                self._note_shared(group, None)

    def _group(self, name: str) -> Questions | None:
        packed = self._memo.get(bytes.fromhex(name))
        return codec.unpack(packed) if packed else self._mount.groups.get(name)

    def _perform(self, step: Step, path: str) -> Outcome:
        groups = self._mount.groups
        earlier = len(groups)
        gc.freeze()  # so that the collection below looks at this step's garbage alone
        with self._mount.observing() as trail:
            result = step(path)
        # Graphify's closures hold on to the syntax tree. A full collection would untrack the
        # caches of strings, which then escape the freeze and are walked again after every file.
        gc.collect(0)
        questions = by_topic(trail)
        packed = codec.pack([questions, self._mount.answers(questions), result])
        return packed, dict(list(groups.items())[earlier:]) if len(groups) > earlier else {}

    def _answer_group(self, name: str) -> str | None:
        """None, which no remembered answer equals, if the memo has lost the group."""
        if name not in self._group_answers:
            group = self._group(name)
            if group is None:
                return None
            self._group_answers[name] = self._mount.answers(group)
        return self._group_answers[name]

    def _map(self, work: Callable[[str], Outcome], paths: list[str]) -> Iterator[Outcome]:
        workers = min(_cores(), len(paths) // _FILES_PER_WORKER, _MOST_WORKERS)
        if workers < 2:
            yield from map(work, paths)
            return
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        self._mount.checkout.blobs.close()  # each worker needs a git of its own
        _forked_work[:] = [work]
        with ProcessPoolExecutor(workers, get_context("fork")) as pool:
            yield from pool.map(_work, paths, chunksize=4)


def _work(path: str) -> Outcome:
    return _forked_work[0](path)


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1

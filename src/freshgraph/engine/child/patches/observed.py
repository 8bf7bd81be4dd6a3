"""Records every question that a step asks about the tree, those answered "no" included."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from freshgraph.engine.child.patches.virtual_fs import Mount
from freshgraph.git.checkout import Checkout

Question = tuple[str, str]  # a topic, and what it is asked about
Questions = dict[str, list[str]]  # the same, by topic

_MOST_LISTINGS = 100


class ObservedMount(Mount):
    def __init__(self, checkout: Checkout) -> None:
        super().__init__(checkout)
        self.trail: list[Question] | None = None
        # Files whose content was read other than by their own steps.
        self.shared: set[str] = set()
        # Questions that many steps share, by their digest. Each is stored and answered once.
        self.groups: dict[str, Questions] = {}
        self.topics: dict[str, Callable[[str], object]] = {
            "kind": super().kind,
            "names": super().names,
            "content": checkout.files.get,
            "layout": cache(lambda _: digest(sorted(checkout.files))),
            "program": lambda _: None,
        }

    def note(self, topic: str, subject: str = "") -> None:
        if self.trail is not None:
            self.trail.append((topic, subject))

    def kind(self, path: str) -> int:
        self.note("kind", path)
        return super().kind(path)

    def names(self, path: str) -> list[str] | None:
        self.note("names", path)
        return super().names(path)

    def content(self, path: str) -> tuple[int, bytes] | None:
        if self.trail is None:
            self.shared.add(path)
        self.note("content", path)
        return super().content(path)

    def tracked(self) -> Iterable[str]:
        self.note("layout")
        return super().tracked()

    def which(self, program: str) -> str | None:
        self.note("program")
        return super().which(program)

    @contextmanager
    def observing(self) -> Iterator[list[Question]]:
        outer, self.trail = self.trail, []
        try:
            yield self.trail
        finally:
            self.trail = outer

    def answers(self, questions: Questions, blobs: Mapping[str, str] | None = None) -> str:
        """A digest of what this tree replies, or would reply if some files had these `blobs`."""
        topics, files = self.topics, self.checkout.files
        if blobs:
            topics = {**topics, "content": lambda path: blobs.get(path, files.get(path))}
        return digest([list(map(topics[t], subjects)) for t, subjects in questions.items()])


class ObservedCache(dict[Any, Any]):
    """Replaces one of Graphify's caches, which would hide questions from all steps but the first.

    What was asked between a miss and the filling of that entry is asked again by each hit.
    """

    def __init__(self, mount: ObservedMount) -> None:
        self._mount = mount
        self._missed_at: dict[object, int] = {}
        self._group_of: dict[object, str] = {}

    def __contains__(self, key: object) -> bool:
        held = super().__contains__(key)
        if self._mount.trail is None:
            return held
        if held and key in self._group_of:
            self._mount.note("group", self._group_of[key])
            return True
        self._missed_at[key] = len(self._mount.trail)
        return False

    def get(self, key: object, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def __setitem__(self, key: object, value: object) -> None:
        super().__setitem__(key, value)
        self._group_of.pop(key, None)
        if self._mount.trail is not None:
            group = by_topic(self._mount.trail[self._missed_at.pop(key, 0) :])
            self._group_of[key] = name = digest(group)
            self._mount.groups[name] = group


class ObservedSet:
    """A set of names that a step may only test for members."""

    def __init__(self, mount: ObservedMount, topic: str, members: Collection[str]) -> None:
        self._mount, self._topic, self._members = mount, topic, members
        mount.topics[topic] = members.__contains__

    def __contains__(self, name: str) -> bool:
        self._mount.note(self._topic, name)
        return name in self._members


def by_topic(trail: list[Question]) -> Questions:
    questions: Questions = {}
    for topic, subject in sorted(set(trail)):
        questions.setdefault(topic, []).append(subject)
    # After a walk of the whole tree, one question about all paths replaces thousands.
    if "layout" in questions or len(questions.get("names", ())) > _MOST_LISTINGS:
        questions.pop("kind", None)
        questions.pop("names", None)
        questions["layout"] = [""]
    return questions


def digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=16).hexdigest()

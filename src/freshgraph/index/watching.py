"""What an answer rests on, so that it can be reused for a tree that differs only elsewhere."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple, cast

from freshgraph.languages.program import Program
from freshgraph.languages.sources import Names
from freshgraph.outline import Outline
from freshgraph.outline.name_index import NameIndex
from freshgraph.store.database import digest, encode


class Inputs(NamedTuple):
    """All that was read of a tree, apart from the list of its paths."""

    blobs: dict[str, str]  # by path
    searches: dict[str, str]  # for "METHOD WORD" of the index of names, a hash of the answer

    def hold_in(self, program: Program) -> bool:
        if any(program.files.get(path, "") != blob for path, blob in self.blobs.items()):
            return False
        for question, answer in self.searches.items():
            method, _, word = question.partition(" ")
            if digest(encode(getattr(program.mentions, method)(word))) != answer:
                return False
        return True


class Watching(Program):
    """A mixin that records its `inputs`. It must start with no answers remembered."""

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs({}, {})

    def note(self, path: str) -> None:
        self.inputs.blobs[path] = self.files.get(path, "")

    def outline(self, path: str) -> Outline:
        self.note(path)
        return super().outline(path)

    def names(self, path: str) -> Names:
        self.note(path)
        return super().names(path)

    def texts(self, paths: Collection[str]) -> list[str]:
        for path in paths:
            self.note(path)
        return super().texts(paths)

    def watched(self, mentions: NameIndex) -> NameIndex:
        return cast(NameIndex, _WatchedNames(self, mentions))


class _WatchedNames:
    def __init__(self, program: Watching, mentions: NameIndex) -> None:
        self._program, self._mentions = program, mentions

    def __getattr__(self, method: str) -> Callable[..., object]:
        """Each method either searches for a word, or is about the file that it is given first."""

        def ask(first: str, *others: object) -> object:
            answer = getattr(self._mentions, method)(first, *others)
            if method in ("using", "defining"):
                self._program.inputs.searches[f"{method} {first}"] = digest(encode(answer))
            else:
                self._program.note(first)
            return answer

        return ask

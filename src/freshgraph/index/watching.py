"""What a result rests on, so that it can be reused for a tree that differs only elsewhere."""

from collections.abc import Callable, Collection, Container
from typing import Any, NamedTuple, TypeVar, cast

from freshgraph.index.watched_names import Question, WatchedNames, answer_alike
from freshgraph.languages.program import Program
from freshgraph.languages.sources import Names
from freshgraph.outline import Outline
from freshgraph.store.database import digest
from freshgraph.store.outlines import stored_outline
from freshgraph.workspace import Workspace

T = TypeVar("T")

# The objects whose calls are noted: the index of names, and one that a computation is given.
MENTIONS, GIVEN = "mentions", "given"


class Inputs(NamedTuple):
    """All that was read of a tree, apart from the list of its paths."""

    blobs: dict[str, str]  # by path, for the files that count as a whole
    outlines: dict[str, tuple[str, list[Question]]]  # for the others, the blob and what was asked
    calls: list[tuple[Question, str]]  # an object, its method and the arguments; a fingerprint

    def hold_in(self, ws: Workspace, program: Program, given: object = None) -> bool:
        """Whether a tree with the same paths gives the same answers."""
        if any(program.files.get(path, "") != blob for path, blob in self.blobs.items()):
            return False
        for path in self.edited_in(program):
            blob, questions = self.outlines[path]
            old = stored_outline(ws.store.cache, path, blob)
            if old is None or not answer_alike(Names(old), program.names(path), questions):
                return False
        for (name, method, *arguments), fingerprint in self.calls:
            source = program.mentions if name == MENTIONS else given
            if _fingerprint(getattr(source, method)(*arguments)) != fingerprint:
                return False
        return True

    def edited_in(self, program: Program) -> list[str]:
        """The files among `outlines` that the tree has in another version."""
        files = program.files
        return [path for path, (blob, _) in self.outlines.items() if files.get(path, "") != blob]

    def moved_to(self, program: Program) -> "Inputs":
        """The same inputs as read from a tree in which they hold."""
        outlines = {
            path: (program.files.get(path, ""), questions)
            for path, (_, questions) in self.outlines.items()
        }
        return self._replace(outlines=outlines)


class Watching(Program):
    """A mixin that notes its inputs. It must start with no answers remembered.

    A file counts as a whole if its text is read, or if it is among `own` and its outline is.
    """

    def __init__(self, own: Container[str]) -> None:
        self._own = own
        self._whole: set[str] = set()
        self._handed_out: dict[str, Names | WatchedNames] = {}
        self._calls: dict[Question, str] = {}

    def inputs(self) -> Inputs:
        blobs = {path: self.files.get(path, "") for path in self._whole}
        outlines = {
            path: (self.files.get(path, ""), names.questions)
            for path, names in self._handed_out.items()
            if isinstance(names, WatchedNames) and path not in blobs
        }
        return Inputs(blobs, outlines, list(self._calls.items()))

    def outline(self, path: str) -> Outline:
        if path not in self._own:
            return self.names(path).outline
        self._whole.add(path)
        return super().outline(path)

    def names(self, path: str) -> Names:
        names = self._handed_out.get(path)
        if names is None:
            names = super().names(path)
            if path in self._own:
                self._whole.add(path)
            else:
                names = WatchedNames(names)
            self._handed_out[path] = names
        return cast(Names, names)

    def texts(self, paths: Collection[str]) -> list[str]:
        self._whole.update(paths)
        return super().texts(paths)

    def watch(self, name: str, source: T) -> T:
        """A stand-in for an object whose methods take strings, and always answer them alike."""
        return cast(T, _WatchedCalls(name, source, self._calls))


class _WatchedCalls:
    def __init__(self, name: str, source: object, calls: dict[Question, str]) -> None:
        self._name, self._source, self._calls = name, source, calls

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(*arguments: str) -> Any:
            answer = getattr(self._source, method)(*arguments)
            if (key := (self._name, method, *arguments)) not in self._calls:
                self._calls[key] = _fingerprint(answer)
            return answer

        setattr(self, method, call)
        return call


def _fingerprint(answer: object) -> str:
    text = ascii(answer)
    return text if len(text) < 8 else digest(text.encode())

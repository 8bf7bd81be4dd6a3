"""What the facts of one file need to know about all the others."""

from collections import defaultdict
from collections.abc import Mapping

from freshgraph.hints.answers import Answer
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import is_configuration
from freshgraph.index.file_references import FileReferences
from freshgraph.index.reuse import Parts, Results
from freshgraph.languages.registry import language_of


def is_code(path: str) -> bool:
    language = language_of(path)
    return language.is_code or (language.uses_graph and not language.is_auxiliary)


def has_links(path: str) -> bool:
    """False for a stray script or build file, whose links are not worth a build of the graph."""
    language = language_of(path)
    is_stray = language.uses_graph and (language.is_auxiliary or is_configuration(path))
    return is_code(path) and not is_stray


class Links:
    """Who uses whom among some files, and what a model has said of them."""

    def __init__(self, index: CodeIndex, paths: list[str], answers: Mapping[str, Answer]) -> None:
        linked = list(filter(has_links, paths))
        if any(map(index.needs_graph, linked)):
            index.build_graph()  # an older graph would make hints differ between clones
        self.parts = list(Parts(Results(index, "uses", None), linked, _find_uses))
        self._users: dict[str, dict[str, list[str]]] = {path: {} for path in linked}
        self._uses: dict[str, dict[str, int]] = defaultdict(dict)
        for part in self.parts:
            for user, used in part.value().items():
                for path in filter(self._users.__contains__, used):
                    self._users[path][user] = used[path]
                    self._uses[user][path] = len(used[path])
        self._blobs, self._answers = index.files, answers
        self._by_surface = {answer.surface: answer for answer in answers.values()}

    def users(self, path: str) -> Mapping[str, list[str]]:
        """The files that depend on this one, each with the names that it uses."""
        return self._users.get(path, {})

    def uses(self, path: str) -> Mapping[str, int]:
        """The files that this one depends on, each with how many of their names it uses."""
        return self._uses.get(path, {})

    def answer(self, path: str, surface: str) -> Answer | None:
        return self._answers.get(self._blobs[path]) or self._by_surface.get(surface)


def _find_uses(paths: list[str], index: CodeIndex, _: None) -> object:
    index.load(paths)
    references = FileReferences(index)
    return {path: references.uses(path) for path in paths}

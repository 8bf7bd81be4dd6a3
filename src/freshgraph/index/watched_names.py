"""Notes what is asked about one file's outline, and tells whether another version answers alike.

Lines are not noted. Two versions count as alike if the lines in their answers lie in the same
order, so a computation may compare the lines of a watched file, but not keep them in its result.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from types import GeneratorType
from typing import Any

from freshgraph.languages.sources import Names
from freshgraph.outline import Definition, Export, Import, Outline, Use
from freshgraph.outline.calls import Call
from freshgraph.outline.model import DETAIL_FIELDS, HEAD_FIELDS

# An attribute or a method of `Names` with its arguments, or one of the two kinds below.
Question = Sequence[str]
_OUTLINE = "outline"  # with the name of a field
_DETAIL = "detail"  # with the names of a definition and of its field


class WatchedNames:
    """Stands in for a file's `Names`."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._answers: dict[Question, Any] = {}
        self._details: set[Question] = set()
        self._definitions: dict[int, _WatchedDefinition] = {}
        self.outline = _WatchedOutline._make(names.outline)
        self.outline.ask = self._ask

    @property
    def questions(self) -> list[Question]:
        return [*self._answers, *self._details]

    def __getattr__(self, name: str) -> Any:
        is_method = callable(getattr(Names, name, None))
        member = partial(self._ask, name) if is_method else self._ask(name)
        setattr(self, name, member)
        return member

    def _ask(self, *question: str) -> Any:
        answer = self._answers.get(question)
        if answer is None:
            answer = _answer(self._names, question)
            answer = self._answers[question] = self._watched(answer) if answer else answer
        return answer

    def _watched(self, answer: Any) -> Any:
        """The answer, with a stand-in for each definition in it."""
        if type(answer) is Definition:
            if id(answer) not in self._definitions:
                watched = self._definitions[id(answer)] = _WatchedDefinition._make(answer)
                watched.details = self._details
            return self._definitions[id(answer)]
        if type(answer) in (list, tuple):
            return type(answer)(map(self._watched, answer))
        if type(answer) is dict:
            return {key: self._watched(value) for key, value in answer.items()}
        return answer


class _WatchedOutline(Outline):
    ask: Callable[..., Any]


class _WatchedDefinition(Definition):
    details: set[Question]

    def _replace(self, **changes: Any) -> Definition:  # type: ignore[override]
        """A copy is not watched, so making one counts as reading every field."""
        return Definition._make(getattr(self, each) for each in self._fields)._replace(**changes)


def _outline_field(field: str) -> property:
    return property(lambda self: self.ask(_OUTLINE, field))


def _detail_field(field: str) -> property:
    position = Definition._fields.index(field)

    def read(self: _WatchedDefinition) -> object:
        self.details.add((_DETAIL, self.name, DETAIL_FIELDS[field]))
        return self[position]

    return property(read)


for _field in Outline._fields:
    setattr(_WatchedOutline, _field, _outline_field(_field))
for _field in DETAIL_FIELDS:
    setattr(_WatchedDefinition, _field, _detail_field(_field))


def answer_alike(old: Names, new: Names, questions: Iterable[Question]) -> bool:
    old_lines: list[int] = []
    new_lines: list[int] = []
    for question in questions:
        before = _without_lines(_answer(old, question), old_lines)
        if before != _without_lines(_answer(new, question), new_lines):
            return False
    moves = sorted(set(zip(old_lines, new_lines, strict=True)))
    return all(one[0] < other[0] and one[1] < other[1] for one, other in pairwise(moves))


def _answer(names: Names, question: Question) -> Any:
    if question[0] == _OUTLINE:
        return getattr(names.outline, question[1])
    if question[0] == _DETAIL:
        return [getattr(each, question[2]) for each in names.outline.named(question[1])]
    member = getattr(names, question[0])
    answer = member(*question[1:]) if callable(member) else member
    return list(answer) if type(answer) is GeneratorType else answer


def _without_lines(answer: Any, lines: list[int]) -> object:
    """What an answer shows before any detail is asked for. Its lines are added to `lines`."""
    if isinstance(answer, Definition):
        lines += answer.line, answer.start, answer.end
        return [getattr(answer, field) for field in HEAD_FIELDS]
    if isinstance(answer, Import | Export | Use | Call):
        lines.append(answer.line)
        return answer._replace(line=0)
    if isinstance(answer, dict):
        answer = list(answer.items())
    if isinstance(answer, list | tuple):
        return [_without_lines(each, lines) for each in answer]
    return answer

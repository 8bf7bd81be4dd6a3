"""All about one subject."""

from typing import NamedTuple

from freshgraph.query import dispatch
from freshgraph.query.asides import is_aside
from freshgraph.query.atlas import Atlas, Subject
from freshgraph.query.model import Link, Symbol
from freshgraph.query.relations import HOLDS, Step, steps_from, steps_into
from freshgraph.selection import ranking as likely

_MOST_TESTS = 5


class Explanation(NamedTuple):
    members: list[Symbol]
    callers: list[Link]
    callees: list[Link]
    tests: list[str]


def explain(atlas: Atlas, subject: Subject) -> Explanation:
    return Explanation(
        [member._replace(purpose=summary(member.purpose)) for member in members(atlas, subject)],
        [step.link for step in _in_order(dispatch.possible_users(atlas, subject))],
        [step.link for step in (*dispatch.overrides(atlas, subject), *used(atlas, subject))],
        tests(atlas, subject),
    )


def users(atlas: Atlas, subject: Subject) -> list[Step]:
    return _in_order(steps_into(atlas, subject))


def _in_order(steps: list[Step]) -> list[Step]:
    """The most telling first: sure before guessed, code before tests, uses before imports."""
    # Graphify also credits a class with what one of its members uses.
    sure = {(step.path, step.line) for step in steps if step.evidence == "resolved"}
    steps = [
        step
        for step in steps
        if step.relation not in HOLDS
        and not (step.evidence == "inferred" and (step.path, step.line) in sure)
    ]
    using = {step.path for step in steps if not _is_import(step)}
    return sorted(
        (step for step in steps if not (_is_import(step) and step.path in using)),
        key=lambda step: (step.evidence == "name", is_aside(step.path), _is_import(step)),
    )


def used(atlas: Atlas, subject: Subject) -> list[Step]:
    steps = (step for step in steps_from(atlas, subject) if step.relation not in HOLDS)
    return sorted(steps, key=lambda step: step.relation not in ("inherits", "calls"))


def members(atlas: Atlas, subject: Subject) -> list[Symbol]:
    edges = (edge for edge in atlas.edges_from(subject) if edge.relation in HOLDS)
    held = [found for edge in edges if (found := atlas.subject(edge.target))]
    if subject.definition:
        path, name = subject.symbol.path, "" if subject.is_file else subject.symbol.name
        inside = atlas.program.outline(path).definitions
        held += [atlas.defined(path, each) for each in inside if each.parent == name]
    symbols = {each.key: each.symbol for each in held}.values()
    return sorted(symbols, key=lambda symbol: (symbol.path, symbol.line))


def tests(atlas: Atlas, subject: Subject) -> list[str]:
    path = subject.symbol.path
    if subject.is_file:
        return likely.for_files(atlas.project, [path], _MOST_TESTS)[path]
    if subject.definition is None:
        return []
    return likely.for_symbol(atlas.project, path, subject.symbol.name, _MOST_TESTS)


def summary(text: str, most: int = 160) -> str:
    """The first sentence, on one line."""
    paragraph = " ".join(text.strip().partition("\n\n")[0].split())
    sentence, stop, _ = paragraph.partition(". ")
    return clipped(sentence + stop.strip(), most)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3].rstrip() + "..."


def _is_import(step: Step) -> bool:
    return step.relation in ("imports", "imports_from", "re_exports")

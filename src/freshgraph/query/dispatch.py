"""Calls that may reach a method without naming it."""

from collections.abc import Iterator

from freshgraph.index.references import is_constructor
from freshgraph.languages.target import Symbol
from freshgraph.query.atlas import Atlas, Subject
from freshgraph.query.relations import Step, steps_into


def possible_users(atlas: Atlas, subject: Subject) -> list[Step]:
    """Its users, and callers of its class, of what it overrides, or of its bare name."""
    steps = steps_into(atlas, subject, guess=True)
    known = {subject.key, *(step.source.key for step in steps)}
    indirect = {step.source.key: step for step in _indirect(atlas, subject)}
    return steps + [step for key, step in indirect.items() if key not in known]


def overrides(atlas: Atlas, subject: Subject) -> list[Step]:
    """To each method of its name that its class would otherwise inherit, nearest first."""
    if not (subject.definition and (owner := _owner(atlas, subject))):
        return []
    name, path, line = subject.definition.short, subject.symbol.path, subject.symbol.line
    members = (atlas.program.member(each, name) for each in atlas.program.ancestors(owner)[0])
    found = {each.key: each for member in members for each in member.symbols}
    targets = (atlas.defined(*each) for each in found.values() if each.path in atlas.covered)
    return [Step(subject, "overrides", target, path, line, "resolved") for target in targets]


def _indirect(atlas: Atlas, subject: Subject) -> Iterator[Step]:
    owner = _owner(atlas, subject)
    if (
        owner
        and subject.definition
        and is_constructor(Symbol(subject.symbol.path, subject.definition))
    ):
        called, evidence = [atlas.defined(*owner)], "resolved"
    else:
        called, evidence = [step.target for step in overrides(atlas, subject)], "inferred"
    for step in (step for each in called for step in steps_into(atlas, each)):
        if step.relation == "calls":
            yield step._replace(target=subject, evidence=evidence)


def _owner(atlas: Atlas, subject: Subject) -> Symbol | None:
    found = subject.definition
    if found is None or found.kind != "method":
        return None
    return atlas.program.owner(Symbol(subject.symbol.path, found))

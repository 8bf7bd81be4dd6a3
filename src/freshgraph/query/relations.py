"""What a subject uses and what uses it.

The graph's edges are joined by the uses that outlines resolve: Graphify misses most calls through
attributes, has no node for a constant, and keeps one edge of two functions that call each other.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from freshgraph.graph import Edge
from freshgraph.languages.registry import family_of, level_of
from freshgraph.languages.target import Symbol
from freshgraph.outline.model import Definition, Use
from freshgraph.query.atlas import Atlas, Subject
from freshgraph.query.model import Link

HOLDS = ("contains", "defines", "method")  # these say where a thing is, not what it uses
_TELLING = ("inherits", "calls")
_EVIDENCE = ("resolved", "inferred", "semantic", "name")
_MOST_ALIASES = 20


class Step(NamedTuple):
    source: Subject
    relation: str
    target: Subject
    path: str
    line: int
    evidence: str

    @property
    def link(self) -> Link:
        source, target = self.source.symbol.place, self.target.symbol.place
        return Link(source, self.relation, target, self.path, self.line, self.evidence)


def steps_from(atlas: Atlas, subject: Subject) -> list[Step]:
    """One step for each thing that it uses or holds."""
    edges = _of_edges(atlas, atlas.edges_from(subject))
    return _best([*_uses_by(atlas, subject), *edges])


def steps_into(atlas: Atlas, subject: Subject, *, guess: bool = False) -> list[Step]:
    """One for each user. With `guess`, also calls of its name on a value of unknown type."""
    edges = _of_edges(atlas, atlas.edges_into(subject))
    return _best([*_uses_of(atlas, subject, guess), *_basic_uses(atlas, subject, guess), *edges])


def _best(steps: Iterable[Step]) -> list[Step]:
    def worth(step: Step) -> tuple[int, bool, int, str]:
        return _EVIDENCE.index(step.evidence), step.relation not in _TELLING, step.line, step.path

    chosen: dict[object, Step] = {}
    for step in sorted(steps, key=worth):
        chosen.setdefault((step.source.key, step.target.key, step.relation in HOLDS), step)
    return sorted(chosen.values(), key=lambda s: (s.path, s.line, s.source.key, s.target.key))


def _of_edges(atlas: Atlas, edges: list[Edge]) -> Iterator[Step]:
    for edge in edges:
        source, target = atlas.subject(edge.source), atlas.subject(edge.target)
        if source and target:
            parsed = "resolved" if edge.confidence == "EXTRACTED" else "inferred"
            evidence = "semantic" if edge.semantic else parsed
            path = edge.path or source.symbol.path
            yield Step(source, edge.relation, target, path, edge.line, evidence)


def _uses_by(atlas: Atlas, subject: Subject) -> Iterator[Step]:
    path, own = subject.symbol.path, subject.definition
    if own is None:
        return
    found = atlas.program.outline(path)
    for definition in found.named(own.name):
        holder = found.holder(definition)
        for use in holder.uses:
            if holder is definition or definition.start <= use.line <= definition.end:
                for used in atlas.program.resolve(path, holder, use).symbols:
                    if used.path in atlas.covered:
                        relation, target = _relation(holder, use), atlas.defined(*used)
                        yield Step(subject, relation, target, path, use.line, "resolved")


def _uses_of(atlas: Atlas, subject: Subject, guess: bool) -> Iterator[Step]:
    if subject.definition is None or subject.is_file or subject.definition.local:
        return
    guess = guess and subject.definition.kind == "method"
    for path, holder, use in _mentions(atlas, subject.symbol.path, subject.definition):
        meant = atlas.program.resolve(path, holder, use)
        if any((each.path, each.definition.name) == subject.key for each in meant.symbols):
            evidence = "resolved"
        elif guess and meant.kind == "unknown" and use.kind == "call" and use.receiver:
            evidence = "name"
        else:
            continue
        source = atlas.defined(path, holder)
        yield Step(source, _relation(holder, use), subject, path, use.line, evidence)


def _basic_uses(atlas: Atlas, subject: Subject, guess: bool) -> Iterator[Step]:
    if subject.definition and not subject.is_file:
        symbol = Symbol(subject.symbol.path, subject.definition)
        for each in atlas.project.references_to(symbol, graph=False):
            path = each.source.path
            basic = "basic" in (level_of(path), level_of(symbol.path))
            if basic and path in atlas.covered and (guess or each.confidence != "name"):
                yield Step(
                    atlas.defined(*each.source),
                    each.kind,
                    subject,
                    path,
                    each.line,
                    each.confidence,
                )


def _mentions(atlas: Atlas, home: str, found: Definition) -> Iterator[tuple[str, Definition, Use]]:
    """Each use of a definition's name, or of a name under which it is exported or imported."""
    family, names = family_of(home), [found.short]
    names += [
        e.name for e in atlas.program.outline(home).exports if e.local == found.name != e.name
    ]
    for name in names:  # it grows
        using = atlas.program.mentions.using(name)
        paths = [p for p in using if p in atlas.covered and family_of(p) == family]
        atlas.program.load(paths)
        for path in paths:
            source = atlas.program.outline(path)
            for each in source.imports:
                renames = each.name == name and each.bound not in names and not found.parent
                if renames and len(names) < _MOST_ALIASES:
                    meant = atlas.program.imported(path, each).symbols
                    names += [each.bound] if any(symbol.path == home for symbol in meant) else []
            yield from ((path, by, use) for by in source.code() for use in by.uses_of(name))


def _relation(user: Definition, use: Use) -> str:
    if use.kind == "call":
        return "calls"
    inherits = any(base.rpartition(".")[2] == use.name for base in user.bases)
    return "inherits" if inherits and user.kind != "method" else "uses"

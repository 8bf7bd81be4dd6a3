"""The users, uses and tests of one symbol or file, the most telling first."""

from collections.abc import Iterable

from freshgraph.languages.registry import language_of
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.query.graph_view import IMPORTS, GraphView, Step
from freshgraph.selection.ranking import Ranking

_MOST_TESTS = 5


def users(view: GraphView, symbol: Symbol) -> list[Step]:
    """Shipped code before the rest, uses before imports, and sure uses before those by name."""
    steps = view.steps_into(symbol)
    if _is_whole_source(symbol):
        semantic = [step for step in steps if step.evidence == "semantic"]
        steps = _between_files(view, view.files.to(symbol.path)) + semantic
    using = {step.source.path for step in steps if step.relation not in IMPORTS}
    steps = [s for s in steps if s.relation not in IMPORTS or s.source.path not in using]

    def order(step: Step) -> tuple[bool, ...]:
        is_shipped = view.index.is_shipped(step.source.path)
        return not is_shipped, step.relation in (*IMPORTS, "overrides"), step.evidence == "name"

    return sorted(steps, key=order)


def documents(view: GraphView, symbol: Symbol) -> list[Step]:
    """The documents that mention it."""
    if symbol.definition.local or view.concepts.of(symbol):
        return []
    return view.steps(view.index.documents.mentions(symbol))


def possible_users(view: GraphView, symbol: Symbol) -> list[Step]:
    """Calls of a method's name on values of unknown type, which may mean a namesake instead."""
    if symbol.definition.kind != "method" or symbol.definition.local:
        return []
    references = view.index.references_to(symbol, guesses=True)
    known = {each.source.key for each in references if each.confidence != "guess"}
    steps = view.steps(r for r in references if r.kind == "calls" and r.source.key not in known)
    return sorted(steps, key=lambda step: not view.index.is_shipped(step.source.path))


def used(view: GraphView, symbol: Symbol, *, overrides: bool = True) -> list[Step]:
    """What it overrides, inherits and calls, and then what else it uses."""
    steps = view.steps_from(symbol, overrides=overrides)
    if _is_whole_source(symbol):
        own = [step for step in steps if step.target.definition.name != MODULE]
        return _between_files(view, view.files.starting_in(symbol.path)) + own
    for member in view.index.outline_references.implementing(symbol):
        steps.append(Step(symbol, member, symbol.definition.line, "dispatches_to", "inferred"))
    order = {"overrides": 0, "inherits": 1, "calls": 1}
    return sorted(
        steps, key=lambda step: (order.get(step.relation, 2), step.evidence != "resolved")
    )


def _is_whole_source(symbol: Symbol) -> bool:
    """False for a template or a data file, whose users are single definitions."""
    return symbol.definition.name == MODULE and bool(language_of(symbol.path).name)


def _between_files(view: GraphView, references: Iterable[Reference]) -> list[Step]:
    """One step for each pair of files: the import, if there is one."""
    chosen: dict[tuple[str, str], Reference] = {}
    for each in sorted(references, key=lambda r: (r.kind != "imports", r.line, r.kind)):
        source, target = view.file(each.source.path), view.file(each.target.path)
        chosen.setdefault((source.path, target.path), each._replace(source=source, target=target))
    return view.steps(chosen.values())


def tests(view: GraphView, symbol: Symbol) -> list[str]:
    if view.concepts.of(symbol):
        return []
    ranking = Ranking(view.index, view.files.users)
    return [test.path for test in ranking.likeliest(symbol, _MOST_TESTS)]

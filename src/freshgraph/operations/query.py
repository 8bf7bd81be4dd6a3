"""Asking the graph: query, path and explain."""

from dataclasses import dataclass, replace
from typing import Annotated

from freshgraph.errors import FreshgraphError
from freshgraph.operations.base import Result, operation
from freshgraph.outline import MODULE
from freshgraph.query import explanation, lookup, render
from freshgraph.query.context import notes_in
from freshgraph.query.graph_view import GraphView
from freshgraph.query.model import Link, Place, SymbolRow
from freshgraph.query.shortest_path import first_chain
from freshgraph.query.source import source_of
from freshgraph.text import count, one_line
from freshgraph.workspace import Workspace

Rev = Annotated[str | None, "A revision; default: the working tree"]
Wait = Annotated[bool, "False: never build, even for code that only Graphify resolves"]
Budget = Annotated[int, "Tokens that the answer may take"]
Source = Annotated[bool, "Add the code, within the budget"]

LEAST_BUDGET = 100
_PURPOSE_CHARACTERS = 1200


@dataclass(frozen=True)
class Answer(Result):
    revision: str  # the key of the graph of the tree that was asked about
    unseen: list[str]  # files whose links the answer may lack, since only a build gives them


def _checked(budget: int) -> int:
    if budget < LEAST_BUDGET:
        raise FreshgraphError(f"{budget} tokens hold no answer.", f"Allow {LEAST_BUDGET} or more.")
    return min(budget, 10**7)


@dataclass(frozen=True)
class Found(Answer):
    matches: list[SymbolRow]
    links: list[Link]
    more: bool  # the budget left matches out
    chains: list[list[Link]]  # for a question about flow; each link starts where the last ends
    weak: str  # why the best match may be the wrong one; empty if it is a good one

    def text(self) -> str:
        lines = [self.weak] if self.weak else []
        lines += map(render.match, self.matches)
        lines += render.section(render.CHAINS, [*map(render.chain, self.chains)], len(self.chains))
        lines += render.section(render.LINKS, [*map(render.link, self.links)], len(self.links))
        lines += ["", render.MORE] if self.more else []
        return "\n".join(lines + render.unseen(self.unseen))


@operation()
def query(
    ws: Workspace,
    text: Annotated[str, "A question or some keywords"],
    budget: Budget = 2000,
    within: Annotated[str | None, "Match only in this file or folder"] = None,
    rev: Rev = None,
    wait: Wait = True,
    source: Source = True,
) -> Found:
    """Find the code that a question is about, with what it connects to."""
    from freshgraph.query.subgraph import subgraph

    if not text.strip():
        raise FreshgraphError("The question is empty.", "Give a few words.")
    budget = _checked(budget)
    view = GraphView(ws, rev, wait=wait)
    found = subgraph(view, text, budget, lookup.folder(view, within or ""), source)
    if not found.matches:
        raise lookup.no_words(view, text)
    return Found(view.revision, view.unseen(match.path for match in found.matches), *found)


@dataclass(frozen=True)
class Chain(Answer):
    source: Place
    target: Place
    directed: bool
    hops: list[Link] | None  # in order from the source; None when there is no chain
    taken: dict[str, Place]  # for an end that was given in plain words, what they were taken for

    @property
    def exit_code(self) -> int:
        return int(self.hops is None)

    def text(self) -> str:
        ends = f"from {one_line(self.source.name)} to {one_line(self.target.name)}"
        lines = [render.taken(words, place) for words, place in self.taken.items()]
        if self.hops is None:
            hint = " Try it the other way round, or undirected." if self.directed else ""
            lines.append(f"No chain leads {ends}.{hint}")
        else:
            lines += [f"{count(len(self.hops), 'hop')} {ends}", *map(render.link, self.hops)]
        return "\n".join(lines + render.unseen(self.unseen))


@operation()
def path(
    ws: Workspace,
    source: Annotated[str, "A name, path, path:LINE, path::name, or plain words"],
    target: Annotated[str, "The other end"],
    undirected: Annotated[bool, "Also follow links backwards"] = False,
    rev: Rev = None,
    wait: Wait = True,
) -> Chain:
    """Show the shortest chain of calls, uses and imports from one symbol or file to another."""
    view = GraphView(ws, rev, wait=wait)
    starts, ends = lookup.meanings(view, source), lookup.meanings(view, target)
    start, end, steps = first_chain(view, starts.symbols, ends.symbols, directed=not undirected)
    hops = None if steps is None else [view.link(step) for step in steps]
    taken = {source: view.place(start)} if starts.from_words else {}
    if ends.from_words:
        taken[target] = view.place(end)
    unseen = view.unseen([start.path, end.path])
    return Chain(
        view.revision, unseen, view.place(start), view.place(end), not undirected, hops, taken
    )


@dataclass(frozen=True)
class Explained(Answer):
    symbol: SymbolRow
    members: list[SymbolRow]
    callers: list[Link]  # all that use it, not only by a call
    callees: list[Link]
    tests: list[str]  # the likeliest files
    totals: dict[str, int]  # the lengths of the lists of symbols and links, before the limit
    possible_callers: list[Link]  # calls of a method's name that may mean a namesake

    def text(self) -> str:
        symbol = self.symbol
        lines = [render.heading(symbol)]
        purpose = render.clipped(symbol.purpose.strip(), _PURPOSE_CHARACTERS)
        if symbol.source:
            lines += render.code(symbol)
        elif symbol.signature:
            lines.append(f"    {one_line(symbol.signature)}")
        if symbol.entry_points:
            lines.append(f"    {render.handles(symbol)}")
        if purpose and not symbol.source:
            lines += ["", *(f"    {line}".rstrip() for line in purpose.splitlines())]
        for title, key, rows in (
            ("Defines", "members", map(render.member, self.members)),
            ("Used by", "callers", map(render.caller, self.callers)),
            ("May be used by", "possible_callers", map(render.caller, self.possible_callers)),
            ("Uses", "callees", map(render.callee, self.callees)),
        ):
            lines += render.section(title, [*rows], self.totals[key])
        lines += render.section("Tests", [f"  {one_line(p)}" for p in self.tests], len(self.tests))
        return "\n".join(lines + render.unseen(self.unseen))


@operation()
def explain(
    ws: Workspace,
    target: Annotated[str, "A name, path, path:LINE or path::name"],
    limit: Annotated[int, "Rows in each list; 0 for all"] = 20,
    rev: Rev = None,
    wait: Wait = True,
    source: Source = True,
    budget: Annotated[int, "Tokens that the answer may take with the code"] = 2000,
) -> Explained:
    """Show a symbol or file: signature, purpose, callers, callees and tests."""
    if limit < 0:
        raise FreshgraphError(f"A limit of {limit} rows is no limit.", "Give 0 for all rows.")
    budget = _checked(budget)
    view = GraphView(ws, rev, wait=wait)
    symbol = lookup.find(view, target)
    members = [view.row(each) for each in view.members(symbol)]
    callers = explanation.users(view, symbol) + explanation.documents(view, symbol)
    callees = explanation.used(view, symbol)
    possible = explanation.possible_users(view, symbol)
    end = limit or None
    answer = Explained(
        revision=view.revision,
        unseen=view.unseen([symbol.path]),
        symbol=view.row(symbol)._replace(entry_points=view.routes.labels_of(symbol)),
        members=[row._replace(purpose=render.summary(row.purpose)) for row in members[:end]],
        callers=list(map(view.link, callers[:end])),
        callees=list(map(view.link, callees[:end])),
        tests=explanation.tests(view, symbol),
        totals={
            "members": len(members),
            "callers": len(callers),
            "callees": len(callees),
            "possible_callers": len(possible),
        },
        possible_callers=list(map(view.link, possible[:end])),
    )
    if not source or symbol.definition.name == MODULE:
        return answer
    code = source_of(view, symbol, budget * render.CHARACTERS_PER_TOKEN - len(answer.text()))
    return replace(answer, symbol=answer.symbol._replace(source=code))


@dataclass(frozen=True)
class Notes(Answer):
    notes: dict[str, str]  # by target; those that the graph cannot place are left out

    def text(self) -> str:
        return "\n".join([*self.notes.values(), *render.unseen(self.unseen)])


@operation(mcp=False)
def context(ws: Workspace, targets: Annotated[list[str], "Paths from the root, or names"]) -> Notes:
    """Give a few lines on each file or name. Never builds."""
    view = GraphView(ws, wait=False)
    notes = notes_in(view, targets)
    paths = [(lookup.only_one_named(view, text) or view.file(text)).path for text in notes]
    return Notes(view.revision, view.unseen(paths), notes)

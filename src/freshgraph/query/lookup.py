"""From what the user typed to one symbol."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from freshgraph.errors import Ambiguous, NoMatch
from freshgraph.index import targets
from freshgraph.index.targets import MOST_CANDIDATES, near_names
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.paths import within
from freshgraph.query.graph_view import GraphView

# A word in snake_case or camelCase is a name, and a wrong name should be an error.
_PLAIN_WORDS = re.compile(r"(?![a-z]+[A-Z])[^\W_]+|[^:/]+ [^:/]+|[A-Z]+ /\S*")
_MOST_MEANINGS = 5


class Meanings(NamedTuple):
    symbols: list[Symbol]  # the likeliest first
    from_words: bool


def meanings(view: GraphView, text: str) -> Meanings:
    """The symbol that a text names or, for plain words that name none, their best matches."""
    try:
        return Meanings([find(view, text)], targets.is_route(text))
    except NoMatch:
        from freshgraph.query.search import Search

        hits = Search(view, text).hits() if _PLAIN_WORDS.fullmatch(text) else []
        hits = [hit for hit in hits if hit.score >= hits[0].score / 2 and not hit.is_weak]
        if not hits:
            raise
        return Meanings([hit.symbol for hit in hits[:_MOST_MEANINGS]], True)


def find(view: GraphView, text: str) -> Symbol:
    """A target as `affected` takes it, or else a node's label or id. Raises with candidates."""
    symbol = _find(view, text)
    return _find(view, text) if view.wait_for([symbol.path]) else symbol


def _find(view: GraphView, text: str) -> Symbol:
    if concept := view.concepts.by_id.get(text):
        return concept.symbol
    is_name = text.isidentifier() and view.ws.relative(text) not in view.tree.files
    if is_name and (symbol := only_one_named(view, text)):
        return symbol
    try:
        matches = _resolve(view, text)
    except NoMatch as miss:
        return _by_label(view, text, miss)
    if len(matches) > 1:
        files = [target.path for target in matches[:MOST_CANDIDATES]]
        raise Ambiguous(f"{text!r} is a folder of {len(matches):,} files.", "Name one:", files)
    path, definition, _ = matches[0]
    return Symbol(path, definition) if definition else view.file(path)


def only_one_named(view: GraphView, name: str) -> Symbol | None:
    """The one definition of a name; None if there are none or several."""
    paths = view.index.mentions.defining(name.rpartition(".")[2])
    symbols = {}
    for path in _originals(view, paths):
        # Of overloads, the one with the code is the longest, so it comes last and stays.
        for each in sorted(view.index.outline(path).code(), key=lambda d: d.end - d.line):
            if f".{each.name}".endswith(f".{name}") and each.kind != "heading":
                symbols[path, each.name] = Symbol(path, each)
    return symbols.popitem()[1] if len(symbols) == 1 else None


def _originals(view: GraphView, paths: Iterable[str]) -> list[str]:
    """The files that are neither ignored nor generated, and so hold no copy of a definition."""
    return [p for p in paths if view.is_searched(p) and view.index.kind(p) != "generated"]


def spelling(view: GraphView, symbol: Symbol) -> str:
    """What to type to name it."""
    if view.concepts.of(symbol):
        return symbol.definition.name
    return symbol.path if symbol.definition.name == MODULE else symbol.key


def label_of(view: GraphView, text: str) -> str:
    """What Graphify calls it; the text itself when no one node fits."""
    try:
        symbol = find(view, text)
    except (Ambiguous, NoMatch):
        return text
    if view.concepts.of(symbol):
        return symbol.definition.short
    return next((node.label for node in view.index.graph.nodes_of(symbol)), text)


def folder(view: GraphView, text: str) -> str:
    """A file or folder of the tree, from where the user stands or else from the root."""
    if not text:
        return ""
    for path in view.ws.relative(text), text.rstrip("/"):
        if any(within(each, path) for each in view.tree.files):
            return path
    raise NoMatch(f"The graph has no file in {text!r}.", "Name a file or folder that it covers.")


def no_words(view: GraphView, text: str) -> NoMatch:
    """The error for a question that matches nothing."""
    names = view.index.mentions.names()
    near = [name for word in text.split()[:5] for name in near_names(word, names)]
    fix = "Did you mean:" if near else "Try other words."
    return NoMatch(f"Nothing matches {text[:200]!r}.", fix, list(dict.fromkeys(near)))


def _resolve(view: GraphView, text: str) -> list[targets.Target]:
    if handlers := targets.routes(view.index, text):
        return handlers
    try:
        return targets.resolve(view.ws, view.tree, text, lambda: view.index.mentions)
    except Ambiguous:
        ending, name = f"/{targets.parse(text).text}", targets.plain(text).rpartition(".")[2]
        files = [path for path in view.tree.files if path.endswith(ending)]
        searched = view.tree.only(_originals(view, files or view.index.mentions.defining(name)))
        with suppress(NoMatch):
            return targets.resolve(view.ws, searched, text)
        raise


def _by_label(view: GraphView, text: str, miss: NoMatch) -> Symbol:
    """A model's concept, a symbol of a language with no outline, or an id from graph.json."""
    if symbol := view.concepts.symbol(text):
        return symbol
    path, _, label = text.rpartition("::")
    wanted = label.strip().removesuffix("()").removeprefix(".").casefold()
    concepts = [concept.symbol for concept in view.concepts.by_id.values()]
    files = sorted(view.graph_only_files)
    texts = zip(files, view.index.texts(files), strict=True)
    holding = [file for file, content in texts if wanted in content.casefold()]
    view.wait_for(holding)
    in_graph = [symbol for file in holding for symbol in view.index.symbols_in(file)]
    for candidates in concepts, in_graph:
        named = (each for each in candidates if each.definition.short.casefold() == wanted)
        symbols = [each for each in named if not path or f"/{each.path}".endswith(f"/{path}")]
        if len(symbols) > 1:
            raise targets.ambiguous(text, [spelling(view, each) for each in symbols])
        if symbols:
            return symbols[0]
    labels = {each.definition.short.casefold(): each.definition.short for each in concepts}
    if near := [labels[each] for each in near_names(wanted, set(labels))]:
        raise NoMatch(miss.cause, "Did you mean:", [*miss.candidates, *near])
    raise miss

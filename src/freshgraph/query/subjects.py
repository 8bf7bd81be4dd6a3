"""From what the user typed to one subject."""

from contextlib import suppress

from freshgraph.errors import Ambiguous, NoMatch
from freshgraph.graph import Node
from freshgraph.index import targets
from freshgraph.query.atlas import Atlas, Subject, bare

_MOST_CANDIDATES = 20


def find(atlas: Atlas, text: str) -> Subject:
    """A target as `affected` takes it, or else a node's label or id. Raises with candidates."""
    if concept := text in atlas.concepts and atlas.subject(text):
        return concept
    plain_name = text.isidentifier() and atlas.ws.relative(text) not in atlas.tree.files
    if plain_name and (subject := only_one_named(atlas, text)):
        return subject
    try:
        found = _resolve(atlas, text)
    except NoMatch as miss:
        return _by_label(atlas, text, miss)
    if len(found) > 1:
        files = [target.path for target in found[:_MOST_CANDIDATES]]
        raise Ambiguous(f"{text!r} is a folder of {len(found):,} files.", "Name one:", files)
    path, definition = found[0]
    return atlas.defined(path, definition) if definition else atlas.file(path)


def only_one_named(atlas: Atlas, name: str) -> Subject | None:
    """The usual case, with no time spent on a miss or on candidates."""
    found = {
        (path, each.name): atlas.defined(path, each)
        for path in atlas.program.mentions.defining(name.rpartition(".")[2])
        if path in atlas.covered
        # Of overloads, the one with the code comes last and stays.
        for each in sorted(atlas.program.outline(path).definitions, key=lambda d: d.end - d.line)
        if f".{each.name}".endswith(f".{name}") and not each.local and each.kind != "heading"
    }
    return found.popitem()[1] if len(found) == 1 else None


def label_of(atlas: Atlas, text: str) -> str:
    """What Graphify calls it; the text itself when no one node fits."""
    try:
        ids = atlas.ids_of(find(atlas, text))
    except (Ambiguous, NoMatch):
        return text
    node = ids and (atlas.concepts.get(ids[0]) or atlas.snapshot.node(ids[0]))
    return node.label if node else text


def folder(atlas: Atlas, text: str) -> str:
    """A file or folder of the tree, from where the user stands or else from the root."""
    for path in (atlas.ws.relative(text), text.rstrip("/")) if text else ("",):
        if not path or any(f"{each}/".startswith(f"{path}/") for each in atlas.tree.files):
            return path
    raise NoMatch(f"The graph has no file in {text!r}.", "Name a file or folder that it covers.")


def no_words(atlas: Atlas, text: str) -> NoMatch:
    """The error for a question that matches nothing."""
    from difflib import get_close_matches

    names = sorted(atlas.program.mentions.names())
    typed = text.split()[:5]
    near = [name for word in typed for name in get_close_matches(word[:200], names, cutoff=0.75)]
    mend = "Did you mean:" if near else "Try other words."
    return NoMatch(f"Nothing matches {text[:200]!r}.", mend, list(dict.fromkeys(near)))


def _resolve(atlas: Atlas, text: str) -> list[targets.Target]:
    try:
        return targets.resolve(atlas.ws, atlas.tree, text, lambda: atlas.program.mentions)
    except Ambiguous:
        with suppress(NoMatch):  # a copy in `dist/`, which the graph skips, is no rival
            return targets.resolve(atlas.ws, atlas.tree.only(atlas.covered), text)
        raise


def _by_label(atlas: Atlas, text: str, miss: NoMatch) -> Subject:
    """For a model's concepts, languages with no outline, and ids copied from graph.json."""
    if subject := atlas.subject(text):
        return subject
    path, _, label = text.rpartition("::")
    wanted = bare(label.strip()).casefold()

    def fits(node: Node) -> bool:
        inside = not path or f"/{node.path}".endswith(f"/{path}")
        return inside and bare(node.label).casefold() == wanted

    nodes = [*filter(fits, atlas.concepts.values())] or [*filter(fits, atlas.snapshot.nodes())]
    subjects = {each.key: each for node in nodes if (each := atlas.subject(node.id))}
    if len(subjects) > 1:
        candidates = [each.target for each in subjects.values()][:_MOST_CANDIDATES]
        raise Ambiguous(f"{text!r} fits {len(subjects):,} things.", "Name one of them:", candidates)
    if subjects:
        return subjects.popitem()[1]
    if near := _near_concepts(atlas, wanted):
        raise NoMatch(miss.cause, "Did you mean:", [*miss.candidates, *near])
    raise miss


def _near_concepts(atlas: Atlas, wanted: str) -> list[str]:
    from difflib import get_close_matches

    labels = {node.label.casefold(): node.label for node in atlas.concepts.values()}
    return [labels[near] for near in get_close_matches(wanted[:200], labels, cutoff=0.7)]

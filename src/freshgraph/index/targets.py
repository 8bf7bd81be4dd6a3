"""What a user means by `path`, `path:LINE`, `path::Qualified.name` a name or `GET /items/{id}`."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from freshgraph.errors import Ambiguous, FreshgraphError, NoMatch
from freshgraph.git.tree import Tree
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.name_cache import load_name_index
from freshgraph.outline.model import Definition, Outline
from freshgraph.outline.name_index import NameIndex
from freshgraph.workspace import Workspace

_LINE = re.compile(r"(.+?):L?([0-9]{1,9})(?::[0-9]+)?", re.DOTALL)  # editors add a column
_ROUTE = re.compile(r"(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE|ANY) +([/…].*)", re.IGNORECASE)
MOST_CANDIDATES = 20


class Spec(NamedTuple):
    """A target as typed. With neither line nor name, `text` is a path or a name."""

    text: str
    line: int | None = None
    name: str | None = None


class Target(NamedTuple):
    path: str
    definition: Definition | None = None  # None for the whole file
    route: str = ""  # the label, if it was named as a route

    def __str__(self) -> str:
        return f"{self.path}::{self.definition.name}" if self.definition else self.path


def parse(text: str) -> Spec:
    path, marker, name = text.partition("::")
    if marker and path and name:
        return Spec(path, name=name)
    if match := _LINE.fullmatch(text):
        return Spec(match[1], line=int(match[2]))
    return Spec(text)


def resolve(
    ws: Workspace, tree: Tree, text: str, mentions: Callable[[], NameIndex] | None = None
) -> list[Target]:
    """One target, or each file of a folder. Raises Ambiguous or NoMatch, with candidates.

    `mentions` gives the tree's index, for a caller that needs it anyway.
    """
    if not text.strip() or "\0" in text:
        raise FreshgraphError(
            f"{text!r} is no target.", "Give a path, path:LINE, path::name or a name."
        )
    if paths := _exact_paths(ws, tree, text):
        return [Target(path) for path in paths]
    spec = parse(text)
    path = _one_file(ws, tree, spec.text)
    if path is None:
        if spec.line is not None or "/" in spec.text:
            raise _no_file(tree, spec.text)
        return [_by_name(ws, tree, mentions() if mentions else load_name_index(ws, tree), text)]
    found = ws.outlines(tree, [path]).get(path)
    if spec.line is not None:
        return [_at_line(tree, path, found, spec.line)]
    return [Target(path) if spec.name is None else _in_file(path, found, spec.name)]


def is_route(text: str) -> bool:
    return _ROUTE.fullmatch(text.strip()) is not None


def routes(index: CodeIndex, text: str) -> list[Target]:
    """The handler of a route; nothing if the text does not have the form `METHOD /path`."""
    match = _ROUTE.fullmatch(text.strip())
    if match is None:
        return []
    entries = index.routes.named(match[1].upper(), match[2])
    if not entries:
        near = near_names(text, {each.label for each in index.routes.entries})
        raise NoMatch(f"No route serves {text!r}.", _advice(near), near)
    # One handler may serve several prefixes, as for the versions of an API.
    by_handler = {(each.handler, each.line): each for each in reversed(entries)}
    if len(by_handler) > 1:
        labels = {each.label for each in entries}
        places = (f"{each.path}:{each.line}" for each in by_handler.values())
        raise ambiguous(text, sorted(labels if len(labels) > 1 else places))
    entry = entries[0]
    return [Target(entry.path, _main(index.names(entry.path).named(entry.name)), entry.label)]


def _exact_paths(ws: Workspace, tree: Tree, text: str) -> list[str]:
    """From where the user stands, or else from the root, as reports print paths."""
    for path in dict.fromkeys((ws.relative(text), text.replace("\\", "/").rstrip("/"))):
        if path in tree.files:
            return [path]
        if inside := sorted(each for each in tree.files if not path or each.startswith(path + "/")):
            return inside
    return []


def _one_file(ws: Workspace, tree: Tree, text: str) -> str | None:
    for path in (ws.relative(text), text):
        if path in tree.files:
            return path
    if "." not in text and "/" not in text:
        return None
    ending = "/" + text.replace("\\", "/")
    found = sorted(path for path in tree.files if path.endswith(ending))
    if len(found) > 1:
        raise ambiguous(text, found)
    return found[0] if found else None


def _at_line(tree: Tree, path: str, found: Outline | None, line: int) -> Target:
    last = found.module.end if found and found.level != "none" else None
    last = last or len((tree.blob(path) or b"").splitlines())
    if not 1 <= line <= max(last, 1):
        raise NoMatch(f"{path} has no line {line}.", f"Its last line is {last}.")
    return Target(path, found.at(line) if found and found.level != "none" else None)


def _in_file(path: str, found: Outline | None, text: str) -> Target:
    exact = (found.named(text) or found.named(plain(text))) if found else []
    if exact:
        return Target(path, _main(exact))
    definitions = found.definitions if found else []
    if targets := _matching(path, definitions, plain(text)):
        return _only(text, targets)
    near = near_names(plain(text), {each.name for each in definitions})
    raise NoMatch(
        f"{path} defines no {text!r}.", _advice(near), [f"{path}::{name}" for name in near]
    )


def _by_name(ws: Workspace, tree: Tree, mentions: NameIndex, text: str) -> Target:
    name = plain(text)
    if targets := _named(ws, tree, mentions, name):
        return _only(text, targets)
    short = name.rpartition(".")[2]
    names = near_names(short, mentions.names())
    near = [str(target) for each in names for target in _named(ws, tree, mentions, each)]
    near = (_near_files(tree, text) if "." in text else []) + near
    raise NoMatch(f"Nothing is named {text!r}.", _advice(near), near[:MOST_CANDIDATES])


def _named(ws: Workspace, tree: Tree, mentions: NameIndex, name: str) -> list[Target]:
    outlines = ws.outlines(tree, mentions.defining(name.rpartition(".")[2]))
    found = [t for path in outlines for t in _matching(path, outlines[path].definitions, name)]
    # What a file offers wins over a helper inside a function, or a heading, of the same name.
    offered = [t for t in found if (d := t.definition) and not d.local and d.kind != "heading"]
    return offered or found


def _matching(path: str, definitions: Iterable[Definition], name: str) -> list[Target]:
    """Those whose name ends so. It may start with folders and the file: `flask.app.Flask`."""
    module = path.rpartition(".")[0].replace("/", ".")
    package = path.rpartition("/")[0].replace("/", ".")
    groups: dict[str, list[Definition]] = {}
    for each in definitions:
        if any(f".{holder}.{each.name}".endswith(f".{name}") for holder in (module, package)):
            groups.setdefault(each.name, []).append(each)
    return [Target(path, _main(group)) for group in groups.values()]


def _main(same_name: list[Definition]) -> Definition:
    """Of overloads, the one with the code."""
    return max(same_name, key=lambda each: each.end - each.line)


def _only(text: str, targets: list[Target]) -> Target:
    if len(targets) > 1:
        raise ambiguous(text, [str(target) for target in targets])
    return targets[0]


def plain(name: str) -> str:
    """`Type::method()` is `Type.method`."""
    return name.strip().removesuffix("()").replace("::", ".").lstrip(".")


def ambiguous(text: str, candidates: list[str]) -> Ambiguous:
    cause = f"{text!r} fits {len(candidates):,} things."
    return Ambiguous(cause, "Name one of them:", candidates[:MOST_CANDIDATES])


def _no_file(tree: Tree, text: str) -> NoMatch:
    near = _near_files(tree, text)
    return NoMatch(f"No file is named {text!r}.", _advice(near), near)


def _near_files(tree: Tree, text: str) -> list[str]:
    names = near_names(text.rpartition("/")[2], {path.rpartition("/")[2] for path in tree.files})
    found = [path for name in names for path in tree.files if f"/{path}".endswith(f"/{name}")]
    return found[:5]


def near_names(text: str, names: set[str]) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(text[:200], sorted(names), n=5, cutoff=0.7)


def _advice(near: list[str]) -> str:
    return "Did you mean:" if near else "Check its spelling, or search with `freshgraph query`."

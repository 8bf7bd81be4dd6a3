"""`graphify-out/` beside what the user already has: ignore rules, and graphs made by Graphify."""

import os

from freshgraph.files import write_atomic
from freshgraph.git.exclude import exclude
from freshgraph.git.ignored import overruling_patterns
from freshgraph.git.tree import OUTPUT_FOLDER, Tree
from freshgraph.paths import ancestors
from freshgraph.refresh.semantic_import import GRAPH_PATH, LABELS_FILE
from freshgraph.text import one_line, some
from freshgraph.workspace import Workspace

PUBLISHED_FILES = ("graph.json", LABELS_FILE, f"{LABELS_FILE}.sig")
_EXCLUDE_BLOCK = "graph"
_PATTERN = f"/{OUTPUT_FOLDER}/*"
_GITIGNORE = b"# Written by freshgraph, as your .gitignore would let git see these files.\n*\n"


def hide_from_git(ws: Workspace) -> None:
    """Keep the folder out of `git status`.

    An allow-list `.gitignore` (`*`, then `!*.json`) outranks `info/exclude`, and is itself
    outranked only by a `.gitignore` further down.
    """
    exclude(ws.repo, _EXCLUDE_BLOCK, [_PATTERN])
    own_rules = ws.output / ".gitignore"
    if not os.path.lexists(own_rules) and _shown_by_accident(ws):
        write_atomic(own_rules, _GITIGNORE)


def stop_hiding(ws: Workspace) -> None:
    exclude(ws.repo, _EXCLUDE_BLOCK, [])
    own_rules = ws.output / ".gitignore"
    if own_rules.is_file() and own_rules.read_bytes() == _GITIGNORE:
        own_rules.unlink()


def _shown_by_accident(ws: Workspace) -> list[str]:
    """Return the `!` patterns that let our files in; none if one of them is meant to."""
    paths = [f"{OUTPUT_FOLDER}/{name}" for name in PUBLISHED_FILES]
    patterns = overruling_patterns(ws.repo, paths)
    if any(OUTPUT_FOLDER in pattern or "graph.json" in pattern for pattern in patterns):
        return []
    return patterns


def ignore_advice(ws: Workspace) -> list[str]:
    """Return what to tell a user whose own `graphify-out/.gitignore` leaves our files in sight."""
    if not (patterns := _shown_by_accident(ws)):
        return []
    return [
        f"`git status` lists files in {OUTPUT_FOLDER}/, because a .gitignore has "
        f"`{one_line(patterns[0])}`. Add the line `*` to {OUTPUT_FOLDER}/.gitignore."
    ]


def other_graphs(ws: Workspace, tree: Tree) -> list[str]:
    """Return the graphs that Graphify wrote in subfolders. Nothing of ours refreshes those."""
    one_file_per_folder = {path.rpartition("/")[0]: path for path in tree.files}.values()
    folders = {folder for path in one_file_per_folder for folder in ancestors(path) if folder}
    paths = (f"{folder}/{GRAPH_PATH}" for folder in folders)
    return sorted(path for path in paths if os.path.isfile(f"{ws.root}/{path}"))


def not_kept(graphs: list[str]) -> str:
    """Return the sentence that names such graphs."""
    return f"freshgraph does not refresh {some(graphs)}: it keeps only the root's {GRAPH_PATH}."

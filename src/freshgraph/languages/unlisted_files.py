"""Why a file that the tree lacks may be there when the code runs."""

import re
from collections.abc import Iterable

from freshgraph.languages.sources import Sources
from freshgraph.paths import ancestors, folder_of, join, stem_of


def lives_on(head: Sources, path: str, generated_from: Iterable[str]) -> bool:
    """Whether it is left out of the tree, built from a file beside it, or now ignored by git."""
    if path in head.files:
        return False
    if any(place in head.tree.left_out for place in (path, *ancestors(path))):
        return True
    for other in head.folders.get(folder_of(path), ()):
        if stem_of(other) == stem_of(path) and other.endswith(tuple(generated_from)):
            return True
    return _is_ignored(head, path)


def _is_ignored(head: Sources, path: str) -> bool:
    """A file that git ignores is most likely generated."""
    rules = [(folder, head.text(join(folder, ".gitignore"))) for folder in ancestors(path)]
    if not any(text for _, text in rules):
        return False
    from pathspec import GitIgnoreSpec

    try:
        specs = [(folder, GitIgnoreSpec.from_lines(text.splitlines())) for folder, text in rules]
    except (ValueError, re.error):
        return True
    return any(spec.match_file(path[len(folder) :].lstrip("/")) for folder, spec in specs)

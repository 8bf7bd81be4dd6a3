"""Small changes, and the breaks that are found in them."""

import re

from freshgraph.impact.broken.check import find_breaks
from freshgraph.impact.broken.staged import check_staged
from freshgraph.index.code_index import CodeIndex
from tests.support.change import project


def breaks_after(make_repo, text, *edits):
    """The breaks after replacing text: each edit is a path, an old text and a new text.

    An old text of None writes the file, and a new text of None removes it.
    """
    repo = make_repo(project(text))
    for path, old, new in edits:
        if old is not None and new is not None:
            source = (repo.root / path).read_text()
            assert old in source
            new = source.replace(old, new)
        repo.write({path: new})
    repo.git("add", "-A")
    with repo.workspace() as ws:
        breaks = find_breaks(*CodeIndex.pair(ws, ws.head(), ws.staged()))
        assert check_staged(ws)[0] == breaks
    return breaks


def places(rows):
    return [f"{row.path}:{row.line} {row.kind} {row.name}" for row in rows]


def marked(path, text):
    """The places that a new file's comments announce: `// missing Order.total` is a row there."""
    marks = (re.search(r"// (\w+ \S+)$", line) for line in text.split("\n"))
    return [f"{path}:{number} {mark[1]}" for number, mark in enumerate(marks, 1) if mark]

"""From a coverage file to the record of which test files ran which functions."""

from pathlib import Path

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import LANGUAGES
from freshgraph.selection import observed
from freshgraph.selection.fingerprints import fingerprints
from freshgraph.workspace import Workspace


def record(ws: Workspace, file: Path) -> tuple[int, int, int, list[str]]:
    """Returns how many test files, source files and functions it holds, and the files left out."""
    index = CodeIndex(ws, ws.worktree())
    runners = (runner for language in LANGUAGES for runner in language.runners(index))
    reader = next(runner for runner in runners if runner.READS_COVERAGE)
    (tests, sources, ran), late = reader.read_coverage(file, ws.root)
    files = {path: "" if path in late else blob for path, blob in index.files.items()}
    hashes = {path: fingerprints(index, path) for path in sources}
    observed.save(ws, observed.Record(tests=tests, files=files, fingerprints=hashes, ran=ran))
    counts = [sum(int(mask, 16) > 0 for mask in masks.values()) for masks in ran.values()]
    return len(tests), sum(map(bool, counts)), sum(counts), sorted(late)

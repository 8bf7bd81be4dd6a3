"""Revises an earlier graph when the changed files give resolution the same inputs as before.

Their positions may differ. docs/engine.md gives the argument for why the result is exact.
"""

from collections import defaultdict
from typing import Any

from freshgraph.engine.child.patches.inert import JAVASCRIPT
from freshgraph.engine.child.patches.observed import ObservedMount
from freshgraph.engine.child.patches.patching import module
from freshgraph.engine.child.patches.positions import (
    Inputs,
    Move,
    find_move,
    keeps_text_order,
    shifted,
)
from freshgraph.engine.child.patches.steps import Steps
from freshgraph.engine.child.patches.virtual_fs import ROOT
from freshgraph.engine.trace import Trace
from freshgraph.engine.wire import Earlier
from freshgraph.graph import Revision

Results = dict[str, dict[str, Any]]  # by path, then by the step's name

# The languages for which every use of a position in Graphify's resolution has been accounted for.
_MOVABLE = (".py", ".go", ".rs", ".java", ".kt", ".kts", ".rb", ".md", ".mdx", *JAVASCRIPT)
_FIRST_SALT_LIKE_LINE = 100_000  # six digits at the end of a note's id would pass for a salt


class MustResolve(Exception):
    """The graph may differ in more than positions. The text says why."""


def revise(earlier: Earlier, steps: Steps, mount: ObservedMount) -> Revision:
    """How the tree's graph differs from the earlier one. Raises MustResolve if that is unknown."""
    trace = earlier.trace
    _refuse_shared(earlier, set(trace.shared))
    before, after = _step_results(earlier, steps, mount)
    # The changed files may ask about files that their earlier versions did not.
    shared = mount.shared.union(trace.shared)
    _refuse_shared(earlier, shared)
    names = set(trace.names)
    moves: dict[str, Move] = {}
    for path in before:
        old = Inputs(path, before[path], names, trace)
        new = Inputs(path, after[path], names, trace)
        if old.shape != new.shape:
            raise MustResolve(f"{path} changed in more than positions")
        if old.lines != new.lines:
            moves[path] = _checked_move(path, old, new, trace)
    concerned = trace.shards_of(moves)
    revised, reordered = [], False
    for shard in (shard for shard in earlier.shards if shard.path in concerned):
        try:
            moved, sorts_otherwise = shifted(shard, moves)
        except LookupError:
            raise MustResolve(f"a position in {shard.path} is of unknown origin") from None
        revised.append(moved)
        reordered |= sorts_otherwise
    # A changed file's step may have asked for a step of another file that had none.
    ran = {name: sorted({*paths, *trace.steps.get(name, ())}) for name, paths in steps.ran.items()}
    trace = trace._replace(steps=trace.steps | ran, shared=sorted(shared))
    return Revision(revised, reordered, trace.dumps())


def _refuse_shared(earlier: Earlier, shared: set[str]) -> None:
    if paths := shared.intersection(earlier.blobs):
        raise MustResolve(f"{min(paths)} is an input to more than its own part")


def _step_results(earlier: Earlier, steps: Steps, mount: ObservedMount) -> tuple[Results, Results]:
    """What each step gave for the changed files before, and what it gives now."""
    before: Results = defaultdict(dict)
    after: Results = defaultdict(dict)
    extracted = earlier.blobs.keys() & earlier.trace.steps.get("extraction", ())
    if too_large := mount.checkout.too_large(list(extracted)):
        raise MustResolve(f"{min(too_large)} is over the size limit")
    for name, paths in earlier.trace.steps.items():
        changed = [path for path in paths if path in earlier.blobs]
        if not changed:
            continue
        for path, result in zip(changed, steps.run(name, changed), strict=True):
            remembered = steps.recall(name, path, earlier.blobs)
            if remembered is None:
                raise MustResolve(f"the earlier version of {path} is no longer remembered")
            before[path][name], after[path][name] = remembered[0], result
    if steps.ran_a_program:
        raise MustResolve("a file goes through the C preprocessor")
    return before, after


def _checked_move(path: str, old: Inputs, new: Inputs, trace: Trace) -> Move:
    """The file's move, if Graphify would do nothing with the new lines but copy them."""
    if module("rcfile").effective_suffix(ROOT / path) not in _MOVABLE:
        raise MustResolve(f"lines moved in {path}, and in its language they can decide links")
    move = find_move(old, new)
    if move is None:
        raise MustResolve(f"lines of {path} were split, joined or reordered")
    first_moved = min(line for line, new_line in move.lines.items() if line != new_line)
    if (
        first_moved <= trace.pinned.get(path, 0)
        or not keeps_text_order(old, new)
        or (move.note_lines and not move.note_stems.isdisjoint(trace.reserved_stems))
        or max(move.note_lines, default=0) >= _FIRST_SALT_LIKE_LINE
    ):
        raise MustResolve(f"lines moved in {path} that decide an id or a link")
    return move

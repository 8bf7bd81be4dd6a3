"""How many seeded mistakes are caught, among those that an outside judge confirms.

    cd benchmarks
    python -m mistakes LANGUAGE PROJECT... [--each 5] [--kind WORDS] [--option NAME=VALUE]

LANGUAGE is a module beside this one. It seeds mistakes without freshgraph's resolvers, and names
the judge and the options that it takes. A mistake counts as caught when a row stands on a line at
which the judge has a new error. Misses, and rows that the judge does not confirm, are printed.
"""

import argparse
import hashlib
import importlib
import json
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from common import clone, git, print_table
from mistakes.base import Mistake, Place, Project, Verdict

from freshgraph.impact.broken.check import Breaks, find_breaks
from freshgraph.impact.model import Broken
from freshgraph.index.code_index import CodeIndex
from freshgraph.workspace import Workspace

_TRIES = 3  # for each mistake that is wanted; many seeds turn out to be harmless
_COLUMNS = ("confirmed", "broken", "either", "checker")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("language")
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=5, help="mistakes of each kind in a project")
    parser.add_argument("--kind", default="", help="only the kinds whose name holds this")
    parser.add_argument("--option", action="append", default=[], help="for the judge")
    parser.add_argument("--verdicts", type=Path, help="a folder that keeps what the judge said")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    language = importlib.import_module(f"mistakes.{options.language}")
    scores: dict[str, Counter[str]] = defaultdict(Counter)
    for source in options.projects:
        with tempfile.TemporaryDirectory() as folder:
            root = clone(source, Path(folder) / source.resolve().name)
            settings = dict(option.split("=", 1) for option in options.option)
            project = Project(root, git(root, "ls-files", "-z").strip("\0").split("\0"), settings)
            _score(project, language, options, scores)
    scores["All"] = sum(scores.values(), Counter())
    rows = ([kind, *(int(score[column]) for column in _COLUMNS)] for kind, score in scores.items())
    print_table(["Mistake", "Confirmed", "broken", "broken or suspect", language.CHECKER], rows)


def _score(
    project: Project,
    language: ModuleType,
    options: argparse.Namespace,
    scores: dict[str, Counter[str]],
) -> None:
    judge = language.Judge(project)
    for kind, seed in language.KINDS.items():
        if options.kind not in kind:
            continue
        pool = list(seed(project))
        random.Random(options.seed).shuffle(pool)
        confirmed = 0
        for mistake in pool[: options.each * _TRIES]:
            if confirmed == options.each:
                break
            with project.changed(mistake):
                verdict = _verdict(judge.judge, mistake, options.verdicts)
                breaks = _breaks(project.root)
            _print_unconfirmed(kind, mistake, breaks, verdict.errors, judge.SLACK)
            if not verdict.errors:
                continue
            confirmed += 1
            broken = any(_is_true(row, verdict.errors, judge.SLACK) for row in breaks.broken)
            suspect = any(_is_true(row, verdict.errors, judge.SLACK) for row in breaks.suspect)
            scores[kind].update(
                confirmed=1, broken=broken, either=broken or suspect, checker=verdict.by_checker
            )
            if not broken:
                outcome = "suspect" if suspect else "missed"
                print(f"{outcome}: {kind}: {mistake.label}: {min(verdict.errors)}", flush=True)


def _verdict(judge: Callable[[Mistake], Verdict], mistake: Mistake, kept: Path | None) -> Verdict:
    if kept is None:
        return judge(mistake)
    file = kept / hashlib.sha256(ascii(mistake).encode()).hexdigest()
    if not file.exists():
        errors, by_checker = judge(mistake)
        kept.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps([sorted(errors), by_checker]))
    errors, by_checker = json.loads(file.read_text())
    return Verdict(set(map(tuple, errors)), by_checker)


def _breaks(root: Path) -> Breaks:
    with Workspace.open(root) as ws:
        return find_breaks(*CodeIndex.pair(ws, ws.head(), ws.worktree()))


def _is_true(row: Broken, errors: set[Place], slack: int) -> bool:
    return any((row.path, row.line + offset) in errors for offset in range(slack + 1))


def _print_unconfirmed(
    kind: str, mistake: Mistake, breaks: Breaks, errors: set[Place], slack: int
) -> None:
    if breaks.broken and not any(_is_true(row, errors, slack) for row in breaks.broken):
        row = breaks.broken[0]
        print(f"unconfirmed: {kind}: {mistake.label}: {row.path}:{row.line} {row.reason}")


main()

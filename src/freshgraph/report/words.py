"""The sentences that every format shares. Backticks mark code; each format escapes the rest."""

from collections import Counter
from typing import NamedTuple
from urllib.parse import quote

from freshgraph.impact.model import Affected, Blind, Broken, Changed, Dependency, Report
from freshgraph.languages.registry import language_of, title_of
from freshgraph.paths import folder_of
from freshgraph.report import reach
from freshgraph.report.options import Links
from freshgraph.shell import shell_line
from freshgraph.text import count, some, tree_name

MODULE = "<module>"
NO_TEST = "no path to a test found"

_PLAIN = {"body": "body changed", "docs": "docs only", "signature": "signature changed"}
_URGENCY = ("removed", "renamed", "moved", "signature", "body", "added", "docs")
# Shipped code comes first, whatever else uses a symbol.
_KIND_RANKS = {"document": 1, "example": 2, "test": 2, "generated": 3, "vendored": 3}
_NOT_WRITTEN = ("generated", "vendored")
_PLAIN_VALUES = ("variable", "constant", "type", "import", "module")


class Changes(NamedTuple):
    code: list[Changed]  # what can hurt others is first, so that it survives when a list is cut
    tests: list[Changed]
    generated: list[Changed]  # and vendored


def subject(report: Report) -> str:
    """What was compared."""
    head = tree_name(report.head)
    if report.targets:
        return f"in {head}"
    return f"from {tree_name(report.base)} to {head}" if report.base else f"at {head}"


def alarms(report: Report) -> list[str]:
    """The facts that open the first line: how many breaks are certain, and how many probable."""
    counts = (len(report.broken), "break"), (len(report.suspect), "probable break")
    return [count(number, noun) for number, noun in counts if number]


def headline(report: Report) -> list[str]:
    """The facts of the first line, but for its alarms."""
    changed = count(len(report.changed), "symbol")
    facts = reach.facts(report)
    if report.targets:
        facts.insert(0, f"if {changed} changed")
    elif report.changed:
        _, tests, generated = changes(report)
        shares = (len(tests), "in tests"), (len(generated), "generated")
        aside = ", ".join(f"{number:,} {what}" for number, what in shares if number)
        facts.append(f"{changed} changed ({aside})" if aside else f"{changed} changed")
    elif not report.base:
        facts = ["not compared with a base"]
    elif not facts:
        facts = ["no symbol changed" if report.unknown or report.tests else "no change"]
    if breaking := sum(row.breaks_api for row in report.changed):
        facts.append(f"{breaking:,} may break the public API")
    if report.affected:
        files = count(len({row.path for row in report.affected}), "file")
        facts.append(f"{len(report.affected):,} affected in {files}")
    if advice := _test_advice(report):
        facts.append(advice)
    if report.unknown:
        facts.append(f"{count(len(report.unknown), 'file')} not analysed")
    return facts


def _test_advice(report: Report) -> str:
    likely = sum(test.likely for test in report.tests)
    if report.all_tests:
        return "run all tests"
    if 0 < likely < len(report.tests):
        return f"run {count(likely, 'test file')} first"
    if report.tests:
        return f"run {count(len(report.tests), 'test file')}"
    return NO_TEST if any(lacks_test(report, row) for row in report.changed) else ""


def lacks_test(report: Report, row: Changed) -> bool:
    """Whether it is code, and no test was found that may run it."""
    if row.change == "docs" or row.kind == "heading":
        return False
    return not (row.tests or row.may_be_tested or report.all_tests)


def safe_rest(report: Report, listed: int) -> str:
    """The count that stands for the selected tests which are not listed."""
    rest = len(report.tests) - listed
    if not rest or report.all_tests:
        return ""
    return f"A safe run takes {count(rest, 'more file' if listed else 'file')}."


def changes(report: Report) -> Changes:
    test_files = {test.path for test in report.tests if not language_of(test.path).inline_tests}
    groups = Changes([], [], [])
    for row in report.changed:
        kind = report.kinds.get(row.path)
        is_test = row.kind in ("test", "suite") or row.path in test_files or kind == "test"
        if report.targets:
            groups.code.append(row)
        elif kind in _NOT_WRITTEN:
            groups.generated.append(row)
        elif is_test and not (row.callers or row.breaks_api):
            groups.tests.append(row)
        else:
            groups.code.append(row)

    def order(row: Changed) -> tuple[object, ...]:
        is_new_demand = row.change == "added" and row.kind == "attribute" and row.how
        urgency = _URGENCY.index("signature" if is_new_demand else row.change)
        return not row.breaks_api, _rank(report, row.path), urgency, not row.callers

    groups.code.sort(key=order)
    return groups


def is_minor(row: Changed) -> bool:
    """Whether the diff says all there is to say: a comment, or a new value for local use."""
    if row.change == "added":
        return row.kind in _PLAIN_VALUES and not (row.public or row.callers)
    return row.change == "docs"


def plainly(row: Changed) -> str:
    """The kind of change in a word or two."""
    return _PLAIN.get(row.change, row.change)


def by_file(rows: list[Changed]) -> dict[str, str]:
    """For each file, how many of its symbols were added, removed and edited."""
    tally: dict[str, Counter[str]] = {}
    for row in rows:
        kind = row.change if row.change in ("added", "removed") else "edited"
        tally.setdefault(row.path, Counter())[kind] += 1
    return {
        path: ", ".join(f"{number:,} {kind}" for kind, number in kinds.items())
        for path, kinds in tally.items()
    }


def generated(rows: list[Changed]) -> str:
    """One sentence for all the changes to generated and vendored code."""
    paths = sorted({row.path for row in rows})
    folders = [f"{folder or '.'}/" for folder in sorted(set(map(folder_of, paths)))]
    outermost = [f for f in folders if not any(f != o and f.startswith(o) for o in folders)]
    if len(paths) == 1:
        where = f"`{paths[0]}`"
    else:
        where = f"{count(len(paths), 'file')} under {some([f'`{f}`' for f in outermost], 2)}"
    breaking = sum(row.breaks_api for row in rows)
    warning = f"; {breaking:,} may break the public API" if breaking else ""
    return f"{count(len(rows), 'symbol')} changed in {where}{warning}."


def callers(report: Report, row: Changed) -> list[tuple[str, str]]:
    return sorted(map(split, row.callers), key=lambda caller: _rank(report, caller[0]))


def callers_title(report: Report) -> str:
    return "Callers" if report.targets else "Callers not touched here"


def by_depth(rows: list[Affected]) -> list[Affected]:
    return sorted(rows, key=lambda row: row.depth)


def users(report: Report) -> list[Affected]:
    """The affected rows in groups (see `user_group`), and in each the nearest first."""

    def order(row: Affected) -> tuple[object, ...]:
        runs_nothing = row.relation in ("imports", "mentions", "names")
        return user_group(report, row), row.depth, runs_nothing, row.name == MODULE

    return sorted(report.affected, key=order)


def user_group(report: Report, row: Affected) -> tuple[int, bool]:
    """Its rank by the kind of its file, and whether it only runs an upgraded package."""
    rank = 0 if row.relation == "mentions" else _rank(report, row.path)
    home = split("".join(row.via[-1:]))[0]
    return rank, any(upgrade.path == home for upgrade in report.upgrades)


def _rank(report: Report, path: str) -> int:
    return _KIND_RANKS.get(report.kinds.get(path, ""), 0)


def doubt(row: Affected) -> str:
    """What follows a chain that is less than certain."""
    return {"resolved": "", "name": " (by name)"}.get(row.evidence, f" ({row.evidence})")


def stale_mentions(report: Report) -> list[Affected]:
    """The documents that name something which the change removed or renamed."""
    rows = changes(report).code
    gone = {key(row.path, row.name) for row in rows if row.change == "removed"}
    gone.update(row.was for row in rows if row.change == "renamed" and row.was)
    mentions = (row for row in report.affected if row.relation == "mentions")
    return [row for row in mentions if gone.intersection(row.via[:1])]


def new_imports(report: Report) -> list[Dependency]:
    """Those between folders, but for the ones that a generator wrote."""
    kinds = report.kinds
    return [row for row in report.dependencies if kinds.get(row.path) not in _NOT_WRITTEN]


def blind_spots(report: Report) -> dict[str, list[Blind]]:
    """By their reason."""
    reasons: dict[str, list[Blind]] = {}
    for row in report.blind:
        reasons.setdefault(row.reason, []).append(row)
    return reasons


def how(row: Changed) -> str:
    if row.was and not row.how.startswith(("moved", "renamed")):
        path, name = split(row.was)
        origin = f"{row.change} from `{name if row.change == 'renamed' and name else path}`"
        return f"{origin}; {row.how}" if row.how else origin
    return row.how or plainly(row)


def reason(row: Broken) -> str:
    """For showing beside the place, which the sentence then need not repeat."""
    return row.reason.replace(f"`{row.path}:{row.line}`", "this line")


def split(reference: str) -> tuple[str, str]:
    """`path::name` as its two parts; a file alone has no name."""
    path, _, name = reference.partition("::")
    return path, name


def key(path: str, name: str) -> str:
    return f"{path}::{name or MODULE}"


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def label(path: str, name: str) -> str:
    """What to call a symbol: code outside every definition goes by its file."""
    return file_name(path) if name in ("", MODULE, path) else name


def levels(report: Report) -> str:
    """How deeply each language was read."""
    meanings = {"full": "in full", "basic": "by changed symbols and graph dependents only"}
    parts = []
    for level in sorted(set(report.levels.values()), reverse=True):
        languages = sorted(name for name, found in report.levels.items() if found == level)
        names = (title_of(name) for name in languages)
        parts.append(f"{', '.join(names)} {meanings.get(level, level)}")
    if not parts:
        return ""
    exception = ", except as listed" if report.unknown or report.blind else ""
    return f"Analysed {'; '.join(parts)}{exception}."


def command(argv: list[str]) -> str:
    return shell_line(argv)


def url(report: Report, links: Links, path: str, line: int = 0, *, gone: bool = False) -> str:
    """A link to a line, or "". The line of a symbol that is `gone` is in the base."""
    if not links or any(part in ("", ".", "..") for part in path.split("/")):
        return ""
    under = links(report.base if gone else report.head, path, line)
    if not under.startswith(("https://", "http://")):
        return ""
    # GitHub shows the lines of a rendered document only in its plain view.
    plain = "?plain=1" if path.endswith((".md", ".rst", ".mdx")) else ""
    anchor = f"{plain}#L{line}" if line > 0 else ""
    return f"{quote(under, ':/%', errors='replace')}/{quote(path, errors='replace')}{anchor}"

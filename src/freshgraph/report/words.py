"""The sentences that every format shares. Backticks mark code; each format escapes the rest."""

from urllib.parse import quote

from freshgraph.impact.model import Affected, Broken, Changed, Report
from freshgraph.languages.registry import language_of, title_of
from freshgraph.report.options import Links
from freshgraph.shell import shell_line
from freshgraph.text import count, tree_name

MODULE = "<module>"
NO_TEST = "no path to a test found"

_PLAIN = {"body": "body changed", "docs": "docs only", "signature": "signature changed"}
_LONG_CHAIN = 44
_URGENCY = ("removed", "renamed", "moved", "signature", "body", "added", "docs")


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
    if report.targets:
        facts = [f"if {changed} changed"]
    elif report.changed:
        in_tests = len(changes(report)[1])
        facts = [f"{changed} changed" + f" ({in_tests:,} in tests)" * bool(in_tests)]
    elif not report.base:
        facts = ["not compared with a base"]
    else:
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
    return NO_TEST if any(map(wants_test, report.changed)) else ""


def wants_test(row: Changed) -> bool:
    return row.change != "docs" and row.kind != "heading"


def changes(report: Report) -> tuple[list[Changed], list[Changed]]:
    """The changes to code, and the tests that changed.

    What can hurt others comes first, so that it survives when a list is cut.
    """
    test_files = {test.path for test in report.tests if not language_of(test.path).inline_tests}
    code: list[Changed] = []
    tests: list[Changed] = []
    for row in report.changed:
        is_test = row.kind in ("test", "suite") or row.path in test_files
        matters = row.callers or row.breaks_api or report.targets
        (tests if is_test and not matters else code).append(row)
    code.sort(key=lambda row: (not row.breaks_api, _URGENCY.index(row.change), not row.callers))
    return code, tests


def by_depth(rows: list[Affected]) -> list[Affected]:
    return sorted(rows, key=lambda row: row.depth)


def how(row: Changed) -> str:
    if row.was and not row.how.startswith(("moved", "renamed")):
        path, name = split(row.was)
        origin = f"{row.change} from `{name if row.change == 'renamed' and name else path}`"
        return f"{origin}; {row.how}" if row.how else origin
    return row.how or _PLAIN.get(row.change, row.change)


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


def chain(row: Affected) -> list[str]:
    """The name of each step. In a long chain, methods go without their class."""
    steps = [split(step) for step in row.via]
    if sum(len(name) for _, name in steps) > _LONG_CHAIN:
        steps = [(path, name if " " in name else name.rpartition(".")[2]) for path, name in steps]
    return [label(*step) for step in steps]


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
    exception = ", except as listed" if report.unknown else ""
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

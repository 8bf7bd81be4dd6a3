"""The report for a terminal or a model. Plain Python: importing Jinja would cost 65 ms."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from freshgraph.impact.model import Affected, Broken, Changed, EntryPoint, Report, SelectedTest
from freshgraph.report import reach, words
from freshgraph.report.labels import Labels
from freshgraph.report.markup import pieces
from freshgraph.report.options import Options, fit
from freshgraph.text import count, one_line, some

T = TypeVar("T")

_ROWS = 15
_COMMAND_ROW = 30  # characters of test commands that count as a row
_WIDEST_COLUMN = 48
_BOLD, _DIM, _RED, _YELLOW, _CYAN = "1", "2", "1;31", "33", "36"
_ASIDES = ("", ", in documents", ", in examples or tests", ", in generated code")
_CHANGE_COLORS = {"added": "32", "removed": "31", "docs": _DIM, "body": ""}


def render(report: Report, options: Options) -> str:
    def write(rows: int) -> str:
        return _Writer(report, rows, options).text()

    most = sys.maxsize if options.everything else _ROWS
    return fit(write, most, options.limit) or _last_resort(report, options.limit or 1)


def _last_resort(report: Report, limit: int) -> str:
    facts = words.alarms(report) + words.headline(report)
    return f"Details left out: {', '.join(facts)}"[: limit - 1] + "\n"


class _Writer:
    def __init__(self, report: Report, rows: int, options: Options) -> None:
        self.report, self.rows, self.options = report, rows, options
        self.labels = Labels(report)
        self.cut = False

    def text(self) -> str:
        report = self.report
        changes, tests, generated = words.changes(report)
        if self.options.everything:
            changes, tests, generated = changes + tests + generated, [], []
        self.cut = bool(tests or generated)
        test_files = [f"{path}  {tally}" for path, tally in words.by_file(tests).items()]
        folded = [words.generated(generated)] if generated else []
        blocks = [
            [self.headline()],
            self.section("Broken", report.broken, self.broken, _RED),
            self.section("Probably broken", report.suspect, self.broken, _YELLOW),
            *(
                self.section(title, rows, self.entry_points, most=2 * self.rows)
                for title, rows in reach.entry_points(report).items()
            ),
            self.section("Packages", self.packages(), self.plain),
            self.section("Dependencies", self.upgrades(), self.plain),
            self.section("Targets" if report.targets else "Changed", changes, self.changed),
            self.section("Changed tests", test_files, self.plain),
            self.section("Generated or vendored", folded, self.plain),
            self.section("Affected", words.users(report), self.affected),
            self.section("No longer used", self.unused(), self.plain),
            self.section("New dependencies between folders", self.dependencies(), self.plain),
            self.section("New import cycles", [" → ".join(c) for c in report.cycles], self.plain),
            self.tests(),
            self.section("Owners", self.owners(), self.plain),
            self.section("Not followed", self.blind(), self.plain),
            self.section("Not analysed", self.unknown(), self.plain),
            self.section("Notes", report.notes, self.plain),
        ]
        return "\n\n".join("\n".join(block) for block in [*blocks, self.footer()] if block) + "\n"

    def paint(self, text: str, color: str) -> str:
        text = one_line(text)
        return f"\x1b[{color}m{text}\x1b[0m" if self.options.color and color and text else text

    def prose(self, sentence: str) -> str:
        if not self.options.color:
            return one_line(sentence)
        return "".join(self.paint(part, _CYAN * code) for part, code in pieces(sentence))

    def section(
        self,
        title: str,
        rows: Sequence[T],
        write: Callable[[Sequence[T]], Iterator[str]],
        color: str = _BOLD,
        most: int = 0,
    ) -> list[str]:
        if not rows:
            return []
        most = most or self.rows
        lines = [f"  {line}".rstrip() for line in write(rows[:most])]
        if len(rows) > most:
            self.cut = True
            lines.append(self.paint(f"  … {len(rows) - most:,} more", _DIM))
        return [self.paint(title, color), *lines]

    def headline(self) -> str:
        facts = words.headline(self.report)
        if alarms := words.alarms(self.report):
            color = _RED if self.report.broken else _YELLOW
            return " · ".join([self.paint(" · ".join(alarms), color), *facts])
        line = " · ".join(facts)
        return self.paint(line[0].upper() + line[1:], _BOLD)

    def plain(self, rows: Sequence[str]) -> Iterator[str]:
        return map(self.prose, rows)

    def broken(self, rows: Sequence[Broken]) -> Iterator[str]:
        for row, place in zip(rows, _column(f"{r.path}:{r.line}" for r in rows), strict=True):
            yield f"{place}  {self.prose(words.reason(row))}"

    def entry_points(self, rows: Sequence[EntryPoint]) -> Iterator[str]:
        labels = _column(row.label for row in rows)
        places = _column(f"{row.path}:{row.line}" for row in rows)
        for row, label, place in zip(rows, labels, places, strict=True):
            if row.via:
                why = one_line(f"runs {' → '.join(self.labels.chain(row.via))}")
            else:
                why = self.paint(row.change, _CHANGE_COLORS.get(row.change, _YELLOW))
            yield f"{self.paint(label, _BOLD)}  {self.paint(place, _DIM)}  {why}"

    def packages(self) -> list[str]:
        rows = self.report.packages
        return [
            f"{name}  {reach.package_cause(row) or row.change}"
            for row, name in zip(rows, _column(row.name for row in rows), strict=True)
        ]

    def upgrades(self) -> list[str]:
        rows, indirect = reach.upgrades(self.report)
        if self.options.everything:
            rows, indirect = rows + indirect, []
        lines = [
            f"{name}  {reach.versions(row).replace('`', '')}  {reach.users(row)}"
            for row, name in zip(rows, _column(row.name for row in rows), strict=True)
        ]
        if indirect:
            self.cut = True
            lines.append(f"{reach.ALSO_CHANGED}: {some([row.name for row in indirect], 3)}")
        return lines

    def changed(self, rows: Sequence[Changed]) -> Iterator[str]:
        whatif = bool(self.report.targets)
        for row, change in zip(rows, _column(row.change for row in rows), strict=True):
            kind = "" if whatif else self.paint(change, _CHANGE_COLORS.get(row.change, _YELLOW))
            name = self.paint(words.label(row.path, row.name), _BOLD)
            public = self.paint("public", _DIM) if row.public else ""
            mark = self.paint("may break the public API", _YELLOW) if row.breaks_api else public
            cells = kind, name, self.paint(f"{row.path}:{row.line}", _DIM), mark
            yield "  ".join(filter(None, cells))
            indent = " " * (2 if whatif else len(change) + 2)
            yield from (indent + line for line in self.details(row))

    def details(self, row: Changed) -> Iterator[str]:
        if (row.how or row.was) and not self.report.targets:
            yield self.prose(words.how(row))
        if row.callers:
            names = [self.labels.of(*caller) for caller in words.callers(self.report, row)]
            title = "callers:" if self.report.targets else "callers not touched:"
            yield f"{self.paint(title, _DIM)} {some(list(dict.fromkeys(names)), 3)}"
        if row.tests and row.tests != [row.path]:
            yield f"{self.paint('tests:', _DIM)} {some(row.tests, 2)}"
        elif words.lacks_test(self.report, row):
            yield self.paint(words.NO_TEST, _DIM)

    def affected(self, rows: Sequence[Affected]) -> Iterator[str]:
        heading = ""
        for row, place in zip(rows, _column(f"{r.path}:{r.line}" for r in rows), strict=True):
            if heading != self.distance(row):
                heading = self.distance(row)
                yield self.paint(heading, _DIM)
            name = "the file " if row.name == words.MODULE else f"{self.paint(row.name, _BOLD)} "
            chain = one_line(f"{row.relation} {' → '.join(self.labels.chain(row.via))}")
            yield f"  {self.paint(place, _DIM)}  {name}{chain}{self.paint(words.doubt(row), _DIM)}"

    def distance(self, row: Affected) -> str:
        rank, is_upgrade = words.user_group(self.report, row)
        steps = "directly" if row.depth == 1 else f"{row.depth} steps away"
        return steps + ", by a dependency" * is_upgrade + _ASIDES[rank]

    def unused(self) -> list[str]:
        return [f"{row.path}:{row.line}  {row.name}" for row in self.report.unused]

    def blind(self) -> list[str]:
        most = self.rows if self.options.everything else 1
        return [
            f"{some([f'{row.path}:{row.line}' for row in rows], most)}  {reason}"
            for reason, rows in words.blind_spots(self.report).items()
        ]

    def dependencies(self) -> list[str]:
        return [
            f"{row.source or '.'} → {row.target or '.'}  ({row.path}:{row.line})"
            for row in words.new_imports(self.report)
        ]

    def owners(self) -> list[str]:
        return [f"{row.owner}  {some(row.paths, 3)}" for row in self.report.owners]

    def unknown(self) -> list[str]:
        return [f"{row.path}  {row.reason}" for row in self.report.unknown]

    def tests(self) -> list[str]:
        report = self.report
        likely = [test for test in report.tests if test.likely]
        shown = (
            report.tests if self.options.everything or not (likely or report.all_tests) else likely
        )
        lines = self.section("Tests", shown, self.test_rows)
        if report.all_tests:
            lines = lines or [self.paint("Tests", _BOLD)]
            lines.insert(1, f"  Run all: {self.prose(report.all_tests)}")
        elif rest := len(report.tests) - len(shown):
            self.cut = True
            more = f"  … {count(rest, 'more file')} for a safe run"
            if not self.options.for_tool:
                more += " (see freshgraph tests)"
            lines.append(self.paint(more, _DIM))
        commands = [one_line(words.command(argv)) for argv in report.test_commands]
        # All or none: some of the commands would pass for the whole selection.
        if sum(map(len, commands)) > self.rows * _COMMAND_ROW:
            self.cut = True
            return lines
        return lines + [f"  {self.paint('$', _DIM)} {command}" for command in commands]

    def test_rows(self, rows: Sequence[SelectedTest]) -> Iterator[str]:
        for row, path in zip(rows, _column(row.path for row in rows), strict=True):
            yield f"{path}  {self.prose(row.why)}"

    def footer(self) -> list[str]:
        report = self.report
        subject = words.subject(report)
        parts = [f"{subject[0].upper()}{subject[1:]}.", words.levels(self.report)]
        if not any((report.changed, report.unknown, report.tests, report.upgrades)):
            parts.append("To look further back, give a base, such as HEAD~1.")
        if self.cut and self.options.for_tool:
            parts.append("The option `all` shows every row.")
        elif self.cut:
            parts.append("Rows were left out." if self.options.limit else "--all shows every row.")
        return [self.paint(" ".join(filter(None, parts)), _DIM)]


def _column(cells: Iterator[str]) -> list[str]:
    """Cells padded to one width. A very long one does not push the others along."""
    texts = [one_line(cell) for cell in cells]
    width = max((len(text) for text in texts if len(text) <= _WIDEST_COLUMN), default=0)
    return [text.ljust(width) for text in texts]

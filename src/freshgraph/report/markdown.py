"""The report as a pull request comment: facts first, the long lists folded."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from freshgraph.impact.model import Affected, Broken, Changed, Dependency, Report, SelectedTest
from freshgraph.report import mermaid, words
from freshgraph.report.markup import block, code, fold, link, prose, table
from freshgraph.report.options import Links, Options, fit, size
from freshgraph.text import count, one_line

T = TypeVar("T")

_OPEN_ROWS = 10  # the rest of a list that is not folded goes into a fold
_ROWS_FOR_GRAPH = 5  # under a tight limit, rows are worth more than the picture
_COMMAND_ROW = 100  # characters of a test command that count as a row


def render(report: Report, options: Options) -> str:
    writer = _Writer(report, options.links)
    lists = [len(value) for value in vars(report).values() if isinstance(value, list)]
    commands = sum(len(words.command(argv)) + 1 for argv in report.test_commands)
    most = max(*lists, _ROWS_FOR_GRAPH, commands // _COMMAND_ROW + 1)
    if text := fit(writer.text, most, options.limit):
        return text
    fallbacks = f"{writer.headline()}\n\nThe details were left out.\n", "Report left out.\n", "\n"
    return next(text for text in fallbacks if size(text) <= (options.limit or 1))


class _Writer:
    def __init__(self, report: Report, links: Links) -> None:
        self.report, self.links = report, links
        self.changes, self.test_changes = words.changes(report)
        self.users = words.by_depth(report.affected)
        self.lines = {words.key(row.path, row.name): row.line for row in reversed(self.users)}
        self.diagram = mermaid.diagram(report)
        self.rows = 0
        self.left_out: list[str] = []

    def text(self, rows: int) -> str:
        self.rows, self.left_out = rows, []
        report = self.report
        blocks = [
            self.headline(),
            *self.open_list(self.take(report.broken, "break"), self.broken, "broken"),
            *self.open_list(self.take(report.suspect, "probable break"), self.suspect, "probable"),
            *self.open_list(self.take(self.changes, "changed symbol"), self.changed, "changed"),
            *self.open_list(self.take(report.cycles, "import cycle"), self.cycles, "cycles"),
            *self.open_list(
                self.take(report.dependencies, "new dependency", "new dependencies"),
                self.dependencies,
                "dependencies",
            ),
            *(f"**Note** {prose(note)}" for note in self.take(report.notes, "note")),
            self.graph(),
            self.affected(),
            self.tests(),
            self.changed_tests(),
            self.owners(),
            self.unknown(),
            self.footer(),
        ]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def take(self, rows: Sequence[T], noun: str, plural: str = "") -> Sequence[T]:
        if len(rows) > self.rows:
            self.left_out.append(count(len(rows) - self.rows, noun, plural))
        return rows[: self.rows]

    def open_list(
        self, rows: Sequence[T], write: Callable[[Sequence[T]], str], what: str
    ) -> list[str]:
        if not rows:
            return []
        rest = rows[_OPEN_ROWS:]
        folded = fold(f"{len(rest):,} more {what}", [write(rest)]) if rest else ""
        return [write(rows[:_OPEN_ROWS]), folded]

    def place(self, path: str, line: int = 0, text: str = "", *, cell: bool = True) -> str:
        text = text or (f"{path}:{line}" if line else path)
        return link(code(text, cell=cell), words.url(self.report, self.links, path, line))

    def headline(self) -> str:
        facts = words.headline(self.report)
        if alarms := words.alarms(self.report):
            return " · ".join([f"**{' · '.join(alarms)}**", *facts])
        return " · ".join([f"**{facts[0][0].upper()}{facts[0][1:]}**", *facts[1:]])

    def broken(self, rows: Sequence[Broken]) -> str:
        return _listed("Broken", list(map(self.break_line, rows)))

    def suspect(self, rows: Sequence[Broken]) -> str:
        return _listed("Probably broken", list(map(self.break_line, rows)))

    def break_line(self, row: Broken) -> str:
        place = self.place(row.path, row.line, cell=False)
        before, named, after = row.reason.partition(f" `{row.path}:{row.line}` ")
        if named:
            return f"{prose(before)} {place} {prose(after)}"
        return f"{place}: {prose(row.reason)}"

    def cycles(self, rows: Sequence[list[str]]) -> str:
        lines = [" → ".join(map(code, row[:_OPEN_ROWS])) + _plus(row, _OPEN_ROWS) for row in rows]
        return _listed("New import cycle", lines)

    def dependencies(self, rows: Sequence[Dependency]) -> str:
        lines = [
            f"{code(row.source + '/')} → {code(row.target + '/')}, "
            f"at {self.place(row.path, row.line, cell=False)}"
            for row in rows
        ]
        return _listed("New dependency", lines)

    def changed(self, rows: Sequence[Changed]) -> str:
        cells = [[self.symbol(row), _how(row), self.callers(row), self.tested(row)] for row in rows]
        if self.report.targets:
            return table(["Target", "Callers", "Tests"], [[row[0], *row[2:]] for row in cells])
        return table(["Changed", "How", "Callers not touched here", "Tests"], cells)

    def symbol(self, row: Changed) -> str:
        url = words.url(self.report, self.links, row.path, row.line, gone=row.change == "removed")
        if row.name in (words.MODULE, row.path):
            return link(code(row.path, cell=True), url)
        name = code(row.name, cell=True)
        return link(name, url) if url else f"{name} in {code(row.path, cell=True)}"

    def callers(self, row: Changed) -> str:
        callers = [words.split(caller) for caller in row.callers]
        if len(callers) > 3:
            return f"{len(callers):,} in {count(len({path for path, _ in callers}), 'file')}"
        return ", ".join(
            self.place(path, self.lines.get(words.key(path, name), 0), words.label(path, name))
            for path, name in callers
        )

    def tested(self, row: Changed) -> str:
        if not row.tests:
            return words.NO_TEST if words.wants_test(row) and not self.report.all_tests else ""
        first = row.tests[0]
        return self.place(first, text=words.file_name(first)) + _plus(row.tests, 1)

    def graph(self) -> str:
        diagram, hidden = self.diagram
        if diagram and self.rows < _ROWS_FOR_GRAPH:
            self.left_out.append("the graph")
        elif diagram:
            legend = "Arrows point at what is used; dotted ones are inferred or matched by name."
            legend += f" {hidden:,} more not drawn." if hidden else ""
            return fold("Graph", [block(diagram, "mermaid"), legend])
        return ""

    def affected(self) -> str:
        rows = [self.user(row) for row in self.take(self.users, "affected symbol")]
        summary = f"All affected ({len(self.users):,}), with the chain for each"
        return fold(summary, [table(["Affected", "Where", "Chain", "Evidence"], rows)])

    def user(self, row: Affected) -> list[str]:
        steps = [code(step, cell=True) for step in words.chain(row)]
        if len(steps) > _OPEN_ROWS:
            steps[_OPEN_ROWS - 1 : -1] = ["…"]
        name = code(words.label(row.path, row.name), cell=True)
        chain = f"{prose(row.relation, cell=True)} {' → '.join(steps)}"
        return [name, self.place(row.path, row.line), chain, row.evidence]

    def tests(self) -> str:
        report = self.report
        listed = [test for test in report.tests if test.likely or not report.all_tests]
        rows = [self.test(row) for row in self.take(listed, "test file")]
        command = "\n".join(one_line(words.command(argv)) for argv in report.test_commands)
        if len(command) > self.rows * _COMMAND_ROW:
            self.left_out.append("the test command")
            command = ""
        blocks = [
            f"Run all: {prose(report.all_tests)}" if report.all_tests else "",
            table(["Test file", "Run first", "Why"], rows),
            block(command, "sh") if command else "",
        ]
        extent = "all" if report.all_tests else count(len(report.tests), "file")
        return fold(f"Tests ({extent})", blocks)

    def test(self, row: SelectedTest) -> list[str]:
        return [self.place(row.path), "yes" if row.likely else "", prose(row.why, cell=True)]

    def changed_tests(self) -> str:
        rows = self.take(self.test_changes, "changed test")
        cells = [[self.symbol(row), _how(row)] for row in rows]
        return fold(f"Changed tests ({len(self.test_changes):,})", [table(["Test", "How"], cells)])

    def owners(self) -> str:
        lines = [
            f"- {code(row.owner)}: {', '.join(map(code, row.paths[:3]))}{_plus(row.paths, 3)}"
            for row in self.take(self.report.owners, "owner")
        ]
        return fold(f"Owners ({len(self.report.owners):,})", ["\n".join(lines)])

    def unknown(self) -> str:
        rows = self.take(self.report.unknown, "file not analysed", "files not analysed")
        lines = [f"- {code(row.path)}: {prose(row.reason)}" for row in rows]
        return fold(f"Not analysed ({count(len(self.report.unknown), 'file')})", ["\n".join(lines)])

    def footer(self) -> str:
        about = prose(f"freshgraph, {words.subject(self.report)}. {words.levels(self.report)}")
        if not self.left_out:
            return f"<sub>{about}</sub>"
        left_out = f"Left out to fit: {', '.join(self.left_out)}."
        return f"{left_out} `freshgraph affected --all` lists everything.\n\n<sub>{about}</sub>"


def _how(row: Changed) -> str:
    text = prose(words.how(row), cell=True)
    return f"{text} · **public API**" if row.breaks_api else text


def _plus(items: Sequence[str], shown: int) -> str:
    return f", +{len(items) - shown:,}" if len(items) > shown else ""


def _listed(title: str, lines: list[str]) -> str:
    if len(lines) == 1:
        return f"**{title}** {lines[0]}"
    return f"**{title}**\n\n" + "\n".join(f"- {line}" for line in lines)

"""The report as a pull request comment: what can hurt first, and a count for each long list.

With `everything`, as for a job summary, the lists are whole and folded.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from freshgraph.impact.model import (
    Affected,
    Broken,
    Changed,
    Dependency,
    EntryPoint,
    Report,
    SelectedTest,
    Upgrade,
)
from freshgraph.report import mermaid, reach, words
from freshgraph.report.labels import Labels
from freshgraph.report.markup import block, code, fold, link, prose, table
from freshgraph.report.options import Options, fit, size
from freshgraph.text import count, one_line

T = TypeVar("T")

COMMENT_BYTES = 15_000  # nobody reads a longer comment

_OPEN_ROWS = 10  # the rest of a list that is not folded goes into a fold
# How many rows a comment has for a list that can hurt, and for one that is only looked up.
_URGENT_ROWS, _OTHER_ROWS = 30, 5
_ROWS_FOR_GRAPH = 5  # under a tight limit, rows are worth more than the picture
_COMMAND_ROW = 100  # characters of a test command that count as a row


def render(report: Report, options: Options) -> str:
    writer = _Writer(report, options)
    if options.everything:
        lists = [len(value) for value in vars(report).values() if isinstance(value, list)]
        commands = sum(len(words.command(argv)) + 1 for argv in report.test_commands)
        most, limit = max(*lists, _ROWS_FOR_GRAPH, commands // _COMMAND_ROW + 1), options.limit
    else:
        most = _URGENT_ROWS
        limit = COMMENT_BYTES if options.limit is None else min(options.limit, COMMENT_BYTES)
    if text := fit(writer.text, most, limit):
        return text
    fallbacks = f"{writer.headline()}\n\nThe details were left out.\n", "Report left out.\n", "\n"
    return next(text for text in fallbacks if size(text) <= (limit or 1))


class _Writer:
    def __init__(self, report: Report, options: Options) -> None:
        self.report, self.links, self.everything = report, options.links, options.everything
        self.changes = words.changes(report)
        self.users = words.users(report)
        self.labels = Labels(report)
        self.lines = {words.key(row.path, row.name): row.line for row in reversed(self.users)}
        self.diagram = mermaid.diagram(report, self.labels, small=not self.everything)
        self.rows = 0
        self.left_out: list[str] = []

    def text(self, rows: int) -> str:
        self.rows, self.left_out = rows, []
        report = self.report
        blocks = [
            self.headline(),
            *self.open_list(self.take(report.broken, "break"), self.broken, "broken"),
            *self.open_list(self.take(report.suspect, "probable break"), self.suspect, "probable"),
            *(self.entry_points(*section) for section in reach.entry_points(report).items()),
            self.packages(),
            *self.upgrades(),
            *self.changed_code(),
            self.generated(),
            self.stale_mentions(),
            *self.open_list(self.take(report.cycles, "import cycle"), self.cycles, "cycles"),
            self.dependencies(self.few(words.new_imports(report), "new import")),
            self.unused(),
            *(f"**Note** {prose(note)}" for note in self.few(report.notes, "note")),
            self.graph(),
            self.affected(),
            self.entry_point_chains(),
            self.tests(),
            self.changed_tests(),
            self.owners(),
            self.blind(),
            self.unknown(),
            self.footer(),
        ]
        return "\n\n".join(filter(None, blocks)) + "\n"

    # Cutting lists

    def room(self, most: int) -> int:
        """How many rows of a list fit; in a comment, at `most` so many."""
        return self.rows if self.everything else min(most, self.rows)

    def take(self, rows: Sequence[T], noun: str, most: int = _URGENT_ROWS) -> Sequence[T]:
        """The rows that fit. The footer counts the others."""
        room = self.room(most)
        if len(rows) > room:
            self.left_out.append(count(len(rows) - room, noun))
        return rows[:room]

    def few(self, rows: Sequence[T], noun: str) -> Sequence[T]:
        return self.take(rows, noun, _OTHER_ROWS)

    def in_line(self, items: Sequence[str], most: int = _URGENT_ROWS) -> str:
        """Items with commas between, and a count of those that do not fit."""
        room = max(1, self.room(most))
        rest = f" and {len(items) - room:,} more" if len(items) > room else ""
        return ", ".join(items[:room]) + rest

    def open_list(
        self, rows: Sequence[T], write: Callable[[Sequence[T]], str], what: str
    ) -> list[str]:
        if not rows:
            return []
        rest = rows[_OPEN_ROWS:]
        folded = fold(f"{len(rest):,} more {what}", [write(rest)]) if rest else ""
        return [write(rows[:_OPEN_ROWS]), folded]

    def place(self, path: str, line: int = 0, text: str = "", *, cell: bool = False) -> str:
        text = text or (f"{path}:{line}" if line else path)
        return link(code(text, cell=cell), words.url(self.report, self.links, path, line))

    # What can hurt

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
        place = self.place(row.path, row.line)
        before, named, after = row.reason.partition(f" `{row.path}:{row.line}` ")
        if named:
            return f"{prose(before)} {place} {prose(after)}"
        return f"{place}: {prose(row.reason)}"

    def entry_points(self, title: str, rows: list[EntryPoint]) -> str:
        groups = list(reach.by_cause(rows).items())
        room = self.room(_OPEN_ROWS)
        lines = []
        for (change, cause), members in groups[:room]:
            reason = f"through {code(self.labels.of(*words.split(cause)))}" if cause else change
            # A whole application is reached by a change at its core, and a count says that best.
            most = _URGENT_ROWS if len(members) <= _URGENT_ROWS else _OTHER_ROWS
            labels = [self.entry_point(row, linked=len(members) <= _OTHER_ROWS) for row in members]
            lines.append(f"{reason}: {self.in_line(list(dict.fromkeys(labels)), most)}")
        if rest := sum(len(members) for _, members in groups[room:]):
            lines.append(f"{rest:,} more")
        return _listed(title, lines)

    def entry_point(self, row: EntryPoint, linked: bool) -> str:
        if not self.everything and (row.change == "affected" or not linked):
            return code(row.label)
        url = words.url(self.report, self.links, row.path, row.line, gone=row.change == "removed")
        return link(code(row.label), url)

    def packages(self) -> str:
        lines = [
            f"{how}: {self.in_line([code(row.name) for row in rows])}"
            for how, rows in reach.packages(self.report).items()
        ]
        return _listed("Packages", lines)

    def upgrades(self) -> list[str]:
        direct, indirect = reach.upgrades(self.report)
        if self.everything:
            direct, indirect = direct + indirect, []
        blocks = self.open_list(self.take(direct, "upgrade"), self.upgrade_list, "dependencies")
        if indirect:
            names = self.in_line([code(row.name) for row in indirect], _OTHER_ROWS)
            blocks.append(f"{reach.ALSO_CHANGED}: {names}.")
        return blocks

    def upgrade_list(self, rows: Sequence[Upgrade]) -> str:
        lines = []
        for row in rows:
            clauses = filter(None, [reach.versions(row), reach.users(row)])
            lines.append(f"{code(row.name)} {prose(', '.join(clauses))}")
        return _listed("Dependencies", lines)

    # Changed symbols

    def changed_code(self) -> list[str]:
        rows = self.changes.code
        if self.everything:
            return self.open_list(self.take(rows, "changed symbol"), self.changed, "changed")
        first = [row for row in rows if not words.is_minor(row)] or rows
        first = first[: self.room(_OPEN_ROWS)]
        shown = set(map(id, first))
        rest = [row for row in rows if id(row) not in shown]
        return [self.changed(first), fold(f"{len(rest):,} more changed", [self.by_file(rest)])]

    def by_file(self, rows: list[Changed]) -> str:
        files: dict[str, dict[str, list[str]]] = {}
        for row in rows:
            names = files.setdefault(row.path, {}).setdefault(words.plainly(row), [])
            if row.name != words.MODULE:
                names.append(code(row.name))
        lines = []
        for path in self.take(list(files), "changed file", _OPEN_ROWS):
            parts = (f"{how} {self.in_line(names, 3)}" for how, names in files[path].items())
            lines.append(f"- {code(path)}: {'; '.join(map(str.strip, parts))}")
        return "\n".join(lines)

    def changed(self, rows: Sequence[Changed]) -> str:
        columns = {
            "Target" if self.report.targets else "Changed": [self.symbol(row) for row in rows],
            "How": [] if self.report.targets else [_how(row) for row in rows],
            words.callers_title(self.report): [self.callers(row) for row in rows],
            "Tests": [self.tested(row) for row in rows],
        }
        filled = {title: cells for title, cells in columns.items() if any(cells)}
        return table(list(filled), [list(row) for row in zip(*filled.values(), strict=True)])

    def symbol(self, row: Changed) -> str:
        url = words.url(self.report, self.links, row.path, row.line, gone=row.change == "removed")
        if row.name in (words.MODULE, row.path):
            return link(code(row.path, cell=True), url)
        if url:
            return link(code(self.labels.of(row.path, row.name), cell=True), url)
        return f"{code(row.name, cell=True)} in {code(row.path, cell=True)}"

    def callers(self, row: Changed) -> str:
        callers = words.callers(self.report, row)
        if len(callers) > 3:
            return f"{len(callers):,} in {count(len({path for path, _ in callers}), 'file')}"
        if not self.everything:
            return ", ".join(code(self.labels.of(*caller), cell=True) for caller in callers)
        lines = (self.lines.get(words.key(*caller), 0) for caller in callers)
        return ", ".join(
            self.place(path, line, self.labels.of(path, name), cell=True)
            for (path, name), line in zip(callers, lines, strict=True)
        )

    def tested(self, row: Changed) -> str:
        if not row.tests:
            return words.NO_TEST if words.lacks_test(self.report, row) else ""
        first, name = row.tests[0], words.file_name(row.tests[0])
        shown = self.place(first, 0, name, cell=True) if self.everything else code(name, cell=True)
        return shown + _plus(row.tests, 1)

    def generated(self) -> str:
        rows = self.changes.generated
        if not rows:
            return ""
        sentence = prose(words.generated(rows))
        if not self.everything:
            return f"**Generated or vendored** {sentence}"
        cells = [[self.symbol(row), _how(row)] for row in self.take(rows, "generated symbol")]
        return fold("Generated or vendored", [sentence, table(["Changed", "How"], cells)])

    def stale_mentions(self) -> str:
        places = [
            f"{code(words.split(row.via[0])[1])} at {self.place(row.path, row.line)}"
            for row in words.stale_mentions(self.report)
        ]
        return f"**Gone, but still documented** {self.in_line(places, 3)}" if places else ""

    def cycles(self, rows: Sequence[list[str]]) -> str:
        lines = [" → ".join(map(code, row[:_OPEN_ROWS])) + _plus(row, _OPEN_ROWS) for row in rows]
        return _listed("New import cycle", lines)

    def dependencies(self, rows: Sequence[Dependency]) -> str:
        lines = [
            f"{code(row.source + '/')} → {code(row.target + '/')}, "
            f"at {self.place(row.path, row.line)}"
            for row in rows
        ]
        return _listed("New import between folders", lines)

    def unused(self) -> str:
        names = [self.place(row.path, row.line, row.name) for row in self.report.unused]
        return f"**No longer used** {self.in_line(names, _OTHER_ROWS)}" if names else ""

    # Folds

    def graph(self) -> str:
        diagram, hidden = self.diagram
        if diagram and self.rows < _ROWS_FOR_GRAPH:
            self.left_out.append("the graph")
        elif diagram:
            legend = "Arrows point at what is used"
            legend += "; dotted ones are inferred or matched by name." if "-.->" in diagram else "."
            legend += f" {hidden:,} more not drawn." if hidden else ""
            return fold("Graph", [block(diagram, "mermaid"), legend])
        return ""

    def affected(self) -> str:
        lines = [self.user(row) for row in self.few(self.users, "affected symbol")]
        return fold(f"Affected ({len(self.users):,})", ["\n".join(lines)])

    def user(self, row: Affected) -> str:
        label = self.labels.of(row.path, row.name)
        if url := words.url(self.report, self.links, row.path, row.line):
            name = link(code(label), url)
        else:
            name = f"{code(words.label(row.path, row.name))} at {self.place(row.path, row.line)}"
        return f"- {name} {prose(row.relation)} {self.chain(row.via)}{words.doubt(row)}"

    def chain(self, via: list[str]) -> str:
        steps = [code(step) for step in self.labels.chain(via)]
        if len(steps) > _OPEN_ROWS:
            steps[_OPEN_ROWS - 1 : -1] = ["…"]
        return " → ".join(steps)

    def entry_point_chains(self) -> str:
        rows = [row for row in self.report.entry_points if row.via and self.everything]
        lines = [
            f"- {code(row.label)} runs {self.chain(row.via)}" for row in self.take(rows, "chain")
        ]
        return fold(f"The chain to each entry point ({len(rows):,})", ["\n".join(lines)])

    def tests(self) -> str:
        report = self.report
        is_whole = self.everything or len(report.tests) <= _OTHER_ROWS
        listed = [t for t in report.tests if t.likely or (is_whole and not report.all_tests)]
        room = self.room(_OTHER_ROWS)
        shown = listed[:room]
        command = "\n".join(one_line(words.command(argv)) for argv in report.test_commands)
        if len(command) > room * _COMMAND_ROW:
            command = "freshgraph tests --run"
        blocks = [
            f"Run all: {prose(report.all_tests)}" if report.all_tests else "",
            "\n".join(self.test(row) for row in shown),
            words.safe_rest(report, len(shown)),
            block(command, "sh") if command else "",
        ]
        extent = "all" if report.all_tests else count(len(report.tests), "file")
        return fold(f"Tests ({extent})", blocks)

    def test(self, row: SelectedTest) -> str:
        path = self.place(row.path) if self.everything else code(row.path)
        return f"- {f'**{path}**' if row.likely else path}: {prose(row.why)}"

    def changed_tests(self) -> str:
        rows = self.changes.tests
        if self.everything:
            cells = [[self.symbol(row), _how(row)] for row in self.take(rows, "changed test")]
            listing = table(["Test", "How"], cells)
        else:
            files = self.few(list(words.by_file(rows).items()), "changed test file")
            listing = "\n".join(f"- {code(path)}: {tally}" for path, tally in files)
        return fold(f"Changed tests ({len(rows):,})", [listing])

    def owners(self) -> str:
        lines = [
            f"- {code(row.owner)}: {', '.join(map(code, row.paths[:3]))}{_plus(row.paths, 3)}"
            for row in self.take(self.report.owners, "owner", _OPEN_ROWS)
        ]
        return fold(f"Owners ({len(self.report.owners):,})", ["\n".join(lines)])

    def blind(self) -> str:
        reasons = list(words.blind_spots(self.report).items())
        lines = []
        for reason, rows in self.few(reasons, "blind spot"):
            places = [code(f"{row.path}:{row.line}") for row in rows]
            lines.append(f"- {self.in_line(places, 2)}: {prose(reason)}")
        return fold(f"Not followed ({count(len(self.report.blind), 'line')})", ["\n".join(lines)])

    def unknown(self) -> str:
        reasons: dict[str, list[str]] = {}
        for row in self.report.unknown:
            reasons.setdefault(row.reason, []).append(code(row.path))
        lines = [
            f"- {self.in_line(paths, _OTHER_ROWS)}: {prose(reason)}"
            for reason, paths in self.take(list(reasons.items()), "reason", _OPEN_ROWS)
        ]
        return fold(f"Not analysed ({count(len(self.report.unknown), 'file')})", ["\n".join(lines)])

    def footer(self) -> str:
        about = prose(f"freshgraph, {words.subject(self.report)}. {words.levels(self.report)}")
        if self.left_out:
            about += f" Left out: {', '.join(self.left_out)}."
            about += " `freshgraph affected --all` lists everything."
        return f"<sub>{about}</sub>"


def _how(row: Changed) -> str:
    how = words.how(row)
    if row.kind == "import" and row.how and row.change in ("added", "removed"):
        how = f"{row.change}: import {how}"
    text = prose(how, cell=True)
    if row.breaks_api:
        return f"{text} · **public API**"
    return f"{text} · public" if row.public and row.change == "added" else text


def _plus(items: Sequence[str], shown: int) -> str:
    return f", +{len(items) - shown:,}" if len(items) > shown else ""


def _listed(title: str, lines: list[str]) -> str:
    if len(lines) < 2:
        return "".join(f"**{title}** {line}" for line in lines)
    return f"**{title}**\n\n" + "\n".join(f"- {line}" for line in lines)

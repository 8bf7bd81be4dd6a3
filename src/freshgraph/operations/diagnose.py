"""Why something is off, and mending what is safe to mend."""

from dataclasses import dataclass
from typing import Annotated

from freshgraph.diagnose.model import Finding, Fix, State
from freshgraph.errors import Cancelled, FreshgraphError
from freshgraph.operations.base import Result, operation
from freshgraph.operations.core import sync_now
from freshgraph.text import count, one_line
from freshgraph.workspace import Workspace

_MOST_ITEMS = 1000
_MOST_DIFFERENCES_SHOWN = 20


@dataclass(frozen=True)
class Row:
    name: str
    state: State
    detail: str
    mend: str | None
    fixable: bool  # by --fix
    items: list[str]  # the files, ids or differences behind the detail

    def lines(self) -> list[str]:
        below = self.items[:_MOST_DIFFERENCES_SHOWN] if self.name == "exact" else []
        below += [self.mend] if self.mend and self._is_worth_a_line() else []
        state = "FAULT" if self.state == "fault" else self.state
        return [f"{state:<7}{self.name:<16}{self.detail}", *(f"{'':<23}{x}" for x in below)]

    def _is_worth_a_line(self) -> bool:
        """How to get an optional part that nobody asked for is left to --json."""
        return self.name == "hooks" or self.detail not in ("off", "not installed")


@dataclass(frozen=True)
class Diagnosis(Result):
    healthy: bool
    checks: list[Row]
    fixed: list[str]  # checks whose fault --fix cleared

    @property
    def exit_code(self) -> int:
        return int(not self.healthy)

    def text(self) -> str:
        faults = [row for row in self.checks if row.state == "fault"]
        verdict = [f"Fixed: {', '.join(self.fixed)}."] if self.fixed else []
        verdict += [f"{count(len(faults), 'fault')}." if faults else "No faults."]
        if fixable := [row.name for row in faults if row.fixable]:
            verdict += [f"--fix repairs: {', '.join(fixable)}."]
        table = [one_line(line) for row in self.checks for line in row.lines()]
        return "\n".join([*table, "", " ".join(verdict)])


@operation(writes=True)
def diagnose(
    ws: Workspace,
    fix: Annotated[bool, "Apply the fixes that lose nothing and touch no tracked file"] = False,
    deep: Annotated[bool, "Also compare with a clean Graphify build, which is slow"] = False,
) -> Diagnosis:
    """Check the graph, the store, the hooks and the tools, and name the mend of each fault."""
    from freshgraph.diagnose.table import examine

    findings = examine(ws, deep=deep)
    tried: set[Fix] = set()
    faulty = _faults(findings)
    # One mend can bring a fault to light that was hidden behind the first.
    while fix and (due := {each.fix for each in findings.values() if each.fix} - tried):
        for each in Fix:
            if each in due:
                _try(ws, each)
        tried |= due
        findings = examine(ws, deep=deep)
        faulty += _faults(findings)
    rows = [_row(name, finding, tried) for name, finding in findings.items()]
    fixed = [row.name for row in rows if row.name in faulty and row.state != "fault"]
    return Diagnosis(not _faults(findings), rows, fixed)


def _faults(findings: dict[str, Finding]) -> list[str]:
    return [name for name, finding in findings.items() if finding.state == "fault"]


def _row(name: str, found: Finding, tried: set[Fix]) -> Row:
    fixable = found.fix is not None and found.fix not in tried
    items = list(found.items[:_MOST_ITEMS])
    return Row(name, found.state, found.detail, found.mend or None, fixable, items)


def _try(ws: Workspace, fix: Fix) -> None:
    try:
        _apply(ws, fix)
    except Cancelled:
        raise
    except (FreshgraphError, OSError) as error:
        ws.progress(f"warning: a fix failed. {error}")


def _apply(ws: Workspace, fix: Fix) -> None:
    from freshgraph.hooks.install import install
    from freshgraph.operations.hints import hints_validate

    match fix:
        case Fix.RESET_STORE:
            ws.store.reset()
        case Fix.REBUILD:
            ws.store.clear()
            # Or else the file would pass for that of the new snapshot, which has the same key.
            ws.state.record_published(ws.state.published()._replace(key=""))
            _publish(ws)
        case Fix.HOOKS:
            for note in install(ws.repo, gate=ws.settings.block_broken):
                ws.progress(f"warning: {note}")
        case Fix.PUBLISH:
            _publish(ws)
        case Fix.HINTS:
            hints_validate(ws, fix=True)


def _publish(ws: Workspace) -> None:
    sync_now(ws, "HEAD" if ws.repo.resolve("HEAD") else "worktree", write_tracked=False)

"""The table of checks."""

from collections.abc import Callable
from typing import NamedTuple

from freshgraph.diagnose import deep, graph, tools
from freshgraph.diagnose.model import Finding, Unchecked
from freshgraph.diagnose.subject import Subject
from freshgraph.errors import Cancelled, FreshgraphError, from_os_error
from freshgraph.workspace import Workspace


class Check(NamedTuple):
    name: str
    run: Callable[[Subject], Finding]
    needs: tuple[str, ...] = ()  # earlier checks, whose faults would only be repeated here


_BUILDS = ("settings", "store")
CHECKS = (
    Check("settings", graph.settings),
    Check("engine", graph.pinned_engine),
    Check("store", graph.store),
    Check("graph", graph.graph_file),
    Check("ids", graph.ids),
    Check("freshness", graph.freshness, _BUILDS),
    Check("refresh", graph.last_refresh),
    Check("semantic", graph.semantic_layer),
    Check("left-out", graph.left_out, _BUILDS),
    Check("grammars", graph.grammars, _BUILDS),
    Check("hooks", tools.hooks),
    Check("graphify-hooks", tools.graphify_hooks),
    Check("own-graphify", tools.own_graphify),
    Check("hints", tools.hint_files, _BUILDS),
    Check("pi", tools.pi),
    Check("gitnexus", tools.gitnexus),
    Check("agy", tools.agy),
)
DEEP = Check("exact", deep.exactness, _BUILDS)

_UNCHECKED = Finding("note", "not checked, for the fault above")


def examine(ws: Workspace, *, deep: bool) -> dict[str, Finding]:
    subject = Subject(ws)
    findings: dict[str, Finding] = {}
    for check in (*CHECKS, DEEP) if deep else CHECKS:
        blocked = any(findings[name].state == "fault" for name in check.needs)
        findings[check.name] = _UNCHECKED if blocked else _attempt(check, subject)
    return findings


def _attempt(check: Check, subject: Subject) -> Finding:
    """What stops a check is its finding, so that the others still run."""
    try:
        return check.run(subject)
    except Unchecked:
        return _UNCHECKED
    except Cancelled:
        raise
    except (FreshgraphError, OSError) as error:
        fault = from_os_error(error) if isinstance(error, OSError) else error
        return Finding("fault", fault.cause, fault.mend)

"""Checks of the hooks, and of the optional parts. One that is absent is a note, not a fault."""

from freshgraph import hints
from freshgraph.companions import gitnexus_index, locate
from freshgraph.diagnose.model import Finding, Fix, ok, run
from freshgraph.diagnose.subject import Subject
from freshgraph.engine.installed.probe import probe
from freshgraph.hooks.graphify_hooks import find as find_graphify_hooks
from freshgraph.hooks.health import INIT, health
from freshgraph.pi import install as pi_install
from freshgraph.text import count, some


def hooks(subject: Subject) -> Finding:
    state = health(subject.ws.repo)
    advice = run(state.fix) if state.fix else ""
    if state.is_fault:
        return Finding("fault", state.text, advice, Fix.HOOKS if state.fix == INIT else None)
    if state.fix or state.is_off:
        return Finding("note", state.text, advice)
    return ok(state.text)


def graphify_hooks(subject: Subject) -> Finding:
    if not (found := find_graphify_hooks(subject.ws.repo)):
        return ok("none")
    detail = f"they rewrite graph.json behind ours: {some([path.name for path in found])}"
    no_hooks = "" if health(subject.ws.repo).installed else " --no-hooks"
    mend = run(f"freshgraph init{no_hooks} --remove-graphify-hooks")
    return Finding("fault", detail, mend, items=tuple(map(str, found)))


def own_graphify(subject: Subject) -> Finding:
    """The user's, which holds their model extras. Ours stands in for it, so none is a fault."""
    theirs = probe()
    if theirs.problem:
        detail = "not installed" if theirs.state == "missing" else theirs.problem
        return Finding("note", detail, run(theirs.mend) if theirs.mend else "")
    return ok(f"{theirs.version} at {theirs.path}")


def hint_files(subject: Subject) -> Finding:
    if (mode := hints.mode(subject.ws)) == "off":
        return Finding("note", "off", run("freshgraph hints init"))
    if not (problems := hints.check(subject.ws)):
        return ok(f"{mode}, and current")
    items = tuple(f"{problem.path} ({problem.kind})" for problem in problems)
    detail = f"{count(len(items), 'problem')}: {some(items, 3)}"
    fix = Fix.HINTS if mode == "local" else None
    return Finding("fault", detail, run("freshgraph hints validate --fix"), fix, items)


def pi(subject: Subject) -> Finding:
    found = pi_install.health(subject.ws.root)
    return Finding(found.state, found.detail, found.mend)


def gitnexus(subject: Subject) -> Finding:
    ws, mend = subject.ws, run("freshgraph gitnexus index")
    choice, index = gitnexus_index.following(ws), gitnexus_index.find(ws)
    if choice.error:
        return Finding("fault", gitnexus_index.summary(ws), mend)
    try:
        locate.gitnexus()
    except locate.Missing as missing:
        return Finding("note", "not installed", missing.mend)
    if index and index.commit == ws.repo.resolve("HEAD"):
        return ok(gitnexus_index.summary(ws))
    return Finding("note", gitnexus_index.summary(ws) if index else "no index", mend)


def agy(subject: Subject) -> Finding:
    try:
        return ok(str(locate.agy()))
    except locate.Missing as missing:
        return Finding("note", "not installed", missing.mend)

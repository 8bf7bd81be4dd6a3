"""The first promise, put to the test: our graph against a clean build."""

import json
from collections import Counter

from freshgraph.diagnose.model import Finding, Fix, ok, run
from freshgraph.diagnose.subject import Subject
from freshgraph.engine import builder
from freshgraph.engine.reference import clean_build
from freshgraph.git.tree import Tree
from freshgraph.graph import Build, Json, canonical, line_of, source_of
from freshgraph.refresh.publish import is_ours
from freshgraph.refresh.semantic import is_semantic, links_of, nodes_of
from freshgraph.store.snapshot import Snapshot
from freshgraph.text import count


def exactness(subject: Subject) -> Finding:
    """HEAD's snapshot, the working tree's if that is published, and `graph.json` itself."""
    ws = subject.ws
    published = ws.state.published().key if is_ours(ws) else ""
    trees = {ws.key(subject.head): subject.head}
    if published == ws.key(subject.worktree):
        trees.setdefault(published, subject.worktree)
    for key, tree in trees.items():
        snapshot = ws.snapshot(tree)
        clean, how = _clean(subject, tree, snapshot)
        what = f"{'imported ' * snapshot.imported}snapshot of {_name(tree)}"
        ours = {f"the {what}": _of_build(snapshot.whole())}
        if key == published:
            ours["graph.json"] = _of_graph(subject.graph)
        for name, lines in ours.items():
            if found := _differences(lines, clean):
                detail = f"{name} has {count(len(found), 'difference')} from {how}"
                mend = run("freshgraph diagnose --deep --fix")
                return Finding("fault", detail, mend, Fix.REBUILD, tuple(found))
    return ok(f"{' and '.join(map(_name, trees.values()))}: the same as {how}")


def _name(tree: Tree) -> str:
    return "HEAD" if tree.commit else "the working tree"


def _clean(subject: Subject, tree: Tree, snapshot: Snapshot) -> tuple[Counter[str], str]:
    ws = subject.ws
    given, support = ws.engine_input(tree)
    # Graphify's command cannot be told to see a file and yet give it no nodes.
    if support or any("grammar" not in why for why in snapshot.left_out.values()):
        memo = ws.store.memo
        plain = builder.build(given, support=support, memo=memo, progress=ws.progress, plain=True)
        return _of_build(plain), "a clean build through Graphify's library"
    ws.progress(f"Running `graphify update` on a fresh checkout of {_name(tree)}")
    return _of_graph(clean_build(given)), "a clean `graphify update`"


def _of_build(build: Build) -> Counter[str]:
    return Counter(line for shard in build.shards for line in (*shard.nodes, *shard.links))


def _of_graph(graph: Json) -> Counter[str]:
    items = (*nodes_of(graph), *links_of(graph))
    return Counter(canonical(item) for item in items if not is_semantic(item))


def _differences(ours: Counter[str], clean: Counter[str]) -> list[str]:
    extra, lacking = _by_name(ours - clean), _by_name(clean - ours)
    found = []
    for name in sorted(extra.keys() | lacking.keys()):
        have, want = extra.get(name), lacking.get(name)
        if have and want:
            keys = sorted(key for key in have | want if have.get(key) != want.get(key))
            found.append(f"wrong {name}: {', '.join(keys) or 'repeated'}")
        else:
            item = have or want or {}
            place = f" at {source_of(item)}:{line_of(item)}" if source_of(item) else ""
            found.append(f"{'extra' if have else 'missing'} {name}{place}")
    return found


def _by_name(lines: Counter[str]) -> dict[str, Json]:
    def name(item: Json) -> str:
        if "target" in item:
            return f"edge {item.get('source')} -{item.get('relation')}-> {item['target']}"
        return f"node {item.get('id')}"

    return {name(item): item for item in map(json.loads, lines)}

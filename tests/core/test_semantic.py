import json
import shutil
import sys

import pytest

from freshgraph.refresh.semantic_import import overlay
from tests.support.repos import BASIC, Repository
from tests.support.semantic import IDEA, LINK, assert_enriched, enrich, node, write_graph

EDITED = {"a.py": "def f():\n    return 2\n"}
GRAPH = "graphify-out/graph.json"


@pytest.fixture
def rich(repo, cli):
    cli(repo, "sync")
    enrich(repo)
    cli(repo, "sync")
    return repo


def layer(repo):
    return repo.root / ".git/freshgraph/keep/semantic.json"


def test_it_outlives_the_store_and_the_output_folder(rich, cli, own_store):
    before = (rich.root / GRAPH).read_bytes()
    cli(rich, "gc", "--all")
    shutil.rmtree(rich.root / "graphify-out")
    cli(rich, "sync")
    assert_enriched(rich)
    assert (rich.root / GRAPH).read_bytes() == before
    cli(rich, "check")


def test_a_node_is_flagged_hidden_and_brought_back_with_its_file(rich, cli):
    rich.write(EDITED)
    cli(rich, "sync")
    assert node(rich, "idea")["source_changed"] is True
    write_graph(rich, rich.graph())  # another program rewrites the file
    rich.write({"a.py": None})
    cli(rich, "sync")
    graph = rich.graph()
    assert (node(rich, "idea"), LINK in graph["links"], graph["hyperedges"]) == (None, False, [])
    rich.write(BASIC)
    cli(rich, "sync")
    assert_enriched(rich)
    assert "source_changed" not in node(rich, "idea")


def test_a_label_follows_its_members_and_new_neighbours_join_it(rich, cli):
    more = {f"aa{n}.py": "".join(f"def x{m}(): ...\n" for m in range(6)) for n in range(3)}
    rich.write({**more, "test_c.py": BASIC["test_c.py"] + "def test_d(): ...\n"})
    cli(rich, "sync")
    assert_enriched(rich)
    named = {n["id"] for n in rich.graph()["nodes"] if n["community_name"] == "Odd one out"}
    assert named == {"test_c", "test_c_test_c", "test_c_test_d"}


def test_a_new_reading_of_a_changed_file_retires_the_old_one(rich, cli):
    rich.write(EDITED)
    graph = rich.graph()
    graph["nodes"] = [n for n in graph["nodes"] if n["id"] != "idea"] + [{**IDEA, "id": "newer"}]
    write_graph(rich, graph)
    cli(rich, "sync")
    assert (node(rich, "idea"), node(rich, "newer").get("source_changed")) == (None, None)
    assert json.loads(layer(rich).read_text())["retired"] == [IDEA]


def test_older_graphs_and_sources_that_git_does_not_see(repo, cli):
    cli(repo, "sync")
    repo.write({".git/info/exclude": "paper.pdf\n", "paper.pdf": "x"})
    sources = ["paper.pdf", "https://example.invalid/x", str(repo.root / "b.py"), "gone.md"]
    nodes = [{"id": f"n{i}", "label": f"N{i}", "source_file": s} for i, s in enumerate(sources)]
    nodes += [
        {"id": "old_ast", "source_file": "a.py", "source_location": "L12"},
        {"id": "stub", "external": True},
        "junk",
    ]
    write_graph(repo, {"nodes": nodes, "edges": [{"source": "n0", "target": "n1"}]})
    cli(repo, "sync")
    kept = [name for name in ("n0", "n1", "n2", "n3", "old_ast", "stub") if node(repo, name)]
    assert (kept, node(repo, "n2")["source_file"]) == (["n0", "n1", "n2"], "b.py")
    assert {"source": "n0", "target": "n1"} in repo.graph()["links"]


def test_reads_and_other_worktrees_see_it_before_any_publish(repo, cli, tmp_path):
    cli(repo, "sync")
    enrich(repo)
    with repo.workspace() as ws:
        assert overlay(ws, ws.snapshot(ws.worktree())).nodes == [IDEA]
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    cli(tmp_path / "linked", "sync")
    assert_enriched(Repository(tmp_path / "linked"))


def test_a_tracked_graph_gives_the_same_bytes_in_a_clone(rich, cli, tmp_path):
    rich.write(EDITED)
    cli(rich, "sync")
    rich.git("add", "-f", GRAPH)
    rich.commit()
    clone = rich.clone(tmp_path / "clone")
    cli(clone, "check")
    cli(clone, "sync")
    assert clone.git("status", "--porcelain") == ""
    assert_enriched(clone)


def test_both_sides_of_a_conflict_are_taken_in(repo, cli):
    cli(repo, "sync")
    repo.git("add", "-f", GRAPH)
    repo.commit()
    for name in ("ours", "theirs"):
        repo.git("switch", "-qc", name, "main")
        graph = repo.graph()
        graph["nodes"].append({**IDEA, "id": name})
        write_graph(repo, graph)
        repo.commit()
    assert "CONFLICT" in repo.git("merge", "ours", check=False)
    assert "a copy is kept" in cli(repo, "sync").err
    assert node(repo, "ours") and node(repo, "theirs")


@pytest.mark.parametrize(
    "damage", [b"", b'{"version": 1, "nodes": [', b"[]", b'{"version": 1, "nodes": 3}']
)
def test_a_damaged_layer_comes_back_from_its_copy(rich, cli, damage):
    layer(rich).write_bytes(damage)
    shutil.rmtree(rich.root / "graphify-out")
    cli(rich, "sync")
    assert_enriched(rich)
    assert json.loads(layer(rich).read_text())["nodes"] == {"idea": IDEA}


def test_with_both_copies_damaged_the_published_graph_restores_it(rich, cli):
    for file in layer(rich).parent.iterdir():
        file.write_text("garbage")
    cli(rich, "sync")
    assert_enriched(rich)


def test_a_newer_layer_is_left_alone(rich, cli):
    layer(rich).write_text('{"version": 2}')
    assert "Upgrade freshgraph" in cli(rich, "sync", code=2).err
    assert layer(rich).read_text() == '{"version": 2}'


def test_graphify_works_on_what_we_publish(rich, cli):
    def graphify(*args):
        return rich.run(sys.executable, "-m", "graphify", *args).stdout

    assert "g()" in graphify("query", "test_g")
    assert "The answer" in graphify("explain", "g()")
    rich.write({"new.py": "def new(): ...\n"})
    graphify("update", ".")
    assert {"new()", "The answer"} <= rich.labels()
    assert cli(rich, "check", "--json", code=1).json["differs"] == ["new.py"]
    cli(rich, "sync", "--rev", "HEAD")
    assert_enriched(rich)
    assert list(json.loads(layer(rich).read_text())["labels"]) == ["Odd one out"]


def test_graphifys_mcp_server_follows_what_we_publish(repo, cli):
    import anyio
    from mcp import ClientSession, StdioServerParameters, stdio_client

    async def ask():
        arguments = ["-m", "graphify.serve", str(repo.root / GRAPH)]
        server = StdioServerParameters(command=sys.executable, args=arguments, cwd=repo.root)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            first = await session.call_tool("get_neighbors", {"label": "f()"})
            repo.write({"new.py": "def new(): ...\n"})
            cli(repo, "sync")
            second = await session.call_tool("get_node", {"label": "new()"})
        return first.content[0].text, second.content[0].text

    cli(repo, "sync")
    first, second = anyio.run(ask)
    assert ("g()" in first, "new.py" in second) == (True, True)

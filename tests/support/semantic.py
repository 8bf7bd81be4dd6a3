"""Model-made items, written to `graph.json` as Graphify's semantic extraction leaves them."""

import json

IDEA = {
    "id": "idea",
    "label": "The answer",
    "file_type": "concept",
    "source_file": "a.py",
    "source_location": None,
    "_origin": "semantic",
}
LINK = {
    "source": "idea",
    "target": "b_g",
    "relation": "explains",
    "confidence": "INFERRED",
    "source_file": "a.py",
    "_origin": "semantic",
}
HYPEREDGE = {"id": "trio", "label": "Trio", "nodes": ["idea", "a_f", "b_g"], "_origin": "semantic"}


def write_graph(repo, graph):
    (repo.root / "graphify-out/graph.json").write_text(json.dumps(graph))


def enrich(repo):
    """Add a node, an edge, a hyperedge, and a label for the community of `test_c`."""
    graph = repo.graph()
    number = node(repo, "test_c")["community"]
    graph["nodes"].append({**IDEA, "community": node(repo, "a_f")["community"]})
    graph["links"].append(LINK)
    graph["hyperedges"].append(HYPEREDGE)
    write_graph(repo, graph)
    repo.write({"graphify-out/.graphify_labels.json": json.dumps({number: "Odd one out"})})


def node(repo, node_id):
    return next((each for each in repo.graph()["nodes"] if each["id"] == node_id), None)


def assert_enriched(repo):
    graph, labelled = repo.graph(), node(repo, "test_c")
    assert node(repo, "idea").items() >= IDEA.items()
    assert any(link.items() >= LINK.items() for link in graph["links"])
    assert HYPEREDGE in graph["hyperedges"]
    assert labelled["community_name"] == "Odd one out"
    labels = json.loads((repo.root / "graphify-out/.graphify_labels.json").read_text())
    assert labels == {str(labelled["community"]): "Odd one out"}

import random
from collections import Counter
from itertools import combinations

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.engine.communities import communities


def test_cliques_are_found_and_named_after_their_hubs():
    labels = {node: f"{node.upper()}()" for node in "abcdxyz"} | {"alone": "()"}
    edges = [*combinations("abcd", 2), *combinations("xyz", 2), ("c", "y")]
    found, names = communities(labels, edges)
    assert found == {**dict.fromkeys("abcd", 0), **dict.fromkeys("xyz", 1), "alone": 2}
    assert names == ["C", "Y", "Community 2"]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30))), st.randoms())
def test_order_and_direction_do_not_matter(pairs, rng):
    labels = {str(number): str(number) for number in range(31)}
    edges = [(str(a), str(b)) for a, b in pairs]
    shuffled = [edge[::-1] for edge in rng.sample(edges, len(edges))]
    found = communities(labels, edges)
    assert found == communities(dict(reversed(labels.items())), shuffled)
    sizes = Counter(found[0].values())
    assert [sizes[number] for number in range(len(sizes))] == sorted(sizes.values(), reverse=True)


def test_modularity_is_near_that_of_graphify():
    from graphify.cluster import cluster

    rng = random.Random(1)
    sizes = [rng.randrange(5, 90) for _ in range(25)]
    graph = nx.relabel_nodes(nx.Graph(nx.random_partition_graph(sizes, 0.07, 0.0006, seed=1)), str)
    found, names = communities({node: node for node in graph}, graph.edges)
    ours = [{node for node in graph if found[node] == number} for number in range(len(names))]
    theirs = cluster(graph).values()
    assert nx.community.modularity(graph, ours) > 0.9 * nx.community.modularity(graph, theirs)

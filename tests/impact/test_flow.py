from hypothesis import given, settings
from hypothesis import strategies as st

from freshgraph.selection.reachability import ReachabilitySolver

NODES = st.integers(0, 14).map(lambda number: ("a.py", str(number)))


def alone(start, edges, gates):
    found = set(start)
    while True:
        more = {end for source, end in edges if source in found}
        more |= {end for one, other, end in gates if {one, other} <= found}
        if more <= found:
            return found
        found |= more


@settings(max_examples=300)
@given(
    st.lists(st.sets(NODES, min_size=1, max_size=2), min_size=1, max_size=4),
    st.lists(st.tuples(NODES, NODES), max_size=20),
    st.lists(st.tuples(NODES, NODES, NODES), max_size=20),
)
def test_all_roots_at_once_reach_what_each_does_alone(roots, edges, gates):
    expanded = []

    def expand(node):
        expanded.append(node)
        for edge in edges:
            if edge[0] == node:
                flow.edge(*edge)
        for gate in gates:
            if gate[0] == node:
                flow.gate(*gate)

    flow = ReachabilitySolver(expand)
    for bit, start in enumerate(roots):
        for node in start:
            flow.mark(node, 1 << bit)
    masks = flow.solve()
    for bit, start in enumerate(roots):
        assert {node for node in masks if masks[node] >> bit & 1} == alone(start, edges, gates)
    assert len(expanded) == len(set(expanded))

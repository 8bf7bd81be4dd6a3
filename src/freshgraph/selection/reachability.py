"""What each of many roots can reach, as one bit-vector dataflow problem.

A root is a bit. An edge passes a node's bits on, a gate passes on those that two nodes share, and
sweeps in reverse postorder repeat until nothing changes.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from freshgraph.languages.nodes import Node


class ReachabilitySolver:
    """`expand` is called once for each node that some root may reach, and adds its edges.

    A large tree has millions of edges, so inside, a node is a number.
    """

    def __init__(self, expand: Callable[[Node], None]) -> None:
        self._expand = expand
        self._numbers: dict[Node, int] = {}
        self._nodes: list[Node] = []
        self._edges: list[list[int]] = []
        self._gates: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._roots: dict[int, int] = defaultdict(int)
        self._reached = bytearray()
        self._pending: list[int] = []

    def edge(self, source: Node, target: Node) -> None:
        start, end = self._number(source), self._number(target)
        self._edges[start].append(end)
        if self._reached[start]:
            self._reach(end)

    def gate(self, first: Node, second: Node, target: Node) -> None:
        """A root reaches `target` when it reaches both of the others."""
        one, other, end = self._number(first), self._number(second), self._number(target)
        self._gates[one].append((other, end))
        self._gates[other].append((one, end))
        if self._reached[one] and self._reached[other]:
            self._reach(end)

    def mark(self, node: Node, mask: int) -> None:
        """Start the roots of a mask at a node."""
        self._roots[self._number(node)] |= mask
        self._reach(self._number(node))

    def may_reach(self, node: Node) -> bool:
        self._explore()
        return bool(self._reached[self._number(node)])

    def beyond(self, starts: Iterable[Node], stop: Callable[[Node], bool]) -> set[Node]:
        """After `solve`: what some nodes reach without passing one where `stop` holds."""
        reached = set(map(self._number, starts))
        pending = list(reached)
        while pending:
            node = pending.pop()
            gated = (target for other, target in self._gates.get(node, ()) if other in reached)
            for target in (*self._edges[node], *gated):
                if target not in reached and not stop(self._nodes[target]):
                    reached.add(target)
                    pending.append(target)
        return {self._nodes[number] for number in reached}

    def solve(self) -> dict[Node, int]:
        """For each node that is reached, the mask of the roots that reach it."""
        self._explore()
        masks, stale = [0] * len(self._nodes), bytearray(len(self._nodes))
        for node, mask in self._roots.items():
            masks[node], stale[node] = mask, True

        def add(target: int, mask: int) -> None:
            if (new := masks[target] | mask) != masks[target]:
                masks[target], stale[target] = mask if new == mask else new, True

        order = self._order()
        while any(stale):
            for node in filter(stale.__getitem__, order):
                mask, stale[node] = masks[node], False
                for target in self._edges[node]:
                    if masks[target] is not mask:
                        add(target, mask)
                for other, target in self._gates.get(node, ()):
                    both = mask & masks[other]
                    add(target, mask if both == mask else both)
        return {node: mask for node, mask in zip(self._nodes, masks, strict=True) if mask}

    def _number(self, node: Node) -> int:
        number = self._numbers.get(node)
        if number is None:
            number = self._numbers[node] = len(self._nodes)
            self._nodes.append(node)
            self._edges.append([])
            self._reached.append(False)
        return number

    def _reach(self, node: int) -> None:
        if not self._reached[node]:
            self._reached[node] = True
            self._pending.append(node)

    def _explore(self) -> None:
        """Expand what all the roots reach together. No single root can reach more."""
        while self._pending:
            node = self._pending.pop()
            self._expand(self._nodes[node])
            self._edges[node] = list(dict.fromkeys(self._edges[node]))
            for target in self._after(node):
                self._reach(target)

    def _after(self, node: int) -> Iterator[int]:
        yield from self._edges[node]
        yield from (end for other, end in self._gates.get(node, ()) if self._reached[other])

    def _order(self) -> list[int]:
        """Each node before those that it leads to, but for cycles: reverse postorder."""
        order: list[int] = []
        seen = bytearray(len(self._nodes))
        path, ahead = list[int](), [iter(self._roots)]
        while ahead:
            node = next((each for each in ahead[-1] if not seen[each]), None)
            if node is None:
                ahead.pop()
                if path:
                    order.append(path.pop())
            else:
                seen[node] = True
                path.append(node)
                ahead.append(self._after(node))
        return order[::-1]

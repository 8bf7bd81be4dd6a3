"""What each of many roots can reach, in one pass: a root is a bit, and bits flow along edges."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable

Node = tuple[str, str]  # a path and a name in it; an event has the path ""


class Flow:
    """`expand` is called once for each node that is reached, and adds that node's edges."""

    def __init__(self, expand: Callable[[Node], None]) -> None:
        self._expand = expand
        self._masks: dict[Node, int] = defaultdict(int)
        self._edges: dict[Node, set[Node]] = defaultdict(set)
        self._gates: dict[Node, list[tuple[Node, Node]]] = defaultdict(list)
        self._expanded: set[Node] = set()
        self._queue: deque[Node] = deque()
        self._queued: set[Node] = set()

    def edge(self, source: Node, target: Node) -> None:
        self._edges[source].add(target)
        self.mark(target, self._masks[source])

    def gate(self, first: Node, second: Node, target: Node) -> None:
        """A root reaches `target` when it reaches both of the others."""
        self._gates[first].append((second, target))
        self._gates[second].append((first, target))
        self.mark(target, self._masks[first] & self._masks[second])

    def mark(self, node: Node, mask: int) -> None:
        old = self._masks[node]
        if mask & ~old:
            self._masks[node] = old | mask
            if node not in self._queued:
                self._queued.add(node)
                self._queue.append(node)

    def beyond(self, starts: Iterable[Node], stop: Callable[[Node], bool]) -> set[Node]:
        """After `solve`: what some nodes reach without passing one where `stop` holds."""
        found = set(starts)
        pending = list(found)
        while pending:
            node = pending.pop()
            gated = (target for other, target in self._gates.get(node, ()) if other in found)
            for target in (*self._edges.get(node, ()), *gated):
                if target not in found and not stop(target):
                    found.add(target)
                    pending.append(target)
        return found

    def solve(self) -> dict[Node, int]:
        masks, mark = self._masks, self.mark
        while self._queue:
            node = self._queue.popleft()
            self._queued.remove(node)
            if node not in self._expanded:
                self._expanded.add(node)
                self._expand(node)
            mask = masks[node]
            for target in self._edges.get(node, ()):
                if mask & ~masks[target]:
                    mark(target, mask)
            for other, target in self._gates.get(node, ()):
                mark(target, mask & masks[other])
        return {node: mask for node, mask in masks.items() if mask}

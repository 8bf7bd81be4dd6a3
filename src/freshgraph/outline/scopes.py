"""Local variables: what hides a name of the file, and what a variable is known to hold.

Readers describe a value as a chain (see `Use.receiver`). A chain that starts with FIXED
cannot start at a local variable.
"""

import re
from typing import NamedTuple

from freshgraph.outline.model import SELF, SUPER, UNKNOWN

FIXED = "^"
OWN = FIXED + SELF
INHERITED = FIXED + SUPER

_ROOT = re.compile(r"[^.(]*")
_LONGEST_CHAIN = 120
_MOST_STEPS = 6


class Binding(NamedTuple):
    visible_from: int  # a byte offset
    chain: str
    scope: "Scope"  # where and at what offset `chain` was written
    offset: int


class Scope:
    __slots__ = ("bindings", "kind", "local", "outside", "parent")

    def __init__(self, parent: "Scope | None", kind: str) -> None:
        self.parent = parent
        self.kind = kind  # "file", "function", "block", "class" (Python's), ...
        self.local: bool = kind in ("function", "block") or (parent is not None and parent.local)
        self.bindings: dict[str, list[Binding]] = {}
        self.outside: set[str] = set()  # declared `global`, or imported here

    def find(self, name: str, offset: int) -> Binding | None:
        scope: Scope | None = self
        while scope is not None:
            if name in scope.outside:
                return None
            found = scope.bindings.get(name)
            # Methods do not see the names of the class body around them.
            if found and (scope.kind != "class" or scope is self):
                if len(found) == 1 and found[0].visible_from <= offset:
                    return found[0]
                visible = [binding for binding in found if binding.visible_from <= offset]
                if visible:
                    return _agreed(visible)
            scope = scope.parent
        return None

    def expand(self, chain: str, offset: int, steps: int = 0) -> str:
        """Rewrite a chain so that it starts at no local variable."""
        if chain.startswith(FIXED):
            return chain[1:]
        if chain.startswith(UNKNOWN) or len(chain) > _LONGEST_CHAIN or steps > _MOST_STEPS:
            return UNKNOWN
        root = root_of(chain)
        binding = self.find(root, offset)
        if binding is None:
            return UNKNOWN if root in (SELF, SUPER, "this") else chain
        start = binding.scope.expand(binding.chain, binding.offset, steps + 1)
        return UNKNOWN if start == UNKNOWN else start + chain[len(root) :]


def _agreed(bindings: list[Binding]) -> Binding:
    """A declaration shadows earlier ones; assignments to one variable must all agree."""
    last = bindings[-1]
    if last.visible_from or all(binding.chain == last.chain for binding in bindings):
        return last
    return last._replace(chain=UNKNOWN)


def root_of(chain: str) -> str:
    match = _ROOT.match(chain)
    return match.group() if match else chain


def called(chain: str | None) -> str:
    """What calling `chain` gives, which is also how an instance of a type is written."""
    return chain + "()" if chain and chain != UNKNOWN else UNKNOWN


def joined(chain: str | None, name: str) -> str:
    known = chain and chain != UNKNOWN and len(chain) <= _LONGEST_CHAIN
    return f"{chain}.{name}" if known else UNKNOWN
